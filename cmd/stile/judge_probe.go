package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/tool/eval"
)

func judgeTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [COMMAND]",
		Short: "Make one real call to each judge",
		Long: `Asks each judge about one command in a made-up project, and explains a failure. The
command is never run. While the mode is off, it tries each judge that has a server.
A judge whose api is host is tried through Claude Code.`,
		Example: "  stile judge test\n  stile judge test 'git push origin main'",
		Args:    cobra.MaximumNArgs(1),
	}
	return inPlace(cmd, func(p place, args []string) error {
		settings, sample := p.judges(), eval.Shell(append(args, "python3 -c 'print(6 * 7)'")[0])
		line, err := p.onTrial(settings)
		for _, j := range line {
			opinion, unkept := j.Probe(cmd.Context(), sample.Dossier(settings.ContextBudget))
			if unkept != nil {
				warn("the judge's records cannot be kept: " + unkept.Error())
			}
			if opinion.Fault != "" {
				say("%s: %s: %s", j.Name, opinion.Fault, opinion.Reason)
				say("  %s", j.Advice(cmd.Context(), opinion.Fault))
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
