package shell

import (
	"errors"
	"io"
	"reflect"
	"runtime"
	"slices"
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

// parse returns the statements up to the first error, as bash or zsh would read them.
func (s *Shell) parse(source string, zsh bool) ([]*syntax.Stmt, error) {
	const maxRepairs = 32
	if s.parser == nil {
		s.parser = syntax.NewParser(syntax.KeepComments(true))
	}
	language := syntax.LangBash
	if zsh {
		language = syntax.LangZsh
	}
	syntax.Variant(language)(s.parser)
	for repairs := 0; s.budget.Spend(CostStep + len(source)); repairs++ {
		file, err := s.parser.Parse(&boundedReader{parser: s.parser, text: source}, "")
		if err != nil {
			file = s.beforeError(source)
		}
		stmts, p := file.Stmts, misparseChecker{source: source, budget: s.budget, zsh: zsh, groupless: map[*syntax.Word]bool{}}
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

// misparseChecker looks for the spellings that the parser accepts but reads
// otherwise than the shell. Each of them could hide a command.
type misparseChecker struct {
	source   string
	budget   *Budget
	zsh      bool
	depth    int
	tooDeep  bool
	misparse string // what was found
	// continued is the offset of the first backslash that ends a comment, or 0.
	// The parser joins the next line to the command, and bash does not.
	continued int
	// Where the outermost substitution, and the outermost in backquotes, end.
	substitutionEnd, backquoteEnd uint
	// groupless are the words in which a parenthesis is plain text to zsh.
	groupless map[*syntax.Word]bool
}

func (p *misparseChecker) between(start, end uint) string {
	end = min(end, uint(len(p.source)))
	return p.source[min(start, end):end]
}

func (p *misparseChecker) text(node syntax.Node) string {
	return p.between(node.Pos().Offset(), node.End().Offset())
}

func (p *misparseChecker) flag(found bool, what string) {
	if found {
		p.misparse = what
	}
}

// read checks a tree. It also bounds the depth, which the parser's stack does not: 1+1+1 is parsed in a loop.
func (p *misparseChecker) read(node syntax.Node) {
	const maxNodes = 20 * maxNesting
	syntax.Walk(node, func(node syntax.Node) bool {
		if node == nil {
			p.depth--
			return true
		}
		p.tooDeep = p.tooDeep || p.depth > maxNodes
		if p.tooDeep || !p.visit(node) {
			return false
		}
		p.depth++
		return true
	})
}

func (p *misparseChecker) visit(node syntax.Node) bool {
	if p.zsh {
		p.visitZsh(node)
	}
	switch node := node.(type) {
	case *syntax.Stmt:
		p.flag(endDefinition(node) && node.Negated, "a negated definition of a function")
	case *syntax.BinaryCmd:
		links := chain(node)
		p.read(links[0].X)
		for i, link := range links {
			for j := 0; i > 0 && j < len(link.X.Comments); j++ {
				p.read(&link.X.Comments[j])
			}
			p.read(link.Y)
			p.flag(!associates(link), "a function defined in the middle of a list")
		}
		return false
	case *syntax.Comment:
		line, _, _ := strings.Cut(p.between(node.Hash.Offset(), uint(len(p.source))), "\n")
		if end := int(node.Hash.Offset()) + len(line) - 1; strings.HasSuffix(line, `\`) && (p.continued == 0 || end < p.continued) {
			p.continued = end
		}
	case *syntax.Lit:
		p.flag(strings.Contains(p.between(node.Pos().Offset(), node.End().Offset()+2), "$\\\n"), "a line break after a dollar sign")
	case *syntax.CmdSubst:
		p.substitution(node)
	case *syntax.ProcSubst:
		p.substitutionEnd = max(p.substitutionEnd, node.End().Offset())
	case *syntax.LetClause:
		p.flag(slices.ContainsFunc(node.Exprs, hasShellOperator), "a shell operator inside let")
	case *syntax.ArrayExpr:
		p.flag(p.between(node.End().Offset(), node.End().Offset()+1) == "#", "a hash after an array")
	case *syntax.ParamExp:
		if node.Exp != nil {
			p.plainWords(node.Exp.Word)
		} else if node.Repl != nil {
			p.plainWords(node.Repl.Orig, node.Repl.With)
		}
	case *syntax.BinaryTest:
		if word, ok := node.Y.(*syntax.Word); ok {
			p.plainWords(word)
		}
	case *syntax.Redirect:
		p.flag(node.N == nil && strings.HasSuffix(p.between(0, node.OpPos.Offset()), "]}"), "a descriptor kept in an array")
		return node.Op != syntax.Hdoc && node.Op != syntax.DashHdoc || p.hereDocument(node)
	}
	return true
}

// endDefinition mends f() { a; } && b, where the parser takes b for a part of the function, and reports whether it had to.
func endDefinition(stmt *syntax.Stmt) bool {
	decl, ok := stmt.Cmd.(*syntax.FuncDecl)
	if !ok {
		return false
	}
	endDefinition(decl.Body)
	list, ok := decl.Body.Cmd.(*syntax.BinaryCmd)
	if !ok {
		return false
	}
	first := decl.Body
	for link := list; link != nil; link, _ = first.Cmd.(*syntax.BinaryCmd) {
		first = link.X
	}
	decl.Body = new(*first)
	stmt.Cmd, *first = list, syntax.Stmt{Position: decl.Pos(), Cmd: decl}
	return true
}

// associates reports whether a list that endDefinition has left on the right of a link means the same there.
func associates(link *syntax.BinaryCmd) bool {
	right, ok := link.Y.Cmd.(*syntax.BinaryCmd)
	return !ok || !isPipe(link) && (isPipe(right) || !slices.ContainsFunc(chain(right), func(l *syntax.BinaryCmd) bool { return l.Op != link.Op }))
}

func hasShellOperator(expr syntax.ArithmExpr) bool {
	switch expr := expr.(type) {
	case *syntax.BinaryArithm:
		return strings.ContainsAny(expr.Op.String(), "&|<>") || hasShellOperator(expr.X) || hasShellOperator(expr.Y)
	case *syntax.UnaryArithm:
		return hasShellOperator(expr.X)
	}
	return false
}

// substitution checks backquotes, which end at the next one even inside quotes.
func (p *misparseChecker) substitution(node *syntax.CmdSubst) {
	p.substitutionEnd = max(p.substitutionEnd, node.End().Offset())
	if node.Backquotes && node.Pos().Offset() >= p.backquoteEnd {
		p.backquoteEnd = node.End().Offset()
		inner := p.between(node.Left.Offset()+1, node.Right.Offset())
		p.flag(strings.Contains(strings.NewReplacer(`\\`, "", "\\`", "").Replace(inner), "`"), "a backquote inside backquotes")
	}
}

// plainWords checks words in which the parser does not look for <(…).
func (p *misparseChecker) plainWords(words ...*syntax.Word) {
	for _, word := range words {
		p.flag(word != nil && slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
			lit, ok := part.(*syntax.Lit)
			return ok && (strings.Contains(lit.Value, "<(") || strings.Contains(lit.Value, ">("))
		}), "a process substitution inside a pattern or default")
	}
}

// hereDocument checks that bash would not end the text sooner, and reports
// whether the text is expanded.
func (p *misparseChecker) hereDocument(r *syntax.Redirect) bool {
	written := p.text(r.Word)
	quoted := strings.ContainsAny(written, `'"\`)
	delimiter := strings.TrimPrefix(strings.Trim(written, `'"`), `\`)
	usual := []string{delimiter, `\` + delimiter, "'" + delimiter + "'", `"` + delimiter + `"`}
	p.flag(!slices.Contains(usual, written) || strings.ContainsAny(delimiter, `'"\`), "a here-document with an unusual delimiter")
	if r.Hdoc == nil {
		return false
	}
	p.flag(r.OpPos.Offset() < p.backquoteEnd && r.Hdoc.End().Offset() > p.backquoteEnd, "a here-document that outlasts its backquotes")
	body := p.text(r.Hdoc)
	if !quoted && !p.budget.Spend(len(body)) { // it may hold further ones
		return false
	}
	if !quoted && strings.Contains(body, "\\\n") {
		body = strings.NewReplacer(`\\`, `\\`, "\\\n", "").Replace(body)
	}
	body = body[:strings.LastIndex(body, "\n")+1] // without the closing line
	for line := range strings.Lines(body) {
		if r.Op == syntax.DashHdoc {
			line = strings.TrimLeft(line, "\t")
		}
		rest, closes := strings.CutPrefix(line, delimiter)
		p.flag(closes && (rest == "\n" || r.OpPos.Offset() < p.substitutionEnd && strings.Contains(rest, ")")), "a here-document that may end early")
	}
	return !quoted
}
