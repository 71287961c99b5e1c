package secret

import (
	"slices"
	"strings"
)

const (
	nameSigns = "_.-"
	blanks    = " \t"
	// wordEnds end a word that is not quoted.
	wordEnds = " \t\r\n;&|<>`"
	// longest bounds each look ahead or back, so that no text takes long.
	longest = 8 << 10
)

// A word is a value or an argument. Its span leaves out the quotes round it.
type word struct {
	span
	quote string
	// next is where the text goes on after it.
	next int
}

// byteAt returns 0 for a place outside the text.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

func (f *finder) of(s span) string { return f.text[s.start:s.end] }

func (f *finder) isAt(at int, set string) bool {
	return strings.IndexByte(set, byteAt(f.text, at)) >= 0
}

func (f *finder) has(at int, prefix string) bool {
	return at <= len(f.text) && strings.HasPrefix(f.text[at:], prefix)
}

// until returns the place of the first byte of a set, or else the end of what may be looked at.
func (f *finder) until(at int, set string) int {
	ahead := f.text[at:min(at+longest, len(f.text))]
	if end := strings.IndexAny(ahead, set); end >= 0 {
		ahead = ahead[:end]
	}
	f.budget -= len(ahead)
	return at + len(ahead)
}

// skip returns the place after the bytes of a set, and after any break in a continued line.
func (f *finder) skip(at int, set string) int {
	for {
		switch {
		case f.has(at, "\\\n"), f.has(at, "\\\r\n"):
			at = f.until(at, "\n") + 1
		case f.isAt(at, set):
			at++
		default:
			return at
		}
	}
}

// lineBefore returns the part of a line that comes before a place.
func (f *finder) lineBefore(at int) string {
	behind := f.text[max(at-longest, 0):at]
	behind = behind[strings.LastIndexByte(behind, '\n')+1:]
	f.budget -= len(behind) / 8 // it is searched many bytes at a time
	return behind
}

// quoteAt returns the quote at a place, with the backslashes that nest it in other quotes.
func (f *finder) quoteAt(at int) string {
	if !f.isAt(at, `\"'`) {
		return ""
	}
	if f.has(at, `"""`) || f.has(at, "'''") {
		return f.text[at : at+3]
	}
	end := at
	for end < at+3 && f.isAt(end, `\`) {
		end++
	}
	if f.isAt(end, `"'`) {
		return f.text[at : end+1]
	}
	return ""
}

// closes reports whether the quote at a place ends a string that began before it, as in grep "password=" file.
func (f *finder) closes(at int, quote string) bool {
	after := at + len(quote)
	return after == len(f.text) || f.isAt(after, wordEnds+`),+]"'`) && strings.Count(f.lineBefore(at), quote)%2 == 1
}

// closing returns the place of the quote that ends a string, or -1.
func (f *finder) closing(from int, quote string) int {
	for at := from; at < min(from+longest, len(f.text)); at++ {
		switch f.budget--; {
		case f.text[at] != '\\' && f.text[at] != quote[0]:
		case f.has(at, `'\''`):
			at += len(`\''`)
		case f.has(at, `'"'"'`):
			at += len(`"'"'`)
		case f.has(at, quote):
			return at
		case f.text[at] == '\\' && (quote != "'" || isAlphanumeric(byteAt(f.text, at+2))):
			at++
		}
	}
	return -1
}

// word reads the word that starts at a place. It is empty if none does.
func (f *finder) word(at int) word {
	if f.has(at, "$'") {
		at++
	}
	quote := f.quoteAt(at)
	if quote == "" {
		end := f.bareEnd(at)
		return word{span{at, end}, "", end}
	}
	start := at + len(quote)
	end := f.closing(start, quote)
	switch {
	case f.closes(at, quote):
		return word{span{at, at}, "", at}
	case end < 0: // the text was cut short
		end = f.until(start, "\r\n")
		return word{span{start, end}, quote, end}
	case isAlphanumeric(byteAt(f.text, end+len(quote))):
		end = f.bareEnd(end + len(quote))
		return word{span{start, end}, quote, end}
	}
	return word{span{start, end}, quote, end + len(quote)}
}

