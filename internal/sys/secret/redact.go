package secret

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/display"
)

// Redacted stands in a record where a secret was.
const Redacted = "[redacted]"

// Redact returns text with [Redacted] in place of each secret. It knows one by its shape, by the
// name beside it, or by the program that it is given to, so a secret with none of these stays.
func Redact(text string) string { return cover(text, find(text), Redacted) }

// Within reports whether [Redact] would find a secret in text.
func Within(text string) bool { return len(find(text)) > 0 }

// Clipped is [Redact] cut to size bytes. It redacts well past the cut, so that no
// secret loses the ending that it is known by.
func Clipped(text string, size int) string {
	return display.Clip(Redact(display.Clip(text, 4*size)), size)
}

// A Redactor redacts what is said about a call. A reason or an effect quotes only a part
// of the call, which may lack what gives a secret away, so there it goes by the values too.
type Redactor struct {
	call, redacted string
	values         []string
}

// mostValues bounds the work on a call that is full of secrets.
const mostValues = 256

// NewRedactor returns the redactor for a call with the given text, which runs the given scripts.
func NewRedactor(call string, scripts ...string) Redactor {
	r, found := Redactor{call: call}, find(call)
	r.learn(call, found)
	for _, value := range r.values {
		// A plain word stays in the call itself, or else naming a folder as a password would hide what is done to it.
		if looksMadeUp(value) {
			found = findValue(found, call, value)
		}
	}
	r.redacted = cover(call, found, Redacted)
	for _, script := range scripts {
		r.learn(script, find(script))
	}
	return r
}

func (r *Redactor) learn(text string, found []span) {
	for _, s := range found {
		written := text[s.start:s.end]
		unquoted := strings.Join(strings.FieldsFunc(written, func(c rune) bool { return strings.ContainsRune(`\"'`, c) }), "")
		for _, value := range [...]string{written, unquoted} {
			if value != "" && len(r.values) < mostValues && !slices.Contains(r.values, value) {
				r.values = append(r.values, value)
			}
		}
	}
}

// Redact is the function [Redact], with the call's secrets hidden wherever they stand.
func (r Redactor) Redact(text string) string {
	if text == r.call {
		return r.redacted
	}
	found := find(text)
	for _, value := range r.values {
		found = findValue(found, text, value)
	}
	return cover(text, found, Redacted)
}

// findValue adds the places of a value, whole or cut short. A short one counts only as a word of its own.
func findValue(found []span, text, value string) []span {
	start := value[:min(len(value), 3)]
	for at := indexFrom(text, 0, start); at >= 0; at = indexFrom(text, at, start) {
		end := at
		for end < len(text) && end-at < len(value) && text[end] == value[end-at] {
			end++
		}
		alone := !isAlphanumeric(byteAt(text, at-1)) && !isAlphanumeric(byteAt(text, end))
		if end-at == len(value) && (alone || len(value) >= minMasked) || strings.HasPrefix(text[end:], "…") {
			found = append(found, span{at, end})
		}
		at = end
	}
	return found
}
