// Package config reads the user's config.toml and a project's .stile.toml.
package config

import (
	"time"

	"github.com/stile/stile/internal/effect"
)

// Config is the configuration in force for one workspace.
type Config struct {
	// Settings are the user's, with a trusted project's on top.
	Settings
	// Floor is Settings with an untrusted project's on top, or nil. A call is
	// decided under both and the stricter action holds, so it can only tighten.
	Floor *Settings
	// Team is nil unless the machine is connected to a team's server, whose policy then lies under Settings.
	Team *Team
	// Trusted reports that the user trusts the project's file as it stands.
	Trusted bool
	// Broken names the file and line that do not parse, or is empty.
	Broken string
	// Warnings name each key or rule that was skipped.
	Warnings []string
	// Unheeded says which of a session's choices the files overrule.
	Unheeded []string

	untrusted []string // the keys of an untrusted project's changes
}

// Settings are merged configuration files. The zero value is the default policy.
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
	Command string
	Text    string
	Regex   string // known to compile
	// Clue is in every text that Regex matches, so most texts need no compiling. It may be empty.
	Clue     string
	Tool     string
	Action   effect.Action
	Reason   string
	Examples []string
	// Where is the rule's file and line.
	Where string
}
