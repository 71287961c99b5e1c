package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/tool/suggest"
	"github.com/stile/stile/internal/ui/actions"
)

func suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Offer grants and rules for what you keep approving",
		Long: `Reads the audit for what you keep approving, in stile's inbox or in the agent's own
dialog, and offers grants and narrow rules, each with the past calls that it covers.
It changes nothing: copy what you want.`,
		Example: "  stile suggest\n  stile suggest --since 7d --min 2",
	}
	asJSON, since := jsonFlag(cmd), time.Now().AddDate(0, 0, -30)
	timeFlag(cmd, "since", &since, "read the audit from this `TIME` on (default 30d)")
	least := cmd.Flags().Int("min", 3, "offer what would have saved `N` approvals")
	return withRecords(cmd, func(ctx context.Context, r records, _ []string) error {
		if *least < 1 {
			return usageError{errors.New("--min must be 1 or more")}
		}
		suggestions, err := suggest.Find(ctx, r.sys, r.Store, since, *least)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(suggestions)
		case len(suggestions) == 0:
			say("Nothing to suggest: no grant or safe rule would have saved %s.", actions.Counted(*least, "approval"))
		}
		for i, s := range suggestions {
			if i > 0 {
				say("")
			}
			r.printSuggestion(s)
		}
		return nil
	})
}

// printSuggestion prints valid TOML, so that it can be pasted whole.
func (r records) printSuggestion(s suggest.Suggestion) {
	switch saved := actions.Counted(s.Approvals, "approval"); {
	case !s.Grant.IsZero():
		say("# To save %s, run this in %s:", saved, r.sys.Abbreviate(s.Project))
		say("#   stile allow %s", launch.Quote(strings.Split(s.Grant.String(), " ")))
		say("# Every agent there may then %s.", s.Grant.Lets())
	case s.NeedsTrust:
		say("# To save %s, add this to %s, then run `stile trust`:", saved, r.sys.Abbreviate(s.File))
	default:
		say("# To save %s, add this to %s:", saved, r.sys.Abbreviate(s.File))
	}
	sayLines("", s.TOML)
	say("# It would have let these run:")
	type change struct{ outcome, subject string }
	var rows [][]string
	row, times := map[change]int{}, map[change]int{}
	for i := range s.Changes {
		c := change{outcomeOf(&s.Changes[i]), display.Clip(s.Changes[i].Metadata.Subject, 100)}
		times[c]++
		if times[c] == 1 {
			row[c], rows = len(rows), append(rows, []string{"#", "", c.outcome, c.subject})
		}
		rows[row[c]][1] = fmt.Sprint(times[c], "×")
	}
	printTable(rows, -1)
}

// outcomeOf says how a question was settled.
func outcomeOf(e *store.Entry) string {
	switch {
	case e.Confirmed:
		return "approved"
	case e.DecidedBy == effect.ByPerson:
		return "asked, and not run"
	case e.DecidedBy == effect.BySandbox:
		return "confined"
	case e.Permission == store.PermissionDeny:
		return "denied by " + string(e.DecidedBy)
	}
	return "allowed by " + string(e.DecidedBy)
}
