package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/sys/textfile"
)

// Settings is the text of a JSON file that belongs to someone else. Edits splice
// it, so that its order, layout, comments and line endings stay.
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
		text = []byte(s.bare())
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

// bare returns the text with spaces in place of its comments, so that offsets hold for both.
func (s Settings) bare() string {
	text, quoted := []byte(s), false
	for i := 0; i < len(text); i++ {
		rest, length := string(s[i:]), 0
		switch {
		case quoted && text[i] == '\\':
			i++
		case text[i] == '"':
			quoted = !quoted
		case !quoted && strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			length = len(line)
		case !quoted && strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			length = strings.Index(rest[2:], "*/") + len("/**/")
		}
		for j := i; j < i+length; j++ {
			if text[j] != '\n' && text[j] != '\r' {
				text[j] = ' '
			}
		}
		i += max(length-1, 0)
	}
	return string(text)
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
func (s Settings) Get(path string) gjson.Result { return gjson.Get(s.bare(), path) }

// holdsOnly reports whether the object or array at path has no member, and no comment, but the one at inner.
func (s Settings) holdsOnly(path, inner string) bool {
	outer, member := s.Get(path), s.Get(inner)
	around := s[outer.Index:member.Index] + s[member.Index+len(member.Raw):outer.Index+len(outer.Raw)]
	return !strings.ContainsAny(string(around), ",/")
}

// add puts value at the end of the object or array at path, laid out like the
// rest of the file. The key is empty for an array, and the path for the top level.
func (s Settings) add(path, key string, value json.RawMessage) (Settings, error) {
	bare := s.bare()
	end, depth := strings.LastIndex(bare, "}"), 0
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
	// The comma follows the last value, and the member any comments after that.
	lastValue, lastText := textEnd(bare, end), textEnd(string(s), end)
	comma, added, tail := Settings(","), member.String(), s[lastText:]
	if opening := bare[lastValue-1]; opening == '{' || opening == '[' {
		comma, added, tail = "", added+"\n"+margin, s[end:]
	}
	if strings.Contains(bare, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return s[:lastValue] + comma + s[lastValue:lastText] + Settings(added) + tail, nil
}

// textEnd returns where the white space before an offset begins.
func textEnd(text string, offset int) int { return len(strings.TrimRight(text[:offset], space)) }

// indent returns the first indentation in the file.
func (s Settings) indent() string {
	for line := range strings.Lines(s.bare()) {
		if text := strings.TrimLeft(line, space); text != "" && text != line {
			return line[:len(line)-len(text)]
		}
	}
	return "  "
}

// remove takes out the member at path with one comma, and leaves the comments around it.
func (s Settings) remove(path string) Settings {
	bare, value := s.bare(), s.Get(path)
	start, end := value.Index, value.Index+len(value.Raw)
	if colon := textEnd(bare, start) - 1; bare[colon] == ':' {
		start = strings.LastIndexByte(bare[:textEnd(bare, colon)-1], '"')
	}
	head, tail := s[:start], s[end:]
	if before := textEnd(bare, start) - 1; bare[before] == ',' {
		head = s[:before] + s[before+1:start]
	} else if after := len(bare) - len(strings.TrimLeft(bare[end:], space)); bare[after] == ',' {
		tail = s[end:after] + s[after+1:]
	}
	afterComment := textEnd(string(s), start) != textEnd(bare, start)
	if endsLine := strings.HasPrefix(strings.TrimLeft(string(tail), " \t\r"), "\n"); endsLine || !afterComment {
		head = head[:textEnd(string(head), len(head))]
	}
	if s = head + tail; strings.Trim(string(s), space+"{}") == "" {
		return "{}" + s[textEnd(string(s), len(s)):]
	}
	return s
}
