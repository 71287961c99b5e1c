package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/settle/judge"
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
	Lending    *hosts.Lending  `json:"lent,omitempty"`
}

func judgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "judge",
		Short: "Show, choose and test the models that settle calls under review",
		Long: `Shows the judges in force here, and how they have fared in the last day. A judge is a
model that may allow or block a call that the rules could neither clear nor condemn.`,
		Example: "  stile judge\n  stile judge set\n  stile judge test",
		Args:    cobra.NoArgs,
	}
	cmd.AddCommand(judgeSetCommand(), judgeTestCommand(), judgeEvalCommand())
	asJSON := jsonFlag(cmd)
	return inPlace(cmd, func(p place, _ []string) error {
		settings, reports := p.judges(), []judgeReport{}
		for _, j := range judge.InLine(p.sys, settings) {
			reports = append(reports, judgeReport{
				j.Name, j.Model, j.API, j.BaseURL, j.Timeout.String(), j.Verdicts, onError(j.Judge), j.Unresolved(), j.Health(""),
				hosts.LendingTo(p.sys, j.Judge),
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
	cfg := config.Load(p.sys, p.workspace())
	for _, warning := range append(cfg.Warnings, cfg.Broken, cfg.JudgesInForce().Overruled()) {
		if warning != "" {
			warn(warning)
		}
	}
	return cfg.JudgesInForce()
}

// onTrial returns the judges to try. Of the agents, only Claude Code lends a model outside a call.
func (p place) onTrial(settings config.Judges) ([]judge.Judge, error) {
	line, err := judge.OnTrial(p.sys, settings)
	var lender claude.Host
	for i, j := range line {
		line[i] = j.Borrowing(lender.Name(), lender.Models(p.sys, p.dir))
		if l := hosts.LendingTo(p.sys, j.Judge); l != nil && (!l.Complete() || !slices.Equal(l.By, []string{lender.Title()})) {
			warn(fmt.Sprintf("the %s judge's model is %s; this command can try only %s's", j.Name, l, lender.Title()))
		}
	}
	return line, err
}

func onError(j config.Judge) string {
	if j.DenyOnError {
		return judge.Deny
	}
	return judge.Defer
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
