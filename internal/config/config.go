// Package config reads and edits stile's configuration.
//
// A configuration is an ordered list of layers: a team's policy, the user's
// config.toml, a project's .stile.toml, and a session's choices. Each layer has a
// source, may or may not loosen, and holds only the keys that it states. One
// function, fold, turns layers into [Settings].
//
// The layers that may loosen give the settings in force. Whether one rule is looser
// than another shows only for a given effect, so the other constraints are kept as
// further folds, called views. Under [Config.Views] the strictest answer holds.
//
// Every edit of a file goes through a [Draft].
package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// Config is the configuration in force for one workspace. The zero value is the default policy.
type Config struct {
	// Settings are the fold of the layers that may loosen.
	Settings
	// Team is the view of the team's policy, or nil unless the machine is connected to a team's server.
	Team *View
	// Trusted reports that the user trusts the project's file as it stands.
	Trusted bool
	// Broken names the file and line that do not parse, or is empty.
	Broken string
	// Warnings name each key or rule that was skipped.
	Warnings []string
	// Ignored says which of a session's choices the files overrule.
	Ignored []string

	layers []layer // the lowest first
	limits []View  // the views besides Settings
}

// A View is the fold of some of the layers. It can only tighten what another view allows.
type View struct {
	*Settings
	Scope Scope
}

// Scope says which layers a view takes in, and so how much of it counts.
type Scope uint8

// The scopes.
const (
	// Whole is the layers that may loosen, or all layers. Its defaults count too.
	Whole Scope = iota
	// WithoutTeam keeps a team's policy from loosening what the other layers state.
	// Only what it states counts, for calls and for the sandbox.
	WithoutTeam
	// TeamOnly is the floor that no layer and no mode lifts. Only what it states counts.
	TeamOnly
)

// Load reads the configuration in force for a workspace, outside any session.
func Load(sys paths.System, ws effect.Workspace) Config {
	return newConfig(readTeam(sys), readUser(sys), readProject(sys, ws))
}

// newConfig folds the layers, given the lowest first.
func newConfig(layers ...layer) Config {
	c := Config{layers: slices.DeleteFunc(slices.Clone(layers), func(l layer) bool { return l.absent })}
	for _, l := range c.layers {
		c.Broken = cmp.Or(c.Broken, l.broken)
		c.Warnings = append(c.Warnings, l.warnings...)
		c.Ignored = append(c.Ignored, l.ignored...)
	}
	c.Trusted = c.layer(fromProject).mayLoosen

	views := viewsOf(c.layers, Whole)
	if team := c.layer(fromTeam); !team.absent {
		for _, view := range views {
			enforceTeam(team, view.Settings)
		}
		c.Team = &View{teamFloor(team), TeamOnly}
		views = append(append(views, viewsOf(without(c.layers, fromTeam), WithoutTeam)...), *c.Team)
	}
	c.Settings, c.limits = *views[0].Settings, views[1:]
	return c
}

// viewsOf folds the layers that may loosen and then, if there are others, all of them.
func viewsOf(layers []layer, scope Scope) []View {
	loosening := slices.DeleteFunc(slices.Clone(layers), func(l layer) bool { return !l.mayLoosen })
	views := []View{{new(fold(loosening...)), scope}}
	if len(loosening) < len(layers) {
		views = append(views, View{new(fold(layers...)), scope})
	}
	return views
}

func without(layers []layer, from source) []layer {
	return slices.DeleteFunc(slices.Clone(layers), func(l layer) bool { return l.source == from })
}

func (c Config) layer(from source) layer {
	if i := slices.IndexFunc(c.layers, func(l layer) bool { return l.source == from }); i >= 0 {
		return c.layers[i]
	}
	return layer{source: from, absent: true}
}

// Views returns the settings in force, and then each view that may tighten them.
func (c Config) Views() []View { return append([]View{{&c.Settings, Whole}}, c.limits...) }

// Untrusted reports whether the project has a file that can only tighten.
func (c Config) Untrusted() bool { return !c.layer(fromProject).absent && !c.Trusted }

// All returns the fold of every layer, an untrusted project's included.
func (c Config) All() Settings {
	if c.Untrusted() {
		return *c.limits[0].Settings
	}
	return c.Settings
}

// With returns a loaded configuration as it would be if the user's file had more rules and paths.
func (c Config) With(rules []Rule, pathRules []PathRule) Config {
	return newConfig(append(slices.Clip(c.layers), layer{source: fromUser, mayLoosen: true, rules: rules, paths: pathRules})...)
}

// InForce returns the strictest action that any view gives a built-in rule.
func (c Config) InForce(id effect.Rule) effect.Action {
	action := effect.Allow
	for _, view := range c.Views() {
		if _, stated := view.Override[id]; stated || view.Scope == Whole {
			action = min(action, view.Action(id))
		}
	}
	return action
}

// JudgesInForce is c.Judges, which an untrusted project can only switch off.
func (c Config) JudgesInForce() Judges {
	judges := c.Judges
	if c.All().Judges.Mode == JudgeOff {
		judges.Mode = JudgeOff
	}
	return judges
}

// Withheld describes what in an untrusted project's file needs trust to apply.
func (c Config) Withheld() []string {
	if !c.Untrusted() {
		return nil
	}
	project, all := c.layer(fromProject), c.All()
	var loosens []string
	for _, info := range effect.Rules() {
		if action := all.Action(info.ID); action > c.Action(info.ID) {
			loosens = append(loosens, fmt.Sprintf("set %s to %s", info.ID, action))
		}
	}
	for _, tool := range all.OutsideExempt {
		if !slices.Contains(c.OutsideExempt, tool) {
			loosens = append(loosens, fmt.Sprintf("exempt the %s tool from the outside rules", tool))
		}
	}
	for _, rule := range project.paths {
		if rule.Kind == PathAllow {
			loosens = append(loosens, "allow the path "+rule.Path)
		}
	}
	for _, rule := range project.rules {
		if key, pattern := rule.Matcher(); rule.Action > effect.Ask && !rule.OnlyTightens() {
			loosens = append(loosens, fmt.Sprintf("%s the %s %q", rule.Action, key, pattern))
		}
	}
	for _, a := range project.assignments {
		loosens = append(loosens, "set "+a.key)
	}
	return loosens
}

// Files returns the paths of the files that [Load] finds, the lowest first.
func Files(sys paths.System, ws effect.Workspace) []string {
	var found []string
	for _, l := range Load(sys, ws).layers {
		found = append(found, l.path)
	}
	return found
}
