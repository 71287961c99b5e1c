// Package config reads the user's config.toml and a project's .stile.toml.
package config

import "github.com/stile/stile/internal/effect"

// Config is the configuration in force for one workspace.
type Config struct {
	// Settings are the user's, with a trusted project's on top.
	Settings
	// Floor is Settings with an untrusted project's on top, or nil. A call is
	// decided under both and the stricter action holds, so it can only tighten.
	Floor *Settings
	// Broken names the file and line that do not parse, or is empty.
	Broken string
	// Warnings name each key or rule that was skipped.
	Warnings []string
}

// Settings are merged configuration files. The zero value is the defaults.
type Settings struct {
	// Override replaces the action of a built-in rule. The preset and the
	// outside_read and outside_write keys arrive here too.
	Override map[effect.Rule]effect.Action
	// OutsideExempt lists the tools ("shell", "read", "write") that paths.tools
	// leaves out, and that the outside rules therefore do not cover.
	OutsideExempt []string
	Paths         []PathRule
	Rules         []Rule
}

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
	Kind   PathKind
	Path   string // absolute and clean
	Reason string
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
