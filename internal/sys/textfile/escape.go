package textfile

import (
	"strings"
	"unicode/utf8"
)

// Escape lets a name that is not UTF-8 pass through JSON, which would turn it into
// another name. Each stray byte becomes a NUL, which no name holds, and the
// character with the byte's number. Any other name stays as it is.
func Escape(name string) string {
	var escaped strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			escaped.WriteByte(0)
			r = rune(name[0])
		}
		escaped.WriteRune(r)
		name = name[size:]
	}
	return escaped.String()
}

// Unescape is the reverse of [Escape].
func Unescape(escaped string) string {
	name, rest, found := strings.Cut(escaped, "\x00")
	for found {
		r, size := utf8.DecodeRuneInString(rest)
		var plain string
		plain, rest, found = strings.Cut(rest[size:], "\x00")
		name += string([]byte{byte(r)}) + plain
	}
	return name
}

// Each returns the names as [Escape] or [Unescape] spells them.
func Each(spell func(string) string, names []string) []string {
	spelled := names[:0:0]
	for _, name := range names {
		spelled = append(spelled, spell(name))
	}
	return spelled
}
