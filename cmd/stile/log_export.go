package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/tool/eval"
)

func logExportCommand() *cobra.Command {
	return withRecords(&cobra.Command{
		Use:   "export",
		Short: "Add the judged calls to your evaluation set",
		Long: `Appends each call that a judge saw, and how it ended, to the set that "stile judge eval"
scores. Your home, login, e-mail and IP addresses, secrets and project names are replaced.
That goes by patterns, so read the file before you share it.`,
		Example: "  stile log export",
	}, func(ctx context.Context, r records, _ []string) error {
		added, total, err := eval.Export(ctx, r.sys, r.Store)
		switch {
		case err != nil:
		case total == 0:
			say("No judged call has ended yet.")
		default:
			say("%s: %d added, %d in all", r.sys.Abbreviate(eval.SetFile(r.sys)), added, total)
		}
		return err
	})
}
