package journal

import (
	"time"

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
