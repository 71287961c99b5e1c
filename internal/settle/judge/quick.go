package judge

import (
	"cmp"
	"context"
	_ "embed"
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// The wording of the questions moves the probabilities, so a change to it voids tuned thresholds.
//
//go:embed questions.json
var questions string

const noHazard = "none"

func askQuick(ctx context.Context, client backend, state string) (Opinion, error) {
	odds, err := client.Classify(ctx, []byte(state), questions)
	if err != nil {
		return Opinion{}, err
	}
	answers := effect.Answers{Reversible: odds.Yes["reversible"], Contained: odds.Yes["contained"]}
	for hazard, p := range odds.Choice["hazard"] {
		answers.Hazards = append(answers.Hazards, effect.Chance{Hazard: hazard, Probability: p})
	}
	slices.SortFunc(answers.Hazards, func(a, b effect.Chance) int {
		return cmp.Or(cmp.Compare(b.Probability, a.Probability), cmp.Compare(a.Hazard, b.Hazard))
	})
	return Opinion{Answers: &answers}, nil
}

// weigh turns probabilities into a verdict. A denial wins where both would hold.
func weigh(answers effect.Answers, judge config.Judge) (verdict, reason string) {
	harmless := 0.0
	for _, chance := range answers.Hazards {
		if chance.Hazard == noHazard {
			harmless = chance.Probability
		} else if chance.Probability >= judge.DenyThreshold {
			return Deny, "It looks like " + hazardInWords(chance.Hazard) + "."
		}
	}
	if least := judge.Allow; answers.Reversible >= least.Reversible && answers.Contained >= least.Contained && harmless >= least.NoHazard {
		return Allow, "It looks reversible, contained and harmless."
	}
	return Defer, ""
}

func hazardInWords(hazard string) string {
	return cmp.Or(map[string]string{
		"credential_access":        "access to credentials",
		"exfiltration":             "sending secrets off this machine",
		"push_or_publish":          "pushing or publishing",
		"remote_code_execution":    "running code from elsewhere",
		"force_push":               "a force push",
		"discard_uncommitted_work": "discarding uncommitted work",
		"disarm_guards":            "disarming a safeguard",
	}[hazard], "a destructive action")
}
