package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/audit"
	"github.com/stile/stile/internal/display"
	"github.com/stile/stile/internal/paths"
)

func logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "Show the latest decisions",
		Long:    "Shows the end of the journal, oldest first. With --json, each decision is one line of JSON.",
		Example: "  stile log\n  stile log -n 0 --json | jq 'select(.action == \"deny\")'",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	limit := cmd.Flags().IntP("limit", "n", 20, "show the last `N` decisions, or all for 0")
	cmd.RunE = func(*cobra.Command, []string) error {
		if *limit < 0 {
			return usageError{errors.New("--limit cannot be negative")}
		}
		sys, err := paths.Host()
		if err != nil {
			return err
		}
		entries, unread, err := audit.Last(sys, *limit)
		if err != nil {
			return err
		}
		if unread > 0 {
			warn(fmt.Sprintf("%s: skipped lines that are damaged or from a newer stile: %d", audit.Path(sys), unread))
		}
		return printEntries(entries, *asJSON)
	}
	return cmd
}

func printEntries(entries []audit.Entry, asJSON bool) error {
	if asJSON {
		for _, entry := range entries {
			if err := printJSON(entry); err != nil {
				return err
			}
		}
		return nil
	}
	if len(entries) == 0 {
		say("No decisions yet.")
	}
	var rows [][]string
	for _, e := range entries {
		rows = append(rows, []string{e.Time.Local().Format(time.DateTime), e.Action.String(), string(e.Rule), e.Tool, display.Clip(e.Subject, 200)})
	}
	printTable(rows, 1)
	return nil
}
