package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// withRedirects follows run with the redirections in force.
func (ev *evaluation) withRedirects(redirects []*syntax.Redirect, run func() outcomes) outcomes {
	unopened := ev.route
	mayNotOpen := ev.redirect(redirects)
	opened := ev.streams
	if !mayNotOpen && slices.Equal(opened, ev.entry.streams) {
		return run()
	}
	return ev.withCleanup(func() outcomes {
		if !mayNotOpen {
			return run()
		}
		return run().plus(fails(unopened))
	}, func(r *route) {
		for _, changed := range [...]streams{opened, ev.entry.streams} {
			for _, open := range changed {
				if before := ev.entry.streams.get(open.fd); opened.get(open.fd) != before {
					r.streams = r.streams.with(open.fd, before)
				}
			}
		}
	})
}

// bareRedirects follows redirections with no command, as in $(<file).
func (ev *evaluation) bareRedirects(redirects []*syntax.Redirect) outcomes {
	return ev.withRedirects(redirects, func() outcomes {
		if len(redirects) == 1 && redirects[0].Op == syntax.RdrIn && ev.streams.get(0).input != nil {
			ev.printTo(1, *ev.streams.get(0).input.take(ev.node))
		}
		return mayFail(ev.route)
	})
}

// redirect opens the streams, and reports whether that can fail.
func (ev *evaluation) redirect(redirects []*syntax.Redirect) (mayFail bool) {
	ev.conditional = ev.conditional || len(redirects) > 0 // a program's are expanded in its own process
	for _, r := range redirects {
		if !ev.budget.Spend(CostItem * (1 + len(ev.streams))) {
			break
		}
		fd := ev.redirectedDescriptor(r)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			ev.streams = ev.streams.with(fd, stream{input: &input{content: ev.hereDocument(r)}})
			continue
		case syntax.WordHdoc:
			ev.streams = ev.streams.with(fd, stream{input: &input{content: ev.word(r.Word).Append(effect.Literal("\n"))}})
			continue
		}
		names := ev.fields(r.Word)
		mayFail = mayFail || len(names) != 1 || !ev.certainlyOpens(r, names[0].Text)
		for _, name := range names { // bash refuses more than one; zsh opens them all
			ev.open(r, fd, name)
		}
	}
	return mayFail
}

func (ev *evaluation) certainlyOpens(r *syntax.Redirect, name string) bool {
	if r.Op == syntax.DplOut && (name == "1" || name == "2") {
		fd, _ := strconv.Atoi(name)
		return !ev.streams.get(fd).closed
	}
	if len(r.Word.Parts) == 1 {
		if _, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok {
			return true
		}
	}
	return name == "/dev/null" && r.Op != syntax.DplIn && (r.Op != syntax.DplOut || r.N == nil)
}

func (ev *evaluation) redirectedDescriptor(r *syntax.Redirect) int {
	if r.N == nil {
		if strings.HasPrefix(r.Op.String(), "<") {
			return 0
		}
		return 1
	}
	fd, ok := integer(effect.Literal(r.N.Value))
	if !ok { // {name}>file
		fd = ev.freeDescriptor()
		ev.guessed = true
		ev.assign(assignment{name: strings.Trim(r.N.Value, "{}"), value: effect.Literal(strconv.Itoa(fd)), unsure: r.Word.Lit() == "-"})
	}
	return fd
}

func (ev *evaluation) open(r *syntax.Redirect, fd int, name effect.Value) {
	duplicates := r.Op == syntax.DplIn || r.Op == syntax.DplOut
	if other, ok := integer(name.With(strings.TrimSuffix(name.Text, "-"))); duplicates && ok {
		ev.streams = ev.streams.with(fd, ev.streams.get(other))
		if strings.HasSuffix(name.Text, "-") && other != fd {
			ev.streams = ev.streams.with(other, stream{closed: true})
		}
		return
	}
	if duplicates && (!name.OnlyNamesOrNumbers() || strings.ContainsAny(name.Text, "$`~(\\'\"")) {
		ev.reportUnknown("redirect to a word that bash expands twice")
	}
	var opened stream
	switch {
	case duplicates && name.Text == "-":
		opened.closed = true
	case strings.HasPrefix(name.Text, "/dev/tcp/") || strings.HasPrefix(name.Text, "/dev/udp/"):
		finding := effect.Of(effect.NetSend, "open a raw connection to "+name.With(name.Text[len("/dev/tcp/"):]).String())
		ev.backend.Report(ev.site(), finding)
		opened.input = &input{content: effect.Opaque(effect.FromNetwork)}
	case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
		opened.input = &input{content: ev.backend.Read(ev.site(), name)}
	default:
		if r.Op == syntax.RdrInOut {
			opened.input = &input{content: ev.backend.Read(ev.site(), name)}
		}
		opened.sink = &sink{write: ev.backend.Write(ev.site(), name, r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut)}
		if other, ok := descriptor(name.Text); ok {
			opened.sink = ev.streams.get(other).sink
		} else if name.Text == "/dev/null" {
			opened.sink = nil
		}
	}
	ev.streams = ev.streams.with(fd, opened)
	if r.Op == syntax.RdrAll || r.Op == syntax.AppAll || r.Op == syntax.DplOut && r.N == nil {
		ev.streams = ev.streams.with(2, opened)
	}
}

func (ev *evaluation) hereDocument(r *syntax.Redirect) effect.Value {
	var text effect.Value
	if r.Hdoc == nil {
		return text
	}
	var long appender
	quoted := strings.ContainsAny(ev.written(r.Word), `'"\`)
	for _, part := range r.Hdoc.Parts {
		var more effect.Value
		switch lit, ok := part.(*syntax.Lit); {
		case !ok:
			more = ev.word(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: []syntax.WordPart{part}}}})
		case quoted:
			more = decodeHoles(lit.Value)
		default:
			more = decodeHoles(unescape(lit.Value, "$`\\"))
		}
		if !ev.budget.Spend(len(more.Text) / CostLookup) {
			return OpaqueOutput()
		}
		text = long.append(text, more)
	}
	if r.Op == syntax.DashHdoc && ev.budget.Spend(len(text.Text)) {
		var untabbed strings.Builder
		for line := range strings.Lines(text.Text) {
			untabbed.WriteString(strings.TrimLeft(line, "\t"))
		}
		text = text.With(untabbed.String())
	}
	return ev.bounded(text)
}
