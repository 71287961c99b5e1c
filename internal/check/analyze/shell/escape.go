package shell

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// unescaped reads the backslash escapes of $'…' and printf. It reports false for a number that is no character.
func unescaped(text string) (string, bool) {
	const letters, controls = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(text, `\`)
		if rest == "" {
			return b.String() + text, true
		}
		b.WriteString(before)
		if i := strings.IndexByte(letters, rest[0]); i >= 0 {
			b.WriteByte(controls[i])
			text = rest[1:]
			continue
		}
		base, alphabet, digits, most := 8, "01234567", rest, 3
		if hexDigits := map[byte]int{'x': 2, 'u': 4, 'U': 8}[rest[0]]; hexDigits > 0 {
			base, alphabet, digits, most = 16, "0123456789abcdefABCDEF", rest[1:], hexDigits
		}
		length := min(most, len(digits)-len(strings.TrimLeft(digits, alphabet)))
		n, _ := strconv.ParseUint(digits[:length], base, 32) // the digits are checked
		text = digits[length:]
		switch {
		case length == 0:
			b.WriteByte('\\')
			text = rest
		case most <= 3 && n <= math.MaxUint8:
			b.WriteByte(byte(n))
		case most > 3 && n <= utf8.MaxRune && utf8.ValidRune(rune(n)):
			b.WriteRune(rune(n))
		default:
			return "", false
		}
	}
}

// formatOnce goes once through a layout whose only verbs are %s, %b and %%, and that has no numeric escapes.
func formatOnce(layout string, args []string) (text string, used int) {
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(layout, "%")
		before, _ = unescaped(before)
		b.WriteString(before)
		if rest == "" {
			return b.String(), used
		}
		layout = rest[1:]
		switch {
		case rest[0] == '%':
			b.WriteByte('%')
		case used < len(args):
			arg := args[used]
			if rest[0] == 'b' {
				arg, _ = unescaped(arg)
			}
			b.WriteString(arg)
			used++
		}
	}
}
