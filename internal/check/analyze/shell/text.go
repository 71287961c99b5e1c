package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// text follows shell text, and reports the holes in it that could hold commands.
func (in interpreter) text(at Site, text effect.Value, r route) outcomes {
	switch {
	case !text.OnlyNamesOrNumbers() || namesVariable(text.Text):
		in.backend.Report(at, effect.Of(effect.RunHidden, ""))
	case !text.Known() && text.From&effect.FromListing != 0:
		in.backend.Report(at, effect.Of(effect.UnknownCode, "run file names as shell text"))
	}
	return in.parseAndFollow(at, text, r)
}

// parseAndFollow follows what precedes a syntax error too, since bash runs it.
func (in interpreter) parseAndFollow(at Site, text effect.Value, r route) outcomes {
	if in.depth >= maxDepth {
		in.backend.Report(at, effect.Of(effect.UnknownLimit, "nest scripts past the limit of 24 levels"))
		return mayFail(r)
	}
	if len(text.Text) > MaxText {
		in.backend.Report(at, effect.Of(effect.UnknownLimit, "run a text past the limit of 4 MB"))
		return mayFail(r)
	}
	in.depth++
	defer func() { in.depth-- }()

	in.source = in.withoutCarriageReturns(encodeHoles(text))
	stmts, err := in.parse(in.source)
	if limit, ok := errors.AsType[limitError](err); ok {
		in.backend.Report(at, effect.Of(effect.UnknownLimit, string(limit)))
	} else if err != nil {
		in.backend.Report(at, effect.Of(effect.UnknownSyntax, fmt.Sprintf("run text that stile cannot parse (%v)", err)))
	}
	e := in.lines(stmts, r)
	if err != nil { // the line with the error does not start
		e = e.plus(fails(r))
	}
	return e
}

// lines follows a whole text, in which an aborted line leads to the next.
func (in interpreter) lines(stmts []*syntax.Stmt, r route) outcomes {
	outer := in.aborts
	in.aborts = new([]route)
	e := succeeds(r)
	for i, stmt := range stmts {
		e = in.stmt(stmt, e.all())
		if len(*in.aborts) > 0 && (i == len(stmts)-1 || stmts[i+1].Pos().Line() != stmt.End().Line()) {
			if outer != nil { // some errors end an eval as well
				*outer = append(*outer, *in.aborts...)
			}
			e, *in.aborts = e.plus(outcomes{failed: *in.aborts}), nil
		}
	}
	return e
}

// namesVariable reports whether a hole stands in the name after a dollar sign.
func namesVariable(text string) bool {
	for {
		before, after, found := strings.Cut(text, effect.Hole)
		if !found || strings.HasSuffix(strings.TrimRightFunc(before, inName), "$") {
			return found
		}
		text = after
	}
}

func inName(c rune) bool { return syntax.ValidName("_" + string(c)) }

// withoutCarriageReturns drops the carriage returns of a CRLF file where Git Bash does.
// Any other is part of a word to bash but white space to the parser, which would
// let a command hide in a false comment, so it becomes a visible character.
func (s *Shell) withoutCarriageReturns(text string) string {
	if s.sys.OS == paths.Windows {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return strings.ReplaceAll(text, "\r", "␍")
}
