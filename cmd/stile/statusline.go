package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/ui/actions"
)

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
