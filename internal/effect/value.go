package effect

import "strings"

// Hole stands in a [Value] for text that analysis cannot know. No real
// argument can contain it.
const Hole = "\x00"

// Origin is the set of places that a value's holes may be filled from.
type Origin uint16

// The origins.
const (
	// FromPlain is digits or one simple name: never a flag, a slash or a dot file.
	FromPlain Origin = 1 << iota
	FromJob          // the id of a process that the call started
	FromListing
	FromEnv
	FromSecret // a variable named like a credential
	FromOutput // a command's output or a file's content
	FromNetwork
	FromDecoding
	FromSetup // shell text with which a version manager makes its tools available
)

// Value is a word, a variable or a stream, as far as it can be known.
type Value struct {
	Text string
	From Origin
	// Listing is set when the value is one of the file names in a listing.
	Listing *Listing
	// Splits is set when a hole was unquoted and may become several words.
	Splits bool
	// Pattern is the absolute glob that produced Text, if any.
	Pattern string
	// File is set when the value is exactly the content of that absolute path.
	File string
	// Assignments is set when each line is a whole NAME=value.
	Assignments bool
}

// Listing stands for file names that are not enumerated: there are too many, or they exist only at run time.
type Listing struct {
	Roots []string // absolute
	Tree  Tree
	// Dir is where the names were listed. Used elsewhere, relative ones mean other files.
	Dir string
}

// Literal returns a fully known value.
func Literal(text string) Value { return Value{Text: text} }

// Opaque returns a value of which only the origin is known.
func Opaque(from Origin) Value { return Value{Text: Hole, From: from} }

// Known reports whether the value has no holes.
func (v Value) Known() bool { return !strings.Contains(v.Text, Hole) }

// OnlyNamesOrNumbers reports whether the holes, if any, hold only numbers and file names.
func (v Value) OnlyNamesOrNumbers() bool {
	return v.Known() || v.From != 0 && v.From&^(FromPlain|FromJob|FromListing) == 0
}

// FetchedOrDecoded reports whether the value may hold downloaded or decoded text.
func (v Value) FetchedOrDecoded() bool { return v.From&(FromNetwork|FromDecoding) != 0 }

// With returns a value with other text and the same origin.
func (v Value) With(text string) Value {
	if !strings.Contains(text, Hole) {
		return Value{Text: text}
	}
	if text != v.Text {
		v.Text, v.File, v.Assignments = text, "", false
	}
	return v
}

// Append returns v followed by w.
func (v Value) Append(w Value) Value {
	switch {
	case v.Text == "":
		return w
	case w.Text == "":
		return v
	}
	joined := Value{Text: v.Text + w.Text, From: v.From | w.From, Splits: v.Splits || w.Splits}
	if v.Known() {
		joined.Listing = w.Listing
	} else if w.Known() {
		joined.Listing = v.Listing
	}
	return joined
}

// Join concatenates values with sep between them.
func Join(values []Value, sep string) Value {
	if len(values) == 1 {
		return values[0]
	}
	var joined Value
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.Text
		joined.From |= v.From
	}
	joined.Text = strings.Join(texts, sep)
	return joined
}

// String shows the value with an ellipsis for each hole.
func (v Value) String() string { return strings.ReplaceAll(v.Text, Hole, "…") }

// Var is a variable that a call sets.
type Var struct {
	Name  string
	Value Value
	// Exported is false for a plain assignment, which reaches programs only if
	// the user's environment already has the name.
	Exported bool
}
