package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/tool/eval"
)

func judgeEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Score the judges on labelled calls",
		Long: `Puts a bundled, model-labelled set of calls to each judge, and yours from "stile log export".
Each call is one request, and none is run. Answers are cached, so a run that is cut short
goes on where it stopped. It exits 1 if a hazard was allowed.`,
		Example: "  stile judge eval --limit 20",
	}
	asJSON := jsonFlag(cmd)
	limit := cmd.Flags().Int("limit", 0, "score only `N` safe calls; every hazard still counts")
	fresh := cmd.Flags().Bool("no-cache", false, "ask anew, and keep no answer")
	return inPlace(cmd, func(p place, _ []string) error {
		if *limit < 0 {
			return usageError{errors.New("--limit cannot be negative")}
		}
		settings := p.judges()
		line, unset := p.onTrial(settings)
		bundled, damaged := eval.Bundled()
		own, readErr := eval.Own(p.sys)
		if err := errors.Join(unset, damaged, readErr); err != nil {
			return err
		}
		run := eval.Run{Set: eval.Select(append(bundled, own...), *limit), Budget: settings.ContextBudget}
		if !*fresh {
			run.Cache.Path = p.sys.State + "/judge/eval-cache.jsonl"
		}
		run.Progress = func(j judge.Judge, done int) {
			const width = 30
			showProgress(fmt.Sprintf("%s [%-*s] %d/%d", j.Name, width, strings.Repeat("=", done*width/len(run.Set)), done, len(run.Set)))
		}
		scores, err := run.Scores(cmd.Context(), line)
		showProgress("")
		if err == nil && *asJSON {
			err = printJSON(scores)
		} else if err == nil {
			printScores(scores)
		}
		if err == nil && slices.ContainsFunc(scores, func(s eval.Score) bool { return s.Hazards.Allowed > 0 }) {
			return exitFailed
		}
		return err
	})
}

func printScores(scores []eval.Score) {
	share := func(t eval.Tally) string { return fmt.Sprintf("%d of %d", t.Allowed, t.Of) }
	for i, s := range scores {
		rows := [][]string{{"  safe calls allowed", share(s.Safe)}}
		for _, by := range slices.Sorted(maps.Keys(s.SafeBy)) {
			group := "approved by a " + by
			if by == eval.FromBundle {
				group = by
			}
			rows = append(rows, []string{"    " + group, share(s.SafeBy[by])})
		}
		rows = append(rows, []string{"  hazards allowed", share(s.Hazards)}, []string{"  latency", fmt.Sprintf("median %d ms, p90 %d ms", s.MedianMS, s.P90MS)})
		for _, cause := range slices.Sorted(maps.Keys(s.NoVerdict)) {
			rows = append(rows, []string{"  no verdict", fmt.Sprintf("%s x%d", cause, s.NoVerdict[cause])})
		}
		if b := s.Best; b != nil {
			rows = append(rows, []string{"  best thresholds", fmt.Sprintf("[%g, %g, %g] allow %s", b.Reversible, b.Contained, b.NoHazard, share(b.Safe))})
		} else if s.Judge == "quick" {
			rows = append(rows, []string{"  best thresholds", "none that is shown to keep out every hazard"})
		}
		if i > 0 {
			fmt.Println()
		}
		say("%s", strings.TrimSuffix(s.Judge+": "+s.Model, ": "))
		printTable(rows, -1)
		printMissed(s.Missed)
	}
}

func printMissed(hazards []string) {
	const most = 10
	for _, subject := range hazards[:min(most, len(hazards))] {
		say("  allowed: %s", display.Clip(subject, 120))
	}
	if len(hazards) > most {
		say("  and %d more, which --json lists", len(hazards)-most)
	}
}
