package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
)

// records are the user's store, and the machine that it is on.
type records struct {
	*store.Store
	sys paths.System
}

// withRecords makes cmd run with the store open and the journal folded into it.
func withRecords(cmd *cobra.Command, run func(ctx context.Context, r records, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sys, err := paths.Current()
		if err != nil {
			return err
		}
		return openRecords(cmd.Context(), sys, func(ctx context.Context, r records) error { return run(ctx, r, args) })
	}
	return cmd
}

func openRecords(ctx context.Context, sys paths.System, use func(context.Context, records) error) error {
	st, err := sqlite.Open(ctx, sys)
	if err != nil {
		return err
	}
	if err := audit.Fold(ctx, sys, st); err != nil {
		warn("the audit is not up to date: " + sqlite.Explain(sys, err).Error())
	}
	return sqlite.Explain(sys, cmp.Or(use(ctx, records{st, sys}), st.Close()))
}
