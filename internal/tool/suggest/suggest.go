// Package suggest finds grants and narrow rules for what the user keeps approving.
//
// It judges the audit's past questions again, as text, with and without each
// rule that might clear them. It runs nothing and changes no configuration.
package suggest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
)

// Suggestion is one grant or one rule, and the past calls that it would have let run.
type Suggestion struct {
	// Grant, if set, is for the workspace at Project. There is then no File and no TOML.
	Grant   effect.Grant `json:"grant,omitzero"`
	Project string       `json:"project,omitempty"`
	File    string       `json:"file"`
	// NeedsTrust says that File is a project's, which loosens nothing until it is trusted.
	NeedsTrust bool   `json:"needsTrust"`
	TOML       string `json:"toml"`
	// Approvals is how many of the changed calls a person approved.
	Approvals int           `json:"approvals"`
	Changes   []store.Entry `json:"changes"`
}

// A trial is a candidate with the questions that it clears.
type trial struct {
	candidate
	clears []*pastCall
}

// Find returns the grants, and then the rules, that would each have saved at least so many
// approvals since a time, most useful first. None lets a call run that a person denied.
func Find(ctx context.Context, sys paths.System, st *store.Store, since time.Time, least int) ([]Suggestion, error) {
	calls, err := pastCalls(ctx, sys, st, since)
	if err != nil {
		return nil, err
	}
	suggestions, cleared, err := recurringGrants(ctx, st, calls, least)
	if err != nil {
		return nil, err
	}
	var trials []trial
	for _, c := range candidates(sys, calls, least) {
		clears := slices.DeleteFunc(slices.Clone(calls), func(past *pastCall) bool { return !past.runsUnder(c) })
		if !slices.ContainsFunc(clears, (*pastCall).denied) {
			trials = append(trials, trial{c, clears})
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int {
		return cmp.Or(cmp.Compare(approvals(b.clears), approvals(a.clears)), cmp.Compare(b.narrowness(), a.narrowness()))
	})

	for _, t := range trials {
		if fresh := slices.DeleteFunc(slices.Clone(t.clears), func(past *pastCall) bool { return cleared[past] }); approvals(fresh) < least {
			continue
		}
		for _, past := range t.clears {
			cleared[past] = true
		}
		suggestions = append(suggestions, Suggestion{
			File: t.file(sys), NeedsTrust: t.project != "", TOML: t.toml(sys), Approvals: approvals(t.clears), Changes: entriesOf(t.clears),
		})
	}
	return suggestions, nil
}

func entriesOf(calls []*pastCall) (entries []store.Entry) {
	for _, past := range calls {
		entries = append(entries, past.entries...)
	}
	slices.SortFunc(entries, func(a, b store.Entry) int { return cmp.Compare(a.ID, b.ID) })
	return entries
}

func approvals(calls []*pastCall) (count int) {
	for _, past := range calls {
		for i := range past.entries {
			if past.entries[i].Confirmed {
				count++
			}
		}
	}
	return count
}
