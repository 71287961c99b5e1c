package config

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stile/stile/internal/effect"
)

// A layer is what one file says, or several files laid over each other.
type layer struct {
	preset   string // empty if unset
	override map[effect.Rule]effect.Action
	exempt   *[]string // nil if unset
	paths    []PathRule
	rules    []Rule
	// changes set the keys that need no more merging than a later file winning.
	changes []change
}

// A change is one key of a file, ready to be applied.
type change struct {
	key   string // for people, such as ask.via
	apply func(*Settings)
}

func presetOverrides(preset string) map[effect.Rule]effect.Action {
	overrides := map[effect.Rule]effect.Action{}
	switch preset {
	case "focused":
		overrides[effect.OutsideRead] = effect.Ask
	case "jail":
		overrides[effect.OutsideWrite] = effect.Deny
		overrides[effect.UnresolvedPath] = effect.Deny
	}
	return overrides
}

// under returns l with top laid over it: scalars override and lists add.
func (l layer) under(top layer) layer {
	override := map[effect.Rule]effect.Action{}
	maps.Copy(override, l.override)
	if top.preset != "" {
		l.preset = top.preset
		for id := range presetOverrides(top.preset) {
			delete(override, id)
		}
	}
	maps.Copy(override, top.override)
	l.override = override
	if top.exempt != nil {
		l.exempt = top.exempt
	}
	l.paths = slices.Concat(l.paths, top.paths)
	l.rules = slices.Concat(l.rules, top.rules)
	l.changes = slices.Concat(l.changes, top.changes)
	return l
}

func (l layer) sets(key string) bool {
	return slices.ContainsFunc(l.changes, func(c change) bool { return c.key == key })
}

func (l layer) settings() Settings {
	s := Settings{
		Override: presetOverrides(l.preset), Paths: l.paths, Rules: l.rules,
		Risk: map[effect.Risk]effect.Action{}, Apps: map[string]App{},
		Ask:       Ask{Via: ViaAuto, Expire: 5 * time.Minute, WebhookFormat: "ntfy"},
		Sandbox:   Sandbox{Confine: ConfineUnknown},
		Judges:    DefaultJudges(),
		Undo:      Undo{MaxSize: 2 << 30, MaxAge: 14 * day},
		Retention: 90 * day,
	}
	for _, c := range l.changes {
		c.apply(&s)
	}
	if s.Judges.LLM.API == Host && !l.sets("judge.llm.timeout") {
		s.Judges.LLM.Timeout = hostTimeout
	}
	maps.Copy(s.Override, l.override)
	s.Jail = l.preset == "jail" && s.Action(effect.OutsideWrite) == effect.Deny
	if l.exempt != nil {
		s.OutsideExempt = *l.exempt
	}
	return s
}

// Action returns what a built-in rule does under these settings.
func (s Settings) Action(id effect.Rule) effect.Action {
	if action, ok := s.Override[id]; ok {
		return action
	}
	return id.Info().Action
}

// Withheld describes what in an untrusted project's file needs trust to apply.
func (c Config) Withheld() []string {
	if c.Floor == nil {
		return nil
	}
	var loosens []string
	for _, info := range effect.Rules() {
		if action := c.Floor.Action(info.ID); action > c.Action(info.ID) {
			loosens = append(loosens, fmt.Sprintf("set %s to %s", info.ID, action))
		}
	}
	for _, tool := range c.Floor.OutsideExempt {
		if !slices.Contains(c.OutsideExempt, tool) {
			loosens = append(loosens, fmt.Sprintf("exempt the %s tool from the outside rules", tool))
		}
	}
	for _, rule := range c.Floor.Paths[len(c.Paths):] {
		if rule.Kind == PathAllow {
			loosens = append(loosens, "allow the path "+rule.Path)
		}
	}
	for _, rule := range c.Floor.Rules[len(c.Rules):] {
		if key, pattern := rule.Matcher(); rule.Action > effect.Ask && !rule.OnlyTightens() {
			loosens = append(loosens, fmt.Sprintf("%s the %s %q", rule.Action, key, pattern))
		}
	}
	for _, key := range c.untrusted {
		loosens = append(loosens, "set "+key)
	}
	return loosens
}

// All returns the user's settings with the project's on top, trusted or not.
func (c Config) All() Settings {
	if c.Floor != nil {
		return *c.Floor
	}
	return c.Settings
}

// InForce returns what a built-in rule does once an untrusted project has tightened it.
func (c Config) InForce(id effect.Rule) effect.Action {
	action := min(c.Action(id), c.All().Action(id))
	if held, ok := c.Team.Holds(id); ok {
		return min(action, held)
	}
	return action
}
