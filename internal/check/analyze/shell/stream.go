package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// stream is an open file descriptor. The zero value is the agent's own, or not open.
type stream struct {
	closed bool // by the call
	input  *input
	sink   *sink
}

// streams are sorted, and never changed once a route holds them.
type streams []numberedStream

type numberedStream struct {
	fd int
	stream
}

func (s streams) find(fd int) (int, bool) {
	return slices.BinarySearchFunc(s, fd, func(open numberedStream, fd int) int { return cmp.Compare(open.fd, fd) })
}

func (s streams) get(fd int) stream {
	if i, ok := s.find(fd); ok {
		return s[i].stream
	}
	return stream{}
}

func (s streams) with(fd int, open stream) streams {
	if s.get(fd) == open {
		return s
	}
	i, replaces := s.find(fd)
	changed := append(make(streams, 0, len(s)+1), s[:i]...)
	if open != (stream{}) {
		changed = append(changed, numberedStream{fd, open})
	}
	if replaces {
		i++
	}
	return append(changed, s[i:]...)
}

func (s streams) join(other streams) streams {
	joined := s
	for _, open := range slices.Concat(s, other) {
		joined = joined.with(open.fd, s.get(open.fd).join(other.get(open.fd)))
	}
	return joined
}

type input struct {
	content  effect.Value
	reader   syntax.Node // the first command that may have read it
	lineRead *Visit      // the first visit of the read builtin to it
}

// take returns what is there for a command to read. Only the first reader
// knows where the text starts.
func (in *input) take(reader syntax.Node) *effect.Value {
	if in == nil {
		return nil
	}
	if in.reader == nil {
		in.reader = reader
	}
	if in.reader == reader || in.content.Listing != nil {
		return new(in.content)
	}
	return new(OpaqueOutput(in.content))
}

// sink is a file being written or, with no write, a substitution or pipe.
type sink struct {
	write func(effect.Value)
	// leaked is the origin of text that reached this capture from inside a nested one.
	leaked  effect.Origin
	joined  bool
	printed appender

	isPipe, isCode bool
}

func (s *sink) put(text effect.Value) {
	switch {
	case s == nil:
	case s.write != nil:
		s.write(text)
	default:
		s.leaked |= OpaqueOutput(text).From
	}
}

func (s stream) join(other stream) stream {
	s.closed = s.closed || other.closed
	if s.input != other.input && (s.input == nil || s.input.content != OpaqueOutput(s.input.content)) {
		s.input = &input{content: OpaqueOutput()}
	}
	if first, second := s.sink, other.sink; first != second && (first == nil || !first.joined) {
		s.sink = &sink{joined: true, write: func(text effect.Value) {
			first.put(OpaqueOutput(text))
			second.put(OpaqueOutput(text))
		}}
	}
	return s
}

func (ev *evaluation) printTo(fd int, text effect.Value) {
	ev.budget.Spend(len(text.Text))
	if to := ev.streams.get(fd).sink; to == ev.capture {
		ev.budget.Spend(len(ev.out.Text) / CostItem)
		ev.out, ev.unlikely = ev.bounded(to.printed.append(ev.out, text)), ev.unlikely && text.Text == ""
	} else {
		to.put(text)
	}
}

// prints ends a command that fails only if it cannot print.
func (ev *evaluation) prints(text effect.Value) outcomes {
	e := rarelyFails(ev.route)
	ev.printTo(1, text)
	e.ok[0] = ev.route
	return e
}

// firstFreeDescriptor is the lowest descriptor that the shell hands out itself.
const firstFreeDescriptor = 63

func (ev *evaluation) freeDescriptor() int {
	fd := firstFreeDescriptor
	for ev.streams.get(fd) != (stream{}) {
		fd++
	}
	return fd
}

func (ev *evaluation) openFreeDescriptor(open stream) effect.Value {
	ev.budget.Spend(CostItem * len(ev.streams))
	fd := ev.freeDescriptor()
	ev.streams = ev.streams.with(fd, open)
	return effect.Literal("/dev/fd/" + strconv.Itoa(fd))
}

// descriptor returns the number that a path such as /dev/stdin or /dev/fd/3 stands for.
func descriptor(name string) (int, bool) {
	if !strings.HasPrefix(name, "/") {
		return 0, false
	}
	switch dir, base := path.Split(path.Clean(name)); dir {
	case "/dev/":
		if fd := slices.Index([]string{"stdin", "stdout", "stderr"}, base); fd >= 0 {
			return fd, true
		}
	case "/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/":
		return integer(effect.Literal(base))
	}
	return 0, false
}

// Stream reports whether an absolute path names a file descriptor, and returns
// what can be read from it, or nil if the call has not opened it for reading.
func (s Site) Stream(name string) (*effect.Value, bool) {
	fd, ok := descriptor(name)
	if in := s.streams.get(fd).input; ok && in != nil {
		return in.take(s.node), true
	}
	return nil, ok
}

// IsDescriptor reports whether a path names one of a process's own descriptors.
func IsDescriptor(name string) bool {
	_, ok := descriptor(name)
	return ok
}

func integer(v effect.Value) (int, bool) {
	n, err := strconv.Atoi(v.Text)
	return n, err == nil
}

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
		if ev.zsh {
			return ev.invoke([]effect.Value{effect.Literal("cat")})
		}
		if len(redirects) == 1 && redirects[0].Op == syntax.RdrIn && ev.streams.get(0).input != nil {
			ev.printTo(1, *ev.streams.get(0).input.take(ev.node))
		}
		return mayFail(ev.route)
	})
}

// redirect opens the streams, and reports whether that can fail.
func (ev *evaluation) redirect(redirects []*syntax.Redirect) (mayFail bool) {
	ev.conditional = ev.conditional || len(redirects) > 0 // a program's are expanded in its own process
	for fd, stage := range [...]syntax.Node{ev.pipedIn, ev.pipedOut} {
		if len(redirects) > 0 && stage == ev.node {
			ev.attached = append(ev.attached, fd)
		}
	}
	for _, r := range redirects {
		if !ev.budget.Spend(CostItem * (1 + len(ev.streams))) {
			break
		}
		fd := ev.redirectedDescriptor(r)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			ev.attach(fd, stream{input: &input{content: ev.hereDocument(r)}})
			continue
		case syntax.WordHdoc:
			ev.attach(fd, stream{input: &input{content: ev.word(r.Word).Append(effect.Literal("\n"))}})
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
		ev.attach(fd, ev.streams.get(other))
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
		opened.sink = &sink{write: ev.backend.Write(ev.site(), name, strings.Contains(r.Op.String(), ">>") || r.Op == syntax.RdrInOut)}
		if other, ok := descriptor(name.Text); ok {
			opened.sink = ev.streams.get(other).sink
		} else if name.Text == "/dev/null" {
			opened.sink = nil
		}
	}
	ev.attach(fd, opened)
	if strings.HasPrefix(r.Op.String(), "&") || r.Op == syntax.DplOut && r.N == nil {
		ev.attach(2, opened)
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
