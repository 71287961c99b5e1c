package shell

import (
	"errors"
	"io"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// limitError is a text that is too much to parse. It completes "it would …".
type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errTooDeep  limitError = "nest commands or expressions past the limit of 100 levels"
	errTooDense limitError = "run more commands and words than the limit of 32 MB for a parsed text"
)

// parse returns the statements up to the first error, as bash would read them.
func (s *Shell) parse(source string) ([]*syntax.Stmt, error) {
	const maxRepairs = 32
	if s.parser == nil {
		s.parser = syntax.NewParser(syntax.KeepComments(true))
	}
	for repairs := 0; s.budget.Spend(CostStep + len(source)); repairs++ {
		file, err := s.parser.Parse(&boundedReader{parser: s.parser, text: source}, "")
		if err != nil {
			file = s.beforeError(source)
		}
		stmts, p := file.Stmts, misparseChecker{source: source, budget: s.budget}
		p.read(file)
		switch {
		case p.tooDeep:
			return nil, errTooDeep
		case err != nil:
			return stmts, err
		case p.continued > 0 && repairs < maxRepairs:
			source = source[:p.continued] + " " + source[p.continued+1:]
		case p.continued > 0:
			return stmts, limitError("end comments in a backslash past the limit of 32")
		case p.misparse != "":
			return stmts, errors.New(p.misparse)
		default:
			return stmts, nil
		}
	}
	return nil, nil
}

func (s *Shell) beforeError(source string) *syntax.File {
	file, failed := &syntax.File{}, false
	// The parser yields again after an error, so the loop must not be left early.
	for stmt, err := range s.parser.StmtsSeq(&boundedReader{parser: s.parser, text: source}) {
		failed = failed || err != nil
		if !failed {
			file.Stmts = append(file.Stmts, stmt)
		}
	}
	return file
}

// Estimates of the syntax tree, in bytes, and the bounds on parsing one text.
const (
	statementSize = 300 // for a character that can start a statement or an expansion
	wordSize      = 100 // for any other that can end a word
	maxTreeSize   = 32 << 20
	maxFrames     = 10_000
	unmeasured    = 64 << 10 // so that an ordinary command pays nothing for the estimate
	minChunk      = 16       // more than the parser looks ahead
	maxChunk      = 1 << 10
)

// boundedReader hands the parser its text in chunks. It stops the parser before
// the stack overflows, which cannot be recovered from, and before the tree fills
// the memory. Length says nothing of either: a long here-document is one node.
type boundedReader struct {
	parser   *syntax.Parser
	text     string
	offset   int
	chunk    string // the last one handed out, if it is to be measured
	treeSize int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.offset == len(r.text) {
		return 0, io.EOF
	}
	if r.chunk != "" {
		r.treeSize += estimateTree(r.chunk[:max(0, len(r.chunk)-openLiteral(r.parser))])
	}
	if r.treeSize > maxTreeSize {
		return 0, errTooDense
	}
	chunk := r.text[r.offset:min(len(r.text), r.offset+len(p), r.offset+maxChunk)]
	if r.offset >= unmeasured {
		// Stopping short of whatever may end a literal lets the next call see that it was one.
		if end := strings.IndexAny(chunk[min(minChunk, len(chunk)):], "\n$`'\""); end >= 0 {
			chunk = chunk[:minChunk+end]
		}
		r.chunk = chunk
	}
	checksStack := r.offset > 0 && r.offset%maxChunk+len(chunk) >= maxChunk // once for each kilobyte
	r.offset += len(chunk)
	if checksStack && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return copy(p, chunk), nil
}

// estimateTree returns about how much memory the nodes for some shell code take.
func estimateTree(code string) (size int) {
	previous := rune(0)
	for _, c := range code {
		switch {
		case strings.ContainsRune(";&|(\n$`", c):
			size += statementSize
		case c < utf8.RuneSelf && !inName(c) && (c != previous || c != ' ' && c != '\t'):
			size += wordSize
		}
		previous = c
	}
	return size
}

// openLiteral returns how much the parser has read of the word, quoted text,
// comment or here-document that it is in. Those bytes make no nodes. Only the
// parser knows where a literal starts, and it has no method that tells. Should
// its field go, every byte counts as code, and the tests of long texts fail.
func openLiteral(parser *syntax.Parser) int {
	if field := literalField(); field != nil {
		return reflect.ValueOf(parser).Elem().FieldByIndex(field).Len()
	}
	return 0
}

var literalField = sync.OnceValue(func() []int {
	field, _ := reflect.TypeFor[syntax.Parser]().FieldByName("litBs")
	return field.Index
})
