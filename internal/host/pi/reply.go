package pi

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/display"
)

// The decisions on a call. Only a chain link is ever given the last.
const (
	allowed  = "allow"
	denied   = "deny"
	deferred = "defer"
)

// A reply is the last word on an event. extension/hook.ts describes its fields.
type reply struct {
	decision, reason, command string
	note, brief               string
	lock, link                bool
	completions               []option

	lines    []string // what a slash command prints
	warnings []string
	footer   string
	ticking  bool
}

func verdict(d effect.Decision) reply {
	r := reply{decision: denied, reason: display.Line(d.Reason), warnings: host.ToTell(d)}
	switch {
	case d.Action.Runs():
		r.decision = allowed
	case d.Action.Asks():
		r.decision = deferred
	}
	if d.Confined {
		r.command = d.Command
	}
	return r
}

func (r reply) encode() []byte {
	o := host.Object(nil).Text("type", "reply").
		Text("decision", r.decision).Text("reason", r.reason).Text("command", r.command).
		Text("note", r.note).Text("brief", r.brief).
		Text("text", strings.Join(shown(r.lines...), "\n")).Text("warning", host.Notice(r.warnings)).
		Text("footer", display.Line(r.footer))
	o = o.Add("lock", strconv.AppendBool(nil, r.lock)).Add("link", strconv.AppendBool(nil, r.link)).Add("ticking", strconv.AppendBool(nil, r.ticking))
	if r.completions != nil {
		list, _ := json.Marshal(r.completions) // text always encodes
		o = o.Add("completions", list)
	}
	return o
}

// shown splits texts into lines that are safe to put on a terminal.
func shown(texts ...string) []string {
	lines := []string{}
	for _, text := range texts {
		for line := range strings.Lines(text) {
			lines = append(lines, display.Line(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}
