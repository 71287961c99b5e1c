package pi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/ui/slash"
)

// maxReason is under the length at which the guard refuses an answer.
const maxReason = 1900

// A row is one thing that the user decides: a path, the call itself, or its grants.
type row struct {
	path string

	Label    string   `json:"label"`
	Estimate bool     `json:"estimate"`
	Details  []string `json:"details"`
	When     string   `json:"when,omitempty"`
	Choices  []choice `json:"choices"`
}

type choice struct {
	Value  effect.PathAnswer `json:"value"`
	Label  string            `json:"label"`
	Denies bool              `json:"denies"`
}

func choices() []choice {
	return []choice{
		{effect.AllowPath, "Allow", false}, {effect.AlwaysAllowPath, "Always allow", false},
		{effect.DenyPath, "Deny", true}, {effect.AlwaysDenyPath, "Always deny", true},
	}
}

// grantChoices have a scope as their value.
var grantChoices = []choice{
	{effect.PathAnswer(effect.InSession), "Grant for this session", false}, {effect.PathAnswer(effect.InProject), "Grant for this project", false},
}

// review is the [effect.Approver]: pi's terminal gets the panel, and an RPC client a dialog for each row.
func (h hook) review(ctx context.Context, q effect.Question) (effect.Answer, error) {
	title, rows := display.Line("stile: allow this "+q.Call.Tool+" call?"), h.rows(q)
	if q.Call.Op == effect.OpPlan {
		title = "stile: approve this plan?"
	}
	if h.inTerminal() {
		said, err := h.extension.ask(ctx, "review", struct {
			Title string `json:"title"`
			Rows  []row  `json:"rows"`
		}{title, rows})
		return answerOf(rows, host.Texts(said.Get("picked")), said.Get("reason").Str), err
	}
	var picked []string
	for i, r := range rows {
		value, err := h.askRow(ctx, fmt.Sprintf("%s (%d of %d)", title, i+1, len(rows)), r)
		if value == "" {
			return effect.Answer{}, err
		}
		picked = append(picked, value)
	}
	return answerOf(rows, picked, ""), nil
}

func (h hook) askRow(ctx context.Context, title string, r row) (string, error) {
	if r.Estimate {
		r.Label += " [estimate]"
	}
	var options []slash.Option
	for _, c := range r.Choices {
		options = append(options, slash.Option{Value: string(c.Value), Label: c.Label})
	}
	return h.extension.pick(ctx, slices.Concat([]string{title, r.Label}, r.Details, []string{r.When}), options, "")
}

// answerOf denies unless each row has one of its own choices.
func answerOf(rows []row, picked []string, reason string) effect.Answer {
	if len(picked) != len(rows) {
		return effect.Answer{}
	}
	answer := effect.Answer{Approve: true, Reason: display.Clip(reason, maxReason)}
	var ofCall effect.PathAnswer
	for i, r := range rows {
		at := slices.IndexFunc(r.Choices, func(c choice) bool { return string(c.Value) == picked[i] })
		if at < 0 {
			return effect.Answer{}
		}
		c := r.Choices[at]
		answer.Approve = answer.Approve && !c.Denies
		if slices.Contains(grantChoices, c) {
			answer.Grant, c.Value = effect.Scope(c.Value), effect.AllowPath
		}
		if r.path != "" {
			answer.Paths = append(answer.Paths, effect.PathReply{Path: r.path, Answer: c.Value})
		} else if i == 0 {
			ofCall = c.Value
		}
	}
	// What is remembered is the outcome, which a denied path would turn round.
	answer.Always = ofCall == effect.AlwaysDenyPath || ofCall == effect.AlwaysAllowPath && answer.Approve
	return answer
}

func (h hook) rows(q effect.Question) (rows []row) {
	if q.Call.Op == effect.OpPlan { // whose answer cannot be remembered
		return []row{{Label: "The plan", Details: shown(q.Call.Plan), Choices: []choice{choices()[0], choices()[2]}}}
	}
	atPath := map[string][]*effect.Verdict{}
	var others []*effect.Verdict
	for i := range q.Verdicts {
		e := &q.Verdicts[i]
		if !e.Encloses && e.IsOutside() && slices.Contains(q.Paths, e.Location()) {
			atPath[e.Location()] = append(atPath[e.Location()], e)
		} else {
			others = append(others, e)
		}
	}
	if len(others) > 0 || len(atPath) == 0 {
		rows = append(rows, h.callRow(q, others))
	}
	for _, p := range q.Paths {
		if effects := atPath[p]; effects != nil {
			rows = append(rows, h.pathRow(p, effects))
		}
	}
	switch {
	case len(q.Grants) == 0:
	case h.inTerminal(): // in a row of their own, no key that means Deny elsewhere can land on them
		rows = append(rows, row{Label: "How long an approval holds", Choices: []choice{{effect.AllowPath, "Once", false}}})
		h.offer(&rows[len(rows)-1], q.Grants)
	default: // a row would be one more dialog
		h.offer(&rows[0], q.Grants)
	}
	return rows
}

// offer adds the grants of the whole question to a row.
func (h hook) offer(r *row, grants []effect.Grant) {
	for _, g := range grants {
		r.Details = append(r.Details, display.Line("A grant would let the agent "+g.Lets()+"."))
	}
	choices, lasts := grantChoices, "It holds until this session ends, or for every agent in this project until you revoke it."
	if s, err := h.Session(); err != nil || s.Workspace.Root() == "" {
		choices, lasts = grantChoices[:1], "It holds until this session ends."
	}
	r.Choices, r.Details = append(r.Choices, choices...), append(r.Details, lasts)
}

// callRow names each further effect too, since the reason gives only the first.
func (h hook) callRow(q effect.Question, effects []*effect.Verdict) row {
	details := []string{q.Reason}
	for _, e := range effects {
		also := fmt.Sprintf("It would also %s. [%s]", cmp.Or(e.Detail, e.Rule.Info().Would), e.Rule)
		if e.Rule != "" && !strings.Contains(q.Reason, "["+string(e.Rule)+"]") && !slices.Contains(details, also) {
			details = append(details, also)
		}
	}
	subject := cmp.Or(q.Call.Command, q.Call.Subject())
	if q.Call.Op == "" {
		subject = q.Call.Tool + " " + q.Call.Subject()
	}
	label, _, long := strings.Cut(h.System.Abbreviate(subject), "\n")
	if long {
		label, details = "The whole command", append(details, subject)
	}
	return row{Label: display.Line(label), Details: shown(details...), Choices: choices()}
}

// pathRow is an estimate only if no effect is sure of the path, and has a condition only if all share it.
func (h hook) pathRow(p string, effects []*effect.Verdict) row {
	r := row{path: p, Label: display.Line(h.System.Abbreviate(p)), Estimate: true, Choices: choices()}
	when := effects[0].When
	for _, e := range effects {
		detail := display.Line(string(e.Kind) + ": " + cmp.Or(e.Source, "the "+h.Call.Tool+" tool"))
		if !slices.Contains(r.Details, detail) {
			r.Details = append(r.Details, detail)
		}
		r.Estimate = r.Estimate && e.Estimate
		if e.When != when {
			when = ""
		}
	}
	if when != "" {
		r.When = display.Line("if " + when)
	}
	return r
}
