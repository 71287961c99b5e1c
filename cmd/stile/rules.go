package main

import (
	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/tool/doctor"
	"github.com/stile/stile/internal/ui/actions"
)

func rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules",
		Short:   "List the rules in force, with their ids",
		Long:    "Lists your own rules, then the built-in ones with the ids that [override] takes.",
		Example: "  stile rules | grep git.push",
	}
	cmd.AddCommand(rulesTestCommand())
	asJSON := jsonFlag(cmd)
	return inPlace(cmd, func(p place, _ []string) error {
		rules := actions.Rules(p.config())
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

func rulesTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Check your rules and program files against their examples",
		Long: `Checks that each [[rule]] matches all of its examples, and that each example in your
program files is decided as it says. None is ever run. It exits 1 if one fails, or if
any part of the configuration was skipped.`,
		Example: "  stile rules test",
	}
	asJSON := jsonFlag(cmd)
	return inPlace(cmd, func(p place, _ []string) error {
		findings := doctor.TestRules(cmd.Context(), p.sys, p.dir)
		if len(findings) == 0 && !*asJSON {
			say("No rule or program file has examples.")
		}
		return printFindings(findings, *asJSON)
	})
}
