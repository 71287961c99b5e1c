package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/tool/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that stile is really in force here",
		Long: `Checks that each agent's hook is present, enabled and answering, that the
configuration is valid and that the sandbox works. It says which files are in force,
and exits 1 if a check fails.`,
		Example: "  stile doctor --cwd ~/src/app",
	}
	asJSON := jsonFlag(cmd)
	return inPlace(cmd, func(p place, _ []string) error {
		return printFindings(doctor.Examine(cmd.Context(), p.sys, p.dir), *asJSON)
	})
}

func printFindings(findings []doctor.Finding, asJSON bool) error {
	if asJSON {
		if err := printJSON(findings); err != nil {
			return err
		}
	} else {
		var rows [][]string
		for _, f := range findings {
			rows = append(rows, []string{string(f.Status), f.Subject, f.Detail})
		}
		printTable(rows, 0)
	}
	if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Fail }) {
		return exitFailed
	}
	return nil
}
