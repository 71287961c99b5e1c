package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/settle/judge"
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

func statuslineCommand() *cobra.Command {
	return inPlace(&cobra.Command{
		Use:   "statusline",
		Short: "Print one line of state for an agent's footer",
		Long: `Prints the mode, the sandbox, the judges and their health. If standard input holds JSON
with a session_id and a cwd, as Claude Code sends it, the line is about that session.`,
		Example: "  stile statusline",
	}, func(p place, _ []string) error {
		var host struct {
			Session string `json:"session_id"`
			Dir     string `json:"cwd"`
		}
		if !isTerminal(os.Stdin) {
			_ = json.NewDecoder(os.Stdin).Decode(&host) // without it, the line is about this folder
		}
		s, openErr := session.Peek(p.sys, host.Session, p.sys.Abs(p.dir, host.Dir))
		mode, modeErr := s.Mode()
		if err := cmp.Or(openErr, modeErr); err != nil {
			return err
		}
		say("%s", actions.StatusLine(context.Background(), p.sys, s.Config(), actions.ModeTags(mode), func(j judge.Judge) string { return j.Status(host.Session) }))
		return nil
	})
}
