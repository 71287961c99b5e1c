package journal

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
)

// A Line is a decision or, if Succeeded is set, a call's result.
type Line struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Metadata
	Tool      string         `json:"tool,omitempty"`
	Action    effect.Action  `json:"action"`
	Risk      effect.Risk    `json:"risk,omitempty"`
	Rule      effect.Rule    `json:"rule,omitempty"`
	By        effect.Decider `json:"by,omitempty"`
	Succeeded *bool          `json:"succeeded,omitempty"`
}

// Metadata is what a line and the audit's entry for it both hold.
type Metadata struct {
	// Agent and Approver name the tokens that made the call and answered it, on a team's server.
	Agent    string        `json:"agent,omitempty"`
	Approver string        `json:"approver,omitempty"`
	Host     string        `json:"host,omitempty"`
	Session  string        `json:"session,omitempty"`
	Call     string        `json:"call,omitempty"`
	Request  string        `json:"request,omitempty"`
	Dir      string        `json:"dir,omitempty"`
	Op       effect.Op     `json:"op,omitempty"`
	Subject  string        `json:"subject,omitempty"` // the command, path, address or input
	Verdict  effect.Action `json:"verdict"`
	Reason   string        `json:"reason,omitempty"`
	Mode     effect.Mode   `json:"mode,omitempty"`
	// Confined, Undo, Grants and Judgments are those of the [effect.Decision]. Offer would end the call's question.
	Confined  bool              `json:"confined,omitempty"`
	Undo      string            `json:"undo,omitempty"`
	Offer     []effect.Grant    `json:"offer,omitempty"`
	Grants    []effect.Grant    `json:"grants,omitempty"`
	Judgments []effect.Judgment `json:"judgments,omitempty"`
}

// encode gives the same as [json.Marshal]. A line of plain texts is spared the reflection, which would be a twentieth of a hook's time.
func (l *Line) encode() ([]byte, error) {
	if l.Confined || l.Succeeded != nil || len(l.Offer)+len(l.Grants)+len(l.Judgments) > 0 {
		return json.Marshal(l)
	}
	line := append(strconv.AppendInt([]byte(`{"v":`), int64(l.Version), 10), `,"time":"`...)
	line = append(l.Time.AppendFormat(line, time.RFC3339Nano), '"')
	for _, field := range [...]struct{ key, text string }{
		{"agent", l.Agent}, {"approver", l.Approver}, {"host", l.Host}, {"session", l.Session}, {"call", l.Call}, {"request", l.Request},
		{"dir", l.Dir}, {"op", string(l.Op)}, {"subject", l.Subject}, {"verdict", l.Verdict.String()}, {"reason", l.Reason}, {"mode", string(l.Mode)},
		{"undo", l.Undo}, {"tool", l.Tool}, {"action", l.Action.String()}, {"risk", string(l.Risk)}, {"rule", string(l.Rule)}, {"by", string(l.By)},
	} {
		if field.text != "" {
			line = gjson.AppendJSONString(append(line, `,"`+field.key+`":`...), field.text)
		}
	}
	return append(line, '}'), nil
}
