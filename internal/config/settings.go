package config

import (
	"time"

	"github.com/stile/stile/internal/effect"
)

// Settings are a fold of layers. The zero value is the default policy.
type Settings struct {
	// Override replaces the action of a built-in rule. The preset and the
	// outside_read and outside_write keys arrive here too.
	Override map[effect.Rule]effect.Action
	// OutsideExempt lists the tools ("shell", "read", "write") that paths.tools
	// leaves out, and that the outside rules therefore do not cover.
	OutsideExempt []string
	// Jail is set by that preset, unless a key lets outside writes be asked about after all.
	Jail  bool
	Paths []PathRule
	Rules []Rule

	// Tools declare risks; Risk and Apps turn a declared risk into an action.
	Tools []ToolRisk
	Risk  map[effect.Risk]effect.Action
	Apps  map[string]App

	// Only the user and a trusted project have a say in these.
	Ask       Ask
	Sandbox   Sandbox
	Undo      Undo
	Judges    Judges
	Retention time.Duration // how long the audit is kept
}

// Action returns what a built-in rule does under these settings.
func (s Settings) Action(id effect.Rule) effect.Action {
	if action, ok := s.Override[id]; ok {
		return action
	}
	return id.Info().Action
}

// Sandbox says what runs confined.
type Sandbox struct {
	Confine Confine
	// Chosen says that Confine is set in a file, and is no mere default.
	Chosen bool
	// Network leaves confined code this machine's network.
	Network bool
}

// Confine is how much runs confined.
type Confine string

// The choices, from the least confined to the most.
const (
	ConfineOff     Confine = "off"
	ConfineUnknown Confine = "unknown"
	ConfineAll     Confine = "all" // the project's own tools too
)

// Undo bounds the undo points of all workspaces together.
type Undo struct {
	MaxSize int64 // in bytes
	MaxAge  time.Duration
}

// ToolRisk declares the risk of the tools whose names match a pattern.
type ToolRisk struct {
	Tool string
	Risk effect.Risk
}

// App is what the tools of one MCP server or application may do.
type App struct{ Write, Execute bool }

// Ask says how a question reaches a person.
type Ask struct {
	Via    Via
	Expire time.Duration
	// YesOnce keeps a Yes in a host's dialog from making a grant.
	YesOnce bool
	// Desktop and Webhook raise a notice for a request that waits.
	Desktop       bool
	Webhook       string
	WebhookFormat string // "ntfy" or "slack"
}

// Via is where a question goes.
type Via string

// The ways to ask.
const (
	ViaAuto  Via = "auto" // the host's dialog if it has one, else the queue
	ViaQueue Via = "queue"
	ViaDeny  Via = "deny"
)

// PathKind is what a path rule says about its path.
type PathKind uint8

// The kinds of path rule, in the order in which they win a tie.
const (
	PathDeny PathKind = iota
	PathSecret
	PathProtected
	PathAllow
)

// PathRule covers a path and everything under it.
type PathRule struct {
	Path   string // absolute and clean
	Reason string
	Kind   PathKind
	// Own is set for a rule from the user's own file, which alone can open a
	// secret or protected path.
	Own bool
}

// Rule is one [[rule]] table. Exactly one of Command, Text, Regex and Tool is set.
type Rule struct {
	Command  string
	Text     string
	Regex    string // known to compile
	Tool     string
	Action   effect.Action
	Reason   string
	Examples []string
	// Where is the rule's file and line.
	Where string
}

// Matcher returns the key that says what the rule matches, and its value.
func (r Rule) Matcher() (key, pattern string) {
	switch {
	case r.Text != "":
		return "text", r.Text
	case r.Regex != "":
		return "regex", r.Regex
	case r.Tool != "":
		return "tool", r.Tool
	}
	return "command", r.Command
}

// OnlyTightens reports whether the rule matches raw text, which proves nothing safe.
func (r Rule) OnlyTightens() bool { return r.Text != "" || r.Regex != "" }
