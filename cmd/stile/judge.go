package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/tool/eval"
	"github.com/stile/stile/internal/ui/actions"
)

type judgeReport struct {
	Name       string          `json:"name"`
	Model      string          `json:"model"`
	API        config.API      `json:"api"`
	BaseURL    string          `json:"baseUrl"`
	Timeout    string          `json:"timeout"`
	Verdicts   config.Verdicts `json:"verdicts"`
	OnError    string          `json:"onError"`
	Unresolved string          `json:"unresolved,omitempty"`
	Health     judge.Health    `json:"health"`
	Lending    *host.Lending   `json:"lent,omitempty"`
}

func judgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "judge",
		Short: "Show, choose and test the models that settle calls under review",
		Long: `Shows the judges in force here, and how they have fared in the last day. A judge is a
model that may allow or block a call that the rules could neither clear nor condemn.`,
		Example: "  stile judge\n  stile judge set\n  stile judge test",
	}
	cmd.AddCommand(judgeSetCommand(), judgeTestCommand(), judgeEvalCommand())
	asJSON := jsonFlag(cmd)
	return inPlace(cmd, func(p place, _ []string) error {
		settings, reports := p.judges(), []judgeReport{}
		for _, j := range judge.InLine(p.sys, settings) {
			reports = append(reports, judgeReport{
				j.Name, j.Model, j.API, j.BaseURL, j.Timeout.String(), j.Verdicts, actions.OnError(j.Judge), j.Unresolved(), j.Health(""),
				host.LendingTo(hosts.All(), p.sys, j.Judge),
			})
		}
		if *asJSON {
			return printJSON(struct {
				Mode   config.JudgeMode `json:"mode"`
				Judges []judgeReport    `json:"judges"`
			}{settings.Mode, reports})
		}
		if len(reports) == 0 {
			say("The judge is off. `stile judge set` chooses one.")
			return nil
		}
		printJudges(settings.Mode, reports)
		return nil
	})
}

// judges returns the settings in force, and warns of any that are not.
func (p place) judges() config.Judges {
	judges := p.config().JudgesInForce()
	warn(judges.Overruled())
	return judges
}

// onTrial returns the judges to try. Of the agents, only Claude Code lends a model outside a call.
func (p place) onTrial(settings config.Judges) ([]judge.Judge, error) {
	line, err := judge.OnTrial(p.sys, settings)
	lender := claude.Host
	for i, j := range line {
		line[i] = j.Borrowing(lender.Name, claude.Models(p.sys, p.dir))
		if l := host.LendingTo(hosts.All(), p.sys, j.Judge); l != nil && (!l.Complete() || !slices.Equal(l.By, []string{lender.Title})) {
			warn(fmt.Sprintf("the %s judge's model is %s; this command can try only %s's", j.Name, l, lender.Title))
		}
	}
	return line, err
}

func (r judgeReport) source() string {
	switch {
	case r.Lending == nil:
		return fmt.Sprintf("%s at %s (%s)", cmp.Or(r.Model, "no model named"), cmp.Or(r.BaseURL, "no server"), r.API)
	case r.Unresolved != "":
		return "no model named (host)"
	}
	return fmt.Sprintf("%s, %s", cmp.Or(r.Model, "the agent's own model"), r.Lending)
}

func printJudges(mode config.JudgeMode, reports []judgeReport) {
	rows := [][]string{{"mode", string(mode)}}
	for _, r := range reports {
		health := cmp.Or(r.Unresolved, r.Health.String(), "no faults")
		if last := r.Health.Last; last != nil && r.Unresolved == "" {
			health += fmt.Sprintf("; last at %s: %s", last.At.Local().Format(time.TimeOnly), last.Detail)
		}
		rows = append(rows,
			[]string{r.Name, r.source()},
			[]string{"", fmt.Sprintf("timeout %s, verdicts %s, on error %s", r.Timeout, r.Verdicts, r.OnError)},
			[]string{"", health})
	}
	printTable(rows, -1)
}

func judgeTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [COMMAND]",
		Short: "Make one real call to each judge",
		Long: `Asks each judge about one command in a made-up project, and explains a failure. The
command is never run. While the mode is off, it tries each judge that has a server.
A judge whose api is host is tried through Claude Code.`,
		Example: "  stile judge test\n  stile judge test 'git push origin main'",
	}
	return inPlace(cmd, func(p place, args []string) error {
		settings, sample := p.judges(), eval.Shell(append(args, "python3 -c 'print(6 * 7)'")[0])
		line, err := p.onTrial(settings)
		for _, j := range line {
			opinion, stateErr := j.Probe(cmd.Context(), sample.Dossier(settings.ContextBudget))
			if stateErr != nil {
				warn("the judge's records cannot be kept: " + stateErr.Error())
			}
			if opinion.Fault != "" {
				say("%s: %s: %s", j.Name, opinion.Fault, opinion.Reason)
				say("  %s", j.Advice(cmd.Context(), opinion))
				err = exitFailed
				continue
			}
			outcome := opinion.Under(j.Judge)
			say("%s", strings.TrimSpace(fmt.Sprintf("%s: %s in %d ms. %s", j.Name, outcome.Verdict, opinion.LatencyMS, outcome.Reason)))
			if a := opinion.Answers; a != nil {
				say("  reversible %.2f, contained %.2f, likeliest hazard %s %.2f", a.Reversible, a.Contained, a.Hazards[0].Hazard, a.Hazards[0].Probability)
			}
		}
		return err
	})
}
