package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/sys/textfile"
)

// Settings is the text of a JSON file that belongs to someone else. Edits go through
// hujson, so that its order, layout, comments and line endings stay.
type Settings string

const space = " \t\r\n"

// ReadSettings takes an absent or empty file for an empty object.
func ReadSettings(path string) (Settings, error) { return readSettings(path, false) }

// ReadCommentedSettings is [ReadSettings] for a host that skips // and /* */ comments.
func ReadCommentedSettings(path string) (Settings, error) { return readSettings(path, true) }

func readSettings(path string, comments bool) (Settings, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return "{}\n", nil
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", path, err)
	}
	s := Settings(text)
	if comments {
		if line, err := s.checkCommented(); err != nil {
			return "", fmt.Errorf("%s:%d is not valid JSON: %w", path, line, err)
		}
		text = []byte(s.standard())
	}
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(text[:max(fault.Offset-1, 0)], []byte("\n"))
		return "", fmt.Errorf("%s:%d is not valid JSON: %w", path, line, fault)
	}
	top := gjson.ParseBytes(text)
	if !top.IsObject() {
		return "", fmt.Errorf("%s does not hold a JSON object", path)
	}
	if key := repeatedKey(top); key != "" {
		return "", fmt.Errorf("%s sets %q twice: keep one", path, key)
	}
	return s, nil
}

// repeatedKey finds a key of which stile would read the first value and the host the last.
func repeatedKey(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return ""
	}
	seen := map[string]bool{}
	for key, member := range value.ForEach {
		if value.IsObject() && seen[key.Str] {
			return key.Str
		}
		seen[key.Str] = true
		if inner := repeatedKey(member); inner != "" {
			return inner
		}
	}
	return ""
}

// indent returns the first indentation in the file.
func (s Settings) indent() string {
	for line := range strings.Lines(s.standard()) {
		if text := strings.TrimLeft(line, space); text != "" && text != line {
			return line[:len(line)-len(text)]
		}
	}
	return "  "
}

// parse adds a line break, without which hujson rejects a comment on the last line. pack takes it off.
func (s Settings) parse() (hujson.Value, error) { return hujson.Parse([]byte(s + "\n")) }

func pack(root hujson.Value) Settings { return Settings(strings.TrimSuffix(root.String(), "\n")) }

// checkCommented returns the line of the first fault in JSON with comments. Unlike hujson, hosts reject a trailing comma.
func (s Settings) checkCommented() (line int, err error) {
	root, err := s.parse()
	if err != nil {
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // it has no other way to tell
		return line, cmp.Or(errors.Unwrap(err), err)
	}
	for value := range root.All() {
		if items, _ := itemsOf(value); len(items) > 0 && items[len(items)-1].value.AfterExtra != nil {
			return 1 + strings.Count(string(s[:value.EndOffset]), "\n"), errors.New("a comma follows the last value")
		}
	}
	return 0, nil
}

// standard returns the text with spaces in place of its comments.
func (s Settings) standard() string {
	if gjson.Valid(string(s)) { // as most are, which saves each hook a parse
		return string(s)
	}
	text, _ := hujson.Standardize([]byte(s + "\n")) // it was checked when it was read
	return string(text)
}

// Get returns the value at a path in gjson's syntax.
func (s Settings) Get(path string) gjson.Result { return gjson.Get(s.standard(), path) }

// An item is a member of an object or an element of an array. An element is its own start, and a member starts with its name.
type item struct{ start, value *hujson.Value }

// itemsOf returns what an object or array holds, and the text before its closing bracket.
func itemsOf(v *hujson.Value) (items []item, closing *hujson.Extra) {
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			items = append(items, item{&container.Members[i].Name, &container.Members[i].Value})
		}
		return items, &container.AfterExtra
	case *hujson.Array:
		for i := range container.Elements {
			items = append(items, item{&container.Elements[i], &container.Elements[i]})
		}
		return items, &container.AfterExtra
	}
	return nil, nil
}

// add puts value at the end of the object or array at a JSON pointer, laid out like the rest of the file. An array takes no key.
func (s Settings) add(pointer, key string, value json.RawMessage) (Settings, error) {
	indent, newline := s.indent(), "\n"
	if strings.Contains(string(s), "\r\n") {
		newline = "\r\n"
	}
	margin := strings.Repeat(indent, strings.Count(pointer, "/"))
	var indented bytes.Buffer
	if err := json.Indent(&indented, value, margin+indent, indent); err != nil {
		return s, err
	}
	added, valueErr := hujson.Parse(bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(newline)))
	root, err := s.parse()
	if err != nil || valueErr != nil {
		return s, cmp.Or(err, valueErr)
	}
	parent := root.Find(pointer)
	items, closing := itemsOf(parent)
	comments := strings.TrimRight(string(*closing), space) // which stay before the new item
	before := hujson.Extra(comments + newline + margin + indent)
	*closing = (*closing)[len(comments):]
	if len(items) == 0 {
		*closing = hujson.Extra(newline + margin)
	}
	switch container := parent.Value.(type) {
	case *hujson.Object:
		added.BeforeExtra = hujson.Extra(" ")
		container.Members = append(container.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: before, Value: hujson.String(key)}, Value: added})
	case *hujson.Array:
		added.BeforeExtra = before
		container.Elements = append(container.Elements, added)
	}
	return pack(root), nil
}

// remove takes out the item at a JSON pointer, and leaves the comments around it.
// A list or object that holds nothing else, not even a comment, goes with it.
func (s Settings) remove(pointer string) Settings {
	root, _ := s.parse() // it was checked when it was read
	outer := pointer[:strings.LastIndex(pointer, "/")]
	parent, target := root.Find(outer), root.Find(pointer)
	items, closing := itemsOf(parent)
	i := slices.IndexFunc(items, func(it item) bool { return it.value == target })
	following := closing
	if i+1 < len(items) {
		following = &items[i+1].start.BeforeExtra
	}
	before, after := items[i].start.BeforeExtra, slices.Concat(target.AfterExtra, *following)
	if before.IsStandard() || bytes.HasPrefix(bytes.TrimLeft(after, " \t\r"), []byte("\n")) {
		before = bytes.TrimRight(before, space) // unless a comment needs its line break
	}
	*following = slices.Concat(before, after)
	switch {
	case len(items) == 1 && closing.IsStandard() && outer != "":
		return s.remove(outer)
	case len(items) == 1 && closing.IsStandard():
		*closing = nil
	case i > 0 && i+1 == len(items): // or hujson would print a trailing comma
		last := items[i-1].value
		*closing, last.AfterExtra = slices.Concat(last.AfterExtra, *closing), nil
	}
	switch container := parent.Value.(type) {
	case *hujson.Object:
		container.Members = slices.Delete(container.Members, i, i+1)
	case *hujson.Array:
		container.Elements = slices.Delete(container.Elements, i, i+1)
	}
	return pack(root)
}
