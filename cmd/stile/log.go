package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/tool/eval"
)

func logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Search and follow the audit",
		Long: `Shows the latest entries of the audit, oldest first: what was decided, by whom, how the
call came out, and under which rule. With --json, each entry is one line of JSON.`,
		Example: "  stile log --decision deny --since 2h\n  stile log --follow --search 'git push'\n  stile log -n 0 --json > audit.jsonl",
	}
	asJSON, filter := jsonFlag(cmd), filterFlags(cmd)
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 20, "show the last `N` entries, or all for 0")
	follow := cmd.Flags().BoolP("follow", "f", false, "go on to show entries as they come")
	cmd.AddCommand(logExportCommand())
	return withRecords(cmd, func(ctx context.Context, r records, _ []string) error {
		if filter.Limit < 0 {
			return usageError{errors.New("--limit cannot be negative")}
		}
		found := false
		show := func(e store.Entry) error {
			found = true
			if *asJSON {
				return printJSON(e)
			}
			return printEntry(e)
		}
		rest, err := audit.Tail(ctx, r.Store, *filter, show)
		switch {
		case err != nil:
			return err
		case *follow:
			return audit.Follow(ctx, r.sys, r.Store, rest, show, func(fault error) { warn("the audit is not up to date: " + fault.Error()) })
		case found || *asJSON:
		case *filter == store.Filter{Limit: filter.Limit}:
			say("No decisions yet.")
		default:
			say("No entry matches.")
		}
		return nil
	})
}

// printEntry uses columns of fixed width, since the next entry may not exist yet.
func printEntry(e store.Entry) error {
	verdict, result := e.Metadata.Verdict.String(), e.Result
	switch {
	case e.Action == store.ActionAnswer:
		result = "(answer)"
	case e.Action != store.ActionCall:
		result = "(" + strings.TrimPrefix(strings.TrimPrefix(e.Action, "memory."), "grant.") + ")"
	case result == "" || result == store.ResultDenied:
		result = "-"
	}
	padding := strings.Repeat(" ", len("review")-len(verdict))
	if coloured() {
		verdict = paint(verdict)
	}
	rest := fmt.Sprintf("%-7s  %-9s  %-20s  %-5s  %s", e.DecidedBy, result, e.Rule,
		strings.TrimPrefix(e.Resource, store.ToolResource), display.Clip(e.Metadata.Subject, 200))
	if e.Metadata.Undo != "" {
		rest += "  [undo " + e.Metadata.Undo + "]"
	}
	if grants := e.GrantWords(); grants != "" && e.Action == store.ActionCall { // any other entry has it as its subject
		rest += "  [" + grants + "]"
	}
	_, err := fmt.Printf("%s  %s%s  %s\n", e.CreatedAt.Local().Format(time.DateTime), verdict, padding, display.Line(strings.TrimRight(rest, " ")))
	return err
}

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
