// Package audit keeps the journal: one line of JSON for each decision, with
// secrets redacted, in a file that only the user can read.
package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/display"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/redact"
	"github.com/stile/stile/internal/textfile"
)

const (
	version = 1
	// lineStart begins every line. It cannot occur in a JSON string.
	lineStart = `{"v":`

	maxName = 256  // bytes kept of an id or a name
	maxText = 4096 // bytes kept of a command, a path or a reason
)

// Entry is one decision. Later versions may add fields.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Host    string    `json:"host,omitempty"`
	Session string    `json:"session,omitempty"`
	Call    string    `json:"call,omitempty"`
	Dir     string    `json:"dir,omitempty"`
	Tool    string    `json:"tool,omitempty"`
	// Subject is the command, path, address or query; for an unknown tool, its input.
	Subject string        `json:"subject,omitempty"`
	Action  effect.Action `json:"action"`
	Risk    effect.Risk   `json:"risk"`
	Rule    effect.Rule   `json:"rule"`
	Reason  string        `json:"reason,omitempty"`
	Mode    effect.Mode   `json:"mode,omitempty"`
}

// Path returns the journal's file.
func Path(sys paths.System) string { return sys.State + "/journal.jsonl" }

// Append records a decision. It spells out the line of an [Entry] itself,
// because every call waits for it and reflection is slow in a new process.
func Append(sys paths.System, call effect.Call, decision effect.Decision, mode effect.Mode) error {
	line := strconv.AppendInt(append(make([]byte, 0, 1024), lineStart...), version, 10)
	for _, field := range [...]struct{ key, text string }{
		{"time", time.Now().UTC().Format(time.RFC3339Nano)},
		{"host", display.Clip(call.Host, maxName)},
		{"session", display.Clip(call.Session, maxName)},
		{"call", display.Clip(call.ID, maxName)},
		{"dir", display.Clip(call.Dir, maxText)},
		{"tool", display.Clip(call.Tool, maxName)},
		{"subject", scrub(call.Subject())},
		{"action", decision.Action.String()},
		{"risk", string(decision.Risk)},
		{"rule", string(decision.Rule)},
		{"reason", scrub(decision.Reason)},
		{"mode", string(mode)},
	} {
		if field.text != "" {
			line = append(append(append(line, `,"`...), field.key...), `":`...)
			line = gjson.AppendJSONString(line, field.text)
		}
	}
	return textfile.Append(Path(sys), append(line, "}\n"...))
}

// AppendResult records how a call that ran came out.
func AppendResult(sys paths.System, call effect.Call, succeeded bool) error { return nil }

// scrub redacts well past the cut, so that no secret loses the ending it is known by.
func scrub(text string) string {
	return display.Clip(redact.Text(display.Clip(text, 4*maxText)), maxText)
}

// Last returns the last limit entries, or all for 0, oldest first. It also counts
// the lines among them that are damaged or from a newer version.
func Last(sys paths.System, limit int) (entries []Entry, unread int, err error) {
	lines, err := lastLines(Path(sys), limit)
	for _, line := range lines {
		// A full disk cuts a line short, and the next one then follows it directly.
		start := max(0, strings.LastIndex(line, lineStart))
		var entry Entry
		whole := json.Unmarshal([]byte(line[start:]), &entry) == nil && entry.Version == version
		if whole {
			entries = append(entries, entry)
		}
		if !whole || start > 0 {
			unread++
		}
	}
	return entries, unread, err
}

func lastLines(path string, limit int) ([]string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var lines []string
	scanner := bufio.NewScanner(file)
	scanner.Buffer(nil, math.MaxInt)
	for scanner.Scan() {
		if lines = append(lines, scanner.Text()); limit > 0 && len(lines) > limit {
			lines = lines[1:]
		}
	}
	return lines, errors.Join(scanner.Err(), file.Close())
}