// bareEnd returns the end of a word that does not start with a quote.
func (f *finder) bareEnd(from int) int {
	at := from
	for at < min(from+longest, len(f.text)) && !f.isAt(at, wordEnds) {
		f.budget--
		switch quote := f.quoteAt(at); {
		case quote != "":
			end := f.closing(at+len(quote), quote)
			if end < 0 || f.closes(at, quote) || f.isAt(at+len(quote), "}:") {
				return at
			}
			at = end + len(quote)
		case f.text[at] != '\\':
			at++
		case at+1 == len(f.text) || f.isAt(at+1, "nr\r\n"):
			return at
		default:
			at += 2
		}
	}
	return at
}

// after returns the part of a word after a separator, or else all of it.
func (f *finder) after(w word, separator byte) word {
	if at := strings.IndexByte(f.of(w.span), separator); at >= 0 && w.start+at+1 < w.end {
		w.start += at + 1
	}
	return w
}

// hide marks a word as secret. A variable, a path, a template's gap and a command that
// gives the value all stay, since a record must show where a secret came from and what ran.
func (f *finder) hide(w word) {
	value := f.of(w.span)
	if at := max(strings.Index(value, "$("), strings.IndexByte(value, '`')); at >= 0 && w.quote != "'" {
		f.hidePrinted(f.skip(w.start+at, "$(`"))
		value = strings.Trim(value[:at], `"`)
	}
	if w.quote == "" {
		value = strings.TrimRight(value, ",:)]} \t")
	}
	if _, more, _ := strings.Cut(value, "\n"); strings.ContainsAny(more, blanks) { // such lines may be commands
		value = value[:len(value)-len(more)-1]
	}
	switch name := strings.Trim(value, `"'${}`); {
	case isSwitch(value), isPath(value), f.has(w.start, Redacted), f.has(w.start, Masked), isGap(value):
	case strings.HasPrefix(strings.TrimLeft(value, `"'`), "$") && (f.has(w.start, "${") || runEnd(name, 0, "_/.") == len(name) && (w.quote != "'" || name == strings.ToUpper(name))):
		f.trace(name)
	default:
		f.found = append(f.found, span{w.start, w.start + len(value)})
	}
}

// isGap reports whether a value only shows where one belongs.
func isGap(value string) bool {
	return value == "%s" || strings.HasPrefix(value, "{{") || strings.HasPrefix(value, "{env:") || strings.HasPrefix(value, "{file:") ||
		strings.Trim(value, `-*."'\{[(`) == "" ||
		value[0] == '{' && strings.Trim(value, "{}_.abcdefghijklmnopqrstuvwxyz") == ""
}

func isPath(value string) bool {
	rest := strings.TrimLeft(value, "~.")
	return strings.HasPrefix(rest, "/") && (rest != value || strings.Count(rest, "/") > 1 && !slices.ContainsFunc(strings.Split(rest, "/"), looksRandom))
}

// trace hides what the text assigns to a variable that is used as a secret.
func (f *finder) trace(name string) {
	const most = 32
	if name == "" || len(f.traced) == most || slices.Contains(f.traced, name) {
		return
	}
	f.traced = append(f.traced, name)
	for at := indexFrom(f.text, 0, name+"="); at >= 0; at = indexFrom(f.text, at+1, name+"=") {
		if at == 0 || f.isAt(at-1, wordEnds+`("'`) {
			f.hide(f.word(at + len(name) + 1))
		}
	}
}

// looksMadeUp tells what may be a key or a password from a word, a number, a path and a constant's name.
func looksMadeUp(value string) bool {
	hasLower, hasUpper, hasDigit := value != strings.ToUpper(value), value != strings.ToLower(value), strings.ContainsAny(value, "0123456789")
	switch {
	case len(value) < minMasked || !hasLower && !hasUpper || strings.ContainsAny(value, " \t\n(") || !isAlphanumeric(value[0]):
		return false
	case strings.ContainsAny(value, "/."):
		return hasLower && hasUpper && hasDigit && hasRandomWord(value) && !strings.Contains(value[len(value)-5:], ".")
	}
	return hasDigit || !hasLower && !strings.Contains(value, "_")
}
