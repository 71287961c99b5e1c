package model

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
)

// Odds are a System One model's answers, by the id of each question.
type Odds struct {
	// Yes holds how likely each yes-or-no question is true.
	Yes map[string]float64
	// Choice holds how likely each option of each multiple choice is.
	Choice map[string]map[string]float64
}

type systemOneRequest struct {
	Model     string          `json:"model,omitempty"`
	State     json.RawMessage `json:"state"`
	Questions json.RawMessage `json:"questions"`
}

// Classify asks a System One model the questions about a state, both in JSON.
// It fails unless every question has an answer that is a probability.
func (c Client) Classify(ctx context.Context, state []byte, questions string) (Odds, error) {
	reply, err := post(ctx, c, "/systemone", systemOneRequest{c.Judge.Model, state, json.RawMessage(questions)})
	if err != nil {
		return Odds{}, err
	}
	return readOdds(reply.Get("answers"), questions)
}

func readOdds(answers gjson.Result, questions string) (Odds, error) {
	odds := Odds{map[string]float64{}, map[string]map[string]float64{}}
	for id, question := range gjson.Parse(questions).ForEach {
		answer, valid := answers.Get(id.Str), false
		switch kind := question.Get("type").Str; {
		case answer.Get("type").Str != kind:
		case kind == "noul":
			odds.Yes[id.Str], valid = probability(answer.Get("noul"))
		default:
			odds.Choice[id.Str], valid = distribution(answer.Get("probabilities").Map(), question.Get("criteria"))
		}
		if !valid {
			return Odds{}, fmt.Errorf("the answer to the question %q is missing or is no probability", id.Str)
		}
	}
	return odds, nil
}

func probability(value gjson.Result) (float64, bool) {
	return value.Num, value.Type == gjson.Number && 0 <= value.Num && value.Num <= 1
}

// distribution takes an option that is left out as 0, if the others leave no room for it.
func distribution(given map[string]gjson.Result, options gjson.Result) (map[string]float64, bool) {
	const rounding = 0.05 // of up to ten numbers with two decimals
	chances, sum := map[string]float64{}, 0.0
	for option := range options.ForEach {
		value, present := given[option.Str]
		p, valid := probability(value)
		if present && !valid {
			return nil, false
		}
		chances[option.Str], sum = p, sum+p
	}
	return chances, 1-rounding <= sum && sum <= 1+rounding
}
