package secret

import (
	"io"
	"slices"
	"strings"
)

const (
	// maxHeld is more than any token or private key takes.
	maxHeld = 16 << 10
	// minHeld lets the end of a prompt through, although a secret might start so.
	minHeld = 4
)

// A Stream masks what is written to it. It holds back only what may turn out to be the start of a secret.
type Stream struct {
	masker *Masker
	dst    io.Writer
	// held has not been masked yet. Its start, sent, was too short to be held back.
	held, sent string
}

// Stream returns a writer that masks on the way to dst. It must be flushed.
func (m *Masker) Stream(dst io.Writer) *Stream { return &Stream{masker: m, dst: dst} }

func (s *Stream) Write(data []byte) (int, error) {
	s.held += string(data)
	return len(data), s.send(s.masker.unfinished(s.held))
}

// Flush writes what is held back.
func (s *Stream) Flush() error { return s.send(len(s.held)) }

// send writes the held text up to ready, or up to a secret that lies across that.
func (s *Stream) send(ready int) error {
	found := s.masker.find(s.held)
	slices.SortFunc(found, func(a, b span) int { return b.start - a.start })
	for _, secret := range found {
		if secret.start < ready && ready < secret.end {
			ready = secret.start
		}
	}
	out := cover(s.held[:ready], slices.DeleteFunc(found, func(secret span) bool { return secret.end > ready }), Masked)
	sent := s.sent
	s.held, s.sent = s.held[ready:], sent[min(ready, len(sent)):]
	if len(s.held) < minHeld {
		out, s.sent = out+s.held, s.held
	} else {
		out += s.sent
	}
	if out = strings.TrimPrefix(out, sent); out == "" {
		return nil
	}
	_, err := io.WriteString(s.dst, out)
	return err
}

// unfinished returns where the text ends in what may be the start of a secret.
func (m *Masker) unfinished(text string) int {
	from := max(0, len(text)-maxHeld)
	at := min(m.unfinishedValue(text), from+unfinishedKey(text[from:]))
	for start := from + strings.LastIndexAny(text[from:], " \t\r\n\"'") + 1; start < at; start++ {
		rest := text[start:]
		startsWord := start == 0 || !isAlphanumeric(text[start-1])
		if opens(rest, "://") && strings.Count(rest, "/") <= len("//") ||
			startsWord && slices.ContainsFunc(shapes[:], func(s shape) bool { return opens(rest, s.prefix) }) {
			return start
		}
	}
	return at
}

// opens reports whether text starts with prefix, or would if it went on.
func opens(text, prefix string) bool {
	return strings.HasPrefix(text, prefix) || strings.HasPrefix(prefix, text)
}

func (m *Masker) unfinishedValue(text string) int {
	at := len(text)
	if len(m.known) > 0 {
		at = max(0, at-len(m.known[0]))
	}
	for at < len(text) && !slices.ContainsFunc(m.known, func(value string) bool { return strings.HasPrefix(value, text[at:]) }) {
		at++
	}
	return at
}

// unfinishedKey returns where the armour starts after which the text has only lines of base64.
func unfinishedKey(text string) int {
	const armour = "-----BEGIN "
	if last := strings.LastIndexByte(text, '\n') + 1; opens(text[last:], armour) && last < len(text) {
		return last
	}
	if at := strings.LastIndex(text, armour); at >= 0 {
		if _, body, _ := strings.Cut(text[at:], "\n"); runEnd(body, 0, "+/=\r\n") == len(body) {
			return at
		}
	}
	return len(text)
}
