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

	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/textfile"
)

// Edit is a planned change to a host's settings.
type Edit struct {
	Path          string
	Before, After string
}

// Changes reports whether there is anything to write.
func (e Edit) Changes() bool { return e.Before != e.After }

// Apply writes the edit in one step. A settings file that is a link stays one.
func (e Edit) Apply(sys paths.System) error {
	if !e.Changes() {
		return nil
	}
	return textfile.Replace(sys.Real(e.Path), []byte(e.After))
}

// settings is the text of a JSON file that belongs to someone else. Edits splice
// it, so that its order, layout and line endings stay.
type settings string

const space = " \t\r\n"

// readSettings takes an absent or empty file for an empty object.
func readSettings(path string) (settings, error) {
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
	return settings(text), nil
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

func (s settings) get(path string) gjson.Result { return gjson.Get(string(s), path) }

// add puts value at the end of the object or array at path, laid out like the
// rest of the file. The key is empty for an array, and the path for the top level.
func (s settings) add(path, key string, value json.RawMessage) (settings, error) {
	end, depth := strings.LastIndex(string(s), "}"), 0
	if path != "" {
		container := s.get(path)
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
	return settings(head+added) + tail, nil
}

// indent returns the first indentation in the file.
func (s settings) indent() string {
	for line := range strings.Lines(string(s)) {
		if text := strings.TrimLeft(line, space); text != "" && text != line {
			return line[:len(line)-len(text)]
		}
	}
	return "  "
}

func (s settings) remove(path string) (settings, error) {
	text, err := sjson.Delete(string(s), path)
	if inside := strings.Trim(text, space+"{}"); inside == "" {
		text = "{}" + text[len(strings.TrimRight(text, space)):]
	}
	return settings(text), err
}
