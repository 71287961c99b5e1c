package actions

import (
	"fmt"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// A ListedRule is a line of `stile rules`.
type ListedRule struct {
	ID     effect.Rule   `json:"id"`
	Action effect.Action `json:"action"`
	Covers string        `json:"covers"`
	// Note says where a rule comes from, or how its action differs from the default.
	Note string `json:"note,omitempty"`
}

// Rules lists the user's own rules, then the built-in ones.
func Rules(cfg config.Config) []ListedRule { return append(ownRules(cfg), builtInRules(cfg)...) }

func ownRules(cfg config.Config) []ListedRule {
	const untrusted = "untrusted, so it can only tighten"
	var listed []ListedRule
	all := cfg.All()
	for i, rule := range all.Rules {
		key, pattern := rule.Matcher()
		note := rule.Where
		if i >= len(cfg.Rules) {
			note += ", " + untrusted
		}
		listed = append(listed, ListedRule{effect.UserRule, rule.Action, fmt.Sprintf("%s %q", key, pattern), note})
	}
	for i, rule := range all.Paths {
		id := [...]effect.Rule{
			config.PathDeny: effect.UserPathDeny, config.PathSecret: effect.SecretPath,
			config.PathProtected: effect.ProtectedWrite, config.PathAllow: effect.UserPathAllow,
		}[rule.Kind]
		line := ListedRule{ID: id, Covers: "path " + rule.Path}
		if rule.Kind == config.PathAllow {
			line.Action = effect.Allow
		}
		if i >= len(cfg.Paths) {
			line.Note = untrusted
		}
		listed = append(listed, line)
	}
	return listed
}

func builtInRules(cfg config.Config) []ListedRule {
	var listed []ListedRule
	for _, info := range effect.Rules() {
		line := ListedRule{ID: info.ID, Action: cfg.InForce(info.ID), Covers: info.Would}
		if line.Action != info.Action {
			line.Note = "default: " + info.Action.String()
		}
		listed = append(listed, line)
	}
	return listed
}
