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
