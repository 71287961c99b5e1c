package main

import (
	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/tool/status"
	"github.com/stile/stile/internal/ui/actions"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is enforced here, and a session's counts",
		Long: `Shows what holds for an agent in this folder: whether it is guarded, the mode, your
rules, the sandbox and the judge. It also counts the calls of the latest session here.`,
		Example: "  stile status\n  stile status --session 5f1c9a3e-0d7b-4c55-9d2e-7a1b8c6e4f20 --json",
	}
	asJSON := jsonFlag(cmd)
	id := cmd.Flags().String("session", "", "the session with this `ID`, as \"stile log --json\" shows it")
	return inPlace(cmd, func(p place, _ []string) error {
		ctx := cmd.Context()
		return openRecords(ctx, p.sys, func(r records) (err error) {
			if cmd.Flags().Changed("session") {
				_, err = session.Find(p.sys, *id)
			} else {
				*id, err = status.LatestSession(ctx, p.sys, r.Store, p.dir)
			}
			if err != nil {
				return err
			}
			report, err := status.Of(ctx, p.sys, hosts.All(), r.Store, p.dir, *id)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(report)
			}
			return show(actions.Status(p.sys, report), nil)
		})
	})
}
