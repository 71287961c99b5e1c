package shell

import (
	"reflect"
	"strings"

	"github.com/stile/stile/internal/effect"
)

func same(a, b effect.Value) bool {
	if a.Listing != b.Listing && reflect.DeepEqual(a.Listing, b.Listing) {
		a.Listing = b.Listing
	}
	return a == b
}

// joinValues returns a value that may be any of those given.
func joinValues(values ...effect.Value) effect.Value {
	if len(values) == 0 {
		return effect.Value{}
	}
	joined := values[0]
	for _, v := range values[1:] {
		if !same(joined, v) {
			joined = effect.Value{Text: effect.Hole, From: origin(joined) | origin(v), Splits: joined.Splits || v.Splits}
		}
	}
	return joined
}

// origin says where v would have to come from if its text were forgotten.
func origin(v effect.Value) effect.Origin {
	switch known := strings.TrimLeft(v.Text, effect.Hole); {
	case v.Text == "":
		return effect.FromEnv
	case known == "":
		return v.From
	case strings.TrimLeft(known, effect.Hole+digits) == "":
		return v.From | effect.FromPlain
	}
	return v.From | effect.FromOutput
}

// orEmpty returns a value that may also be empty, which a plain one never is:
// "$n/etc" would be another path.
func orEmpty(v effect.Value) effect.Value {
	if v.From == effect.FromPlain {
		v.From |= effect.FromEnv
	}
	return v
}

// OpaqueOutput returns a hole for text that is made from the values in a way that is not followed.
func OpaqueOutput(values ...effect.Value) effect.Value {
	return effect.Opaque(Origins(values...) | effect.FromOutput)
}

// Origins returns all that the values' holes may be filled from.
func Origins(values ...effect.Value) (from effect.Origin) {
	for i := range values {
		from |= values[i].From
	}
	return from
}

// appender is [effect.Value.Append] for loops: it keeps a buffer, so that a long text is not copied at each step.
type appender struct {
	text  strings.Builder
	holed bool
}

func (a *appender) append(v, w effect.Value) effect.Value {
	const short = 256
	if len(v.Text) < short || w.Text == "" {
		return v.Append(w)
	}
	if v.Text != a.text.String() {
		a.text.Reset()
		a.text.WriteString(v.Text)
		a.holed = !v.Known()
	}
	a.text.WriteString(w.Text)
	v.Text = " "
	if a.holed { // all that Append needs to know of it
		v.Text = effect.Hole
	}
	v = v.Append(w)
	v.Text, a.holed = a.text.String(), !v.Known()
	return v
}

func anyNumber() effect.Value { return effect.Opaque(effect.FromPlain) }

// anyWords is [OpaqueOutput] for any number of words.
func anyWords(values ...effect.Value) effect.Value {
	words := OpaqueOutput(values...)
	words.Splits = true
	return words
}

const digits = "0123456789"

func isNumber(text string) bool { return text != "" && strings.Trim(text, digits) == "" }

// firstMark is the start of a private block of Unicode. A mark stands for a hole
// and its origin while text passes through the parser or a format.
const firstMark = 0xF0000

func encodeHoles(v effect.Value) string {
	return strings.ReplaceAll(v.Text, effect.Hole, string(firstMark+rune(v.From)))
}

func decodeHoles(text string) effect.Value {
	v := effect.Literal(text)
	if !strings.Contains(text, "\xf3\xb0") { // the bytes that every mark starts with
		return v
	}
	v.Text = strings.Map(func(c rune) rune {
		if c < firstMark || c > firstMark+0xFFF {
			return c
		}
		v.From |= effect.Origin(c - firstMark)
		return 0
	}, text)
	return v
}
