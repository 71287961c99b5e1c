package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// withRedirects follows run with the redirections in force.
func (w *way) withRedirects(redirects []*syntax.Redirect, run func() ends) ends {
	unopened := w.route
	mayNotOpen := w.redirect(redirects)
	opened := w.streams
	if !mayNotOpen && slices.Equal(opened, w.entry.streams) {
		return run()
	}
	return w.undoing(func() ends {
		if !mayNotOpen {
			return run()
		}
		return run().plus(fails(unopened))
	}, func(r *route) {
		for _, changed := range [...]streams{opened, w.entry.streams} {
			for _, open := range changed {
				if before := w.entry.streams.get(open.fd); opened.get(open.fd) != before {
					r.streams = r.streams.with(open.fd, before)
				}
			}
		}
	})
}

// bareRedirects follows redirections with no command, as in $(<file).
func (w *way) bareRedirects(redirects []*syntax.Redirect) ends {
	return w.withRedirects(redirects, func() ends {
		if len(redirects) == 1 && redirects[0].Op == syntax.RdrIn && w.streams.get(0).input != nil {
			w.printTo(1, *w.streams.get(0).input.take(w.node))
		}
		return mayFail(w.route)
	})
}

// redirect opens the streams, and reports whether that can fail.
func (w *way) redirect(redirects []*syntax.Redirect) (mayFail bool) {
	w.tentative = w.tentative || len(redirects) > 0 // a program's are expanded in its own process
	for _, r := range redirects {
		if !w.budget.Spend(Item * (1 + len(w.streams))) {
			break
		}
		fd := w.redirectedDescriptor(r)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			w.streams = w.streams.with(fd, stream{input: &input{content: w.hereDocument(r)}})
			continue
		case syntax.WordHdoc:
			w.streams = w.streams.with(fd, stream{input: &input{content: w.word(r.Word).Append(effect.Literal("\n"))}})
			continue
		}
		names := w.fields(r.Word)
		mayFail = mayFail || len(names) != 1 || !w.certainlyOpens(r, names[0].Text)
		for _, name := range names { // bash refuses more than one; zsh opens them all
			w.open(r, fd, name)
		}
	}
	return mayFail
}

func (w *way) certainlyOpens(r *syntax.Redirect, name string) bool {
	if r.Op == syntax.DplOut && (name == "1" || name == "2") {
		fd, _ := strconv.Atoi(name)
		return !w.streams.get(fd).closed
	}
	if len(r.Word.Parts) == 1 {
		if _, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok {
			return true
		}
	}
	return name == "/dev/null" && r.Op != syntax.DplIn && (r.Op != syntax.DplOut || r.N == nil)
}

func (w *way) redirectedDescriptor(r *syntax.Redirect) int {
	if r.N == nil {
		if strings.HasPrefix(r.Op.String(), "<") {
			return 0
		}
		return 1
	}
	fd, ok := count(effect.Literal(r.N.Value))
	if !ok { // {name}>file
		fd = w.spareDescriptor()
		w.guessed = true
		w.assign(assignment{name: strings.Trim(r.N.Value, "{}"), value: effect.Literal(strconv.Itoa(fd)), unsure: r.Word.Lit() == "-"})
	}
	return fd
}

func (w *way) open(r *syntax.Redirect, fd int, name effect.Value) {
	duplicates := r.Op == syntax.DplIn || r.Op == syntax.DplOut
	if other, ok := count(name.With(strings.TrimSuffix(name.Text, "-"))); duplicates && ok {
		w.streams = w.streams.with(fd, w.streams.get(other))
		if strings.HasSuffix(name.Text, "-") && other != fd {
			w.streams = w.streams.with(other, stream{closed: true})
		}
		return
	}
	if duplicates && (!name.Tame() || strings.ContainsAny(name.Text, "$`~(\\'\"")) {
		w.doubt("redirect to a word that bash expands twice")
	}
	var opened stream
	switch {
	case duplicates && name.Text == "-":
		opened.closed = true
	case strings.HasPrefix(name.Text, "/dev/tcp/") || strings.HasPrefix(name.Text, "/dev/udp/"):
		finding := effect.Of(effect.NetSend, "open a raw connection to "+name.With(name.Text[len("/dev/tcp/"):]).String())
		w.host.Report(w.site(), finding)
		opened.input = &input{content: effect.Opaque(effect.FromNetwork)}
	case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
		opened.input = &input{content: w.host.Read(w.site(), name)}
	default:
		if r.Op == syntax.RdrInOut {
			opened.input = &input{content: w.host.Read(w.site(), name)}
		}
		opened.sink = &sink{write: w.host.Write(w.site(), name, r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut)}
		if other, ok := descriptor(name.Text); ok {
			opened.sink = w.streams.get(other).sink
		} else if name.Text == "/dev/null" {
			opened.sink = nil
		}
	}
	w.streams = w.streams.with(fd, opened)
	if r.Op == syntax.RdrAll || r.Op == syntax.AppAll || r.Op == syntax.DplOut && r.N == nil {
		w.streams = w.streams.with(2, opened)
	}
}

func (w *way) hereDocument(r *syntax.Redirect) effect.Value {
	var text effect.Value
	if r.Hdoc == nil {
		return text
	}
	var long appender
	quoted := strings.ContainsAny(w.written(r.Word), `'"\`)
	for _, part := range r.Hdoc.Parts {
		var more effect.Value
		switch lit, ok := part.(*syntax.Lit); {
		case !ok:
			more = w.word(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: []syntax.WordPart{part}}}})
		case quoted:
			more = unmarked(lit.Value)
		default:
			more = unmarked(unescape(lit.Value, "$`\\"))
		}
		if !w.budget.Spend(len(more.Text) / Glance) {
			return OpaqueOutput()
		}
		text = long.append(text, more)
	}
	if r.Op == syntax.DashHdoc && w.budget.Spend(len(text.Text)) {
		var untabbed strings.Builder
		for line := range strings.Lines(text.Text) {
			untabbed.WriteString(strings.TrimLeft(line, "\t"))
		}
		text = text.With(untabbed.String())
	}
	return w.bounded(text)
}
