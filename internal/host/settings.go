package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/stile/stile/internal/textfile"
)

// Settings is the text of a JSON file that belongs to someone else. Edits splice
// it, so that its order, layout and line endings stay.
type Settings string

const space = " \t\r\n"

// ReadSettings takes an absent or empty file for an empty object.
func ReadSettings(path string) (Settings, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return "{}\n", nil
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", path, err)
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
	return Settings(text), nil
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

// Get returns the value at a path in gjson's syntax.
func (s Settings) Get(path string) gjson.Result { return gjson.Get(string(s), path) }

// add puts value at the end of the object or array at path, laid out like the
// rest of the file. The key is empty for an array, and the path for the top level.
func (s Settings) add(path, key string, value json.RawMessage) (Settings, error) {
	end, depth := strings.LastIndex(string(s), "}"), 0
	if path != "" {
		container := s.Get(path)
		end, depth = container.Index+len(container.Raw)-1, strings.Count(path, ".")+1
	}
	indent := s.indent()
	margin := strings.Repeat(indent, depth)
	member := bytes.NewBufferString("\n" + margin + indent)
	if key != "" {
		fmt.Fprintf(member, "%q: ", key)
	}
	if err := json.Indent(member, value, margin+indent, indent); err != nil {
		return s, err
	}
	head := strings.TrimRight(string(s[:end]), space)
	added, tail := ","+member.String(), s[len(head):]
	if strings.HasSuffix(head, "{") || strings.HasSuffix(head, "[") {
		added, tail = member.String()+"\n"+margin, s[end:]
	}
	if strings.Contains(string(s), "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return Settings(head+added) + tail, nil
}

// indent returns the first indentation in the file.
func (s Settings) indent() string {
	for line := range strings.Lines(string(s)) {
		if text := strings.TrimLeft(line, space); text != "" && text != line {
			return line[:len(line)-len(text)]
		}
	}
	return "  "
}

func (s Settings) remove(path string) (Settings, error) {
	text, err := sjson.Delete(string(s), path)
	if inside := strings.Trim(text, space+"{}"); inside == "" {
		text = "{}" + text[len(strings.TrimRight(text, space)):]
	}
	return Settings(text), err
}
