package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/tool/doctor"
)

// A listedRule is a line of `stile rules`.
type listedRule struct {
	ID     effect.Rule   `json:"id"`
	Action effect.Action `json:"action"`
	Covers string        `json:"covers"`
	// Note says where a rule comes from, or how its action differs from the default.
	Note string `json:"note,omitempty"`
}

func rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules",
		Short:   "List the rules in force, with their ids",
		Long:    "Lists your own rules, then the built-in ones with the ids that [override] takes.",
		Example: "  stile rules | grep git.push",
		Args:    cobra.NoArgs,
	}
	cmd.AddCommand(rulesTestCommand())
	asJSON := jsonFlag(cmd)
	return inPlace(cmd, func(p place, _ []string) error {
		cfg := config.Load(p.sys, p.workspace())
		if cfg.Broken != "" {
			warn(cfg.Broken)
		}
		for _, warning := range cfg.Warnings {
			warn(warning)
		}
		rules := append(ownRules(cfg), builtInRules(cfg)...)
		if *asJSON {
			return printJSON(rules)
		}
		var rows [][]string
		for _, rule := range rules {
			if rule.Note != "" {
				rule.Covers += " (" + rule.Note + ")"
			}
			rows = append(rows, []string{rule.Action.String(), string(rule.ID), rule.Covers})
		}
		printTable(rows, 0)
		return nil
	})
}

func ownRules(cfg config.Config) []listedRule {
	const untrusted = "untrusted, so it can only tighten"
	var listed []listedRule
	all := cfg.All()
	for i, rule := range all.Rules {
		key, pattern := rule.Matcher()
		note := rule.Where
		if i >= len(cfg.Rules) {
			note += ", " + untrusted
		}
		listed = append(listed, listedRule{effect.UserRule, rule.Action, fmt.Sprintf("%s %q", key, pattern), note})
	}
	for i, rule := range all.Paths {
		id := [...]effect.Rule{
			config.PathDeny: effect.UserPathDeny, config.PathSecret: effect.SecretPath,
			config.PathProtected: effect.ProtectedWrite, config.PathAllow: effect.UserPathAllow,
		}[rule.Kind]
		line := listedRule{ID: id, Covers: "path " + rule.Path}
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

func builtInRules(cfg config.Config) []listedRule {
	var listed []listedRule
	for _, info := range effect.Rules() {
		line := listedRule{ID: info.ID, Action: cfg.InForce(info.ID), Covers: info.Would}
		if line.Action != info.Action {
			line.Note = "default: " + info.Action.String()
		}
		listed = append(listed, line)
	}
	return listed
}

func rulesTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Check your rules against their examples",
		Long: `Checks that each [[rule]] matches all of its examples, which are never run. It exits 1
if one does not, or if any part of the configuration was skipped.`,
		Example: "  stile rules test",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	return inPlace(cmd, func(p place, _ []string) error {
		findings := doctor.TestRules(p.sys, p.dir)
		if len(findings) == 0 && !*asJSON {
			say("No rule has examples.")
		}
		return printFindings(findings, *asJSON)
	})
}
