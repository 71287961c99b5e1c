package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parse returns the statements up to the first error, as bash would read them.
func parse(source string) ([]*syntax.Stmt, error) {
	const maxMends = 32
	for mends := 0; ; mends++ {
		file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(shallow{strings.NewReader(source)}, "")
		if err != nil {
			return beforeError(source), err
		}
		p := proofreader{source: source}
		switch syntax.Walk(file, p.visit); {
		case p.continued > 0 && mends < maxMends:
			source = source[:p.continued] + " " + source[p.continued+1:]
		case p.continued > 0:
			return file.Stmts, errors.New("too many comments end in a backslash")
		case p.misread != "":
			return file.Stmts, errors.New(p.misread)
		default:
			return file.Stmts, nil
		}
	}
}

func beforeError(source string) (stmts []*syntax.Stmt) {
	failed := false
	// The parser yields again after an error, so the loop must not be left early.
	for stmt, err := range syntax.NewParser().StmtsSeq(shallow{strings.NewReader(source)}) {
		if failed = failed || err != nil; !failed {
			stmts = append(stmts, stmt)
		}
	}
	return stmts
}

// shallow stops the parser before it overflows the stack, which cannot be recovered from.
type shallow struct{ io.Reader }

func (s shallow) Read(p []byte) (int, error) {
	const maxFrames = 10_000
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("it is nested too deeply")
	}
	return s.Reader.Read(p)
}
