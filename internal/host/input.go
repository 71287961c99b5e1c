package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// Input reads the fields of a tool's input, and keeps the first fault.
type Input struct {
	gjson.Result
	tool string
	err  error
}

// ReadInput starts with a fault unless the tool has a name and its input is an object.
func ReadInput(tool string, input json.RawMessage) *Input {
	in := &Input{tool: tool, Result: gjson.ParseBytes(input)}
	if tool == "" {
		in.err = errors.New("the event names no tool")
	} else if !in.IsObject() {
		in.fault("is not a JSON object")
	}
	return in
}

// Err returns the first fault.
func (in *Input) Err() error { return in.err }

func (in *Input) fault(what string) {
	if in.err == nil {
		in.err = fmt.Errorf("the input of %s %s", in.tool, what)
	}
}

// Need returns a field that must be text.
func (in *Input) Need(field string) string {
	value := in.Get(field)
	if value.Type != gjson.String {
		in.fault("has no text for " + field)
	}
	return value.Str
}

// May returns a field that is text, null or absent.
func (in *Input) May(field string) string {
	if in.Get(field).Type == gjson.Null {
		return ""
	}
	return in.Need(field)
}

// Path returns a field that must name a file, as the host reads it before it opens the file.
func (in *Input) Path(field string, read func(written string) string) string {
	p := read(in.Need(field))
	if p == "" {
		in.fault("has an empty " + field)
	}
	return p
}

// TrimSpace is JavaScript's trim, which takes a byte order mark for a space too.
func TrimSpace(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}
