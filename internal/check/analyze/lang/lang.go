// Package lang reads the small languages that programs take as arguments:
// sed, awk, jq, SQL, Redis, MongoDB, GraphQL and diffs.
//
// An empty [Reading] proves that the text only reads its input and prints.
// Whatever is not understood gives a finding. [Code] is the exception: it looks
// for plain signs of harm in general-purpose code and proves nothing.
//
// Text may hold [effect.Hole]. For [Sed], [Awk] and [JQ] the caller must know
// each hole to be a number or a simple name.
package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// Reading is what a text does besides reading its input and printing.
type Reading struct {
	// Reads, Writes and Appends are file names as written. Writes truncate.
	Reads, Writes, Appends []string
	// Removes are the folders that it deletes whole.
	Removes []string
	// Shell is the shell text that it runs, with input that cannot be known.
	Shell    []string
	Findings []effect.Effect
}

// hole is [effect.Hole] as a byte.
const hole byte = 0

// find adds a finding, once for each rule.
func (r *Reading) find(rule effect.Rule, detail string) {
	if !slices.ContainsFunc(r.Findings, func(e effect.Effect) bool { return e.Rule == rule }) {
		r.Findings = append(r.Findings, effect.Of(rule, detail))
	}
}

// variable notes that the text reads the environment variable with that name.
// An empty name stands for any or all of them.
func (r *Reading) variable(name string) {
	switch {
	case name == "" || hasHole(name):
		r.find(effect.SecretPrint, "print the environment")
	case secret.Named(name):
		r.find(effect.SecretPrint, "print $"+shorten(name))
	}
}

// add appends text to one of a reading's lists, unless it is there already.
func add(list *[]string, text string) {
	const searched = 64 // so that a huge script stays linear
	if !slices.Contains((*list)[:min(len(*list), searched)], text) {
		*list = append(*list, text)
	}
}

func hasHole(text string) bool { return strings.Contains(text, effect.Hole) }

// shorten truncates a word from the text for use in a reason.
func shorten(text string) string {
	const limit = 40
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, effect.Hole, "…"), "")
}

const byteOrderMark = "\ufeff"

// cursor is a position in a text.
type cursor struct {
	text string
	pos  int
}

// endOfText is what a cursor sees past the end. It is never part of UTF-8.
const endOfText byte = 0xff

func (c *cursor) done() bool   { return c.pos >= len(c.text) }
func (c *cursor) rest() string { return c.text[c.pos:] }

func (c *cursor) peek() byte {
	if c.done() {
		return endOfText
	}
	return c.text[c.pos]
}

func (c *cursor) next() byte {
	b := c.peek()
	c.pos = min(c.pos+1, len(c.text))
	return b
}

func (c *cursor) at(prefix string) bool { return strings.HasPrefix(c.rest(), prefix) }

func (c *cursor) accept(prefix string) bool {
	ok := c.at(prefix)
	if ok {
		c.pos += len(prefix)
	}
	return ok
}

// take consumes and returns the bytes that match.
func (c *cursor) take(match func(byte) bool) string {
	start := c.pos
	for !c.done() && match(c.text[c.pos]) {
		c.pos++
	}
	return c.text[start:c.pos]
}

// skip consumes any of the bytes in set.
func (c *cursor) skip(set string) string { return c.take(func(b byte) bool { return oneOf(b, set) }) }

// until consumes up to, and not including, any of the bytes in set.
func (c *cursor) until(set string) string { return c.take(func(b byte) bool { return !oneOf(b, set) }) }

// past consumes up to and including end, and returns what came before it.
func (c *cursor) past(end string) (string, bool) {
	before, after, ok := strings.Cut(c.rest(), end)
	c.pos = len(c.text) - len(after)
	return before, ok
}

// escaped consumes up to and including the first end that follows no
// backslash, and returns what came before it.
func (c *cursor) escaped(end byte) (string, bool) {
	start := c.pos
	for !c.done() {
		switch c.next() {
		case end:
			return c.text[start : c.pos-1], true
		case '\\':
			c.next()
		}
	}
	return c.text[start:], false
}

// regex consumes a regular expression up to and including its delimiter, which
// does not count inside a bracket expression.
func (c *cursor) regex(delimiter byte, syntax bracketSyntax) bool {
	for !c.done() {
		switch c.next() {
		case delimiter:
			return true
		case '\n':
			return false
		case '\\':
			c.next()
		case '[':
			if !c.bracket(syntax) {
				return false
			}
		}
	}
	return false
}

// bracketSyntax is what a language allows in a bracket expression.
type bracketSyntax struct {
	posix   bool // [:classes:], and ] as the first member
	escapes bool
}

func (c *cursor) bracket(syntax bracketSyntax) bool {
	c.accept("^")
	if syntax.posix {
		c.accept("]")
	}
	for !c.done() {
		switch b := c.next(); {
		case b == ']':
			return true
		case b == '\n':
			return false
		case b == '\\' && syntax.escapes:
			c.next()
		case b == '[' && syntax.posix && oneOf(c.peek(), ":.="):
			if syntax.escapes && c.peek() != ':' {
				continue
			}
			if class, ok := c.past(string(c.next()) + "]"); !ok || strings.ContainsAny(class, "\n]") {
				return false
			}
		}
	}
	return false
}

func oneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }
func isDigit(b byte) bool           { return '0' <= b && b <= '9' }
func isLetter(b byte) bool          { return 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' }
func isWord(b byte) bool            { return isLetter(b) || isDigit(b) }
func isWordOrHole(b byte) bool      { return isWord(b) || b == hole }

// token is a unit of awk, SQL or JavaScript.
type token struct {
	kind tokenKind
	text string
}

type tokenKind uint8

const (
	noToken tokenKind = iota
	word
	number
	quoted // a string, without its quotes
	pattern
	symbol
)

// is reports whether the token is a word or a symbol with one of the texts.
func (t token) is(texts ...string) bool {
	return (t.kind == word || t.kind == symbol) && slices.Contains(texts, t.text)
}

// tokens is a list that can be looked into past either end.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) last() token { return ts.at(len(ts) - 1) }
