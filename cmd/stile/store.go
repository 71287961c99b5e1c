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

func (r records) fold(ctx context.Context) error { return audit.Fold(ctx, r.sys, r.Store) }

// withRecords makes cmd run with the store open and the journal folded into it.
func withRecords(cmd *cobra.Command, run func(ctx context.Context, r records, args []string) error) *cobra.Command {
	return withStore(cmd, func(ctx context.Context, r records, args []string) error {
		r.warnOf(r.fold(ctx))
		return run(ctx, r, args)
	})
}

// withQueue is the same for a command that answers questions, which a large journal must not hold up.
func withQueue(cmd *cobra.Command, run func(ctx context.Context, r records, args []string) error) *cobra.Command {
	return withStore(cmd, func(ctx context.Context, r records, args []string) error {
		r.warnOf(audit.CatchUp(ctx, r.fold))
		return run(ctx, r, args)
	})
}

func withStore(cmd *cobra.Command, run func(ctx context.Context, r records, args []string) error) *cobra.Command {
	return onMachine(cmd, func(sys paths.System, args []string) error {
		return openStore(cmd.Context(), sys, func(r records) error { return run(cmd.Context(), r, args) })
	})
}

// openRecords opens the store with the journal folded into it.
func openRecords(ctx context.Context, sys paths.System, use func(records) error) error {
	return openStore(ctx, sys, func(r records) error {
		r.warnOf(r.fold(ctx))
		return use(r)
	})
}

func openStore(ctx context.Context, sys paths.System, use func(records) error) error {
	st, err := sqlite.Open(ctx, sys)
	if err != nil {
		return err
	}
	return sqlite.Explain(sys, cmp.Or(use(records{st, sys}), st.Close()))
}

func (r records) warnOf(unfolded error) {
	if unfolded != nil {
		warn("the audit is not up to date: " + sqlite.Explain(r.sys, unfolded).Error())
	}
}
