package shell

import (
	"cmp"
	"errors"
	"io"
	"runtime"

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
	const maxMends = 32
	if s.parser == nil {
		s.parser = syntax.NewParser(syntax.KeepComments(true))
	}
	for mends := 0; s.budget.Spend(Step + len(source)); mends++ {
		file, err := s.parser.Parse(&feed{rest: source}, "")
		if err != nil {
			file = s.beforeError(source)
		}
		stmts, p := file.Stmts, proofreader{source: source, budget: s.budget}
		switch p.read(file); {
		case p.tooDeep:
			return nil, errTooDeep
		case err != nil:
			return stmts, err
		case p.continued > 0 && mends < maxMends:
			source = source[:p.continued] + " " + source[p.continued+1:]
		case p.continued > 0:
			return stmts, limitError("end comments in a backslash past the limit of 32")
		case p.misread != "":
			return stmts, errors.New(p.misread)
		default:
			return stmts, nil
		}
	}
	return nil, nil
}

func (s *Shell) beforeError(source string) *syntax.File {
	file, failed := &syntax.File{}, false
	// The parser yields again after an error, so the loop must not be left early.
	for stmt, err := range s.parser.StmtsSeq(&feed{rest: source}) {
		if failed = failed || err != nil; !failed {
			file.Stmts = append(file.Stmts, stmt)
		}
	}
	return file
}

// feed hands the parser its text a little at a time. It stops it before the stack
// overflows, which cannot be recovered from, and before its tree fills the memory.
// Length says nothing of either: a long here-document is one node.
type feed struct {
	rest      string
	reads     int
	allocated uint64 // by the process, when it was first measured
}

func (f *feed) Read(p []byte) (int, error) {
	const (
		portion      = 1 << 10
		maxFrames    = 10_000
		measureEvery = 64 // portions, so that an ordinary command is never measured
		maxTree      = 32 << 20
	)
	if f.rest == "" {
		return 0, io.EOF
	}
	if f.reads++; f.reads > 1 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	if f.reads%measureEvery == 0 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		if f.allocated = cmp.Or(f.allocated, stats.TotalAlloc); stats.TotalAlloc-f.allocated > maxTree {
			return 0, errTooDense
		}
	}
	n := copy(p[:min(len(p), portion)], f.rest)
	f.rest = f.rest[n:]
	return n, nil
}
