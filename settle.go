package stile

import (
	"context"
	"errors"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store/sqlite"
)

// ruleAndSettle starts over if the call changes while a person looks at it, or its mode is lifted.
func (g *Guard) ruleAndSettle(ctx context.Context, call Call) ruling {
	for {
		r := g.rule(context.WithoutCancel(ctx), call, session.Open) // a short wait must not change what the rules find
		if r.decision.Rule == effect.PlanMode && g.hearPlan(ctx, &r) {
			continue
		}
		if r.decision.Action == Deny || r.unkept != nil {
			return r
		}
		settled, err := g.settle(ctx, r)
		if errors.Is(err, approval.ErrChanged) {
			continue
		}
		if settled.By == effect.ByPerson && settled.Undo != "" { // the files may have changed during the wait
			settled, _ = g.protect(ctx, r, settled)
		}
		if r.decision = settled; err != nil {
			r.decision = effect.Refusal(err)
		}
		return r
	}
}

// settle takes a question to the first that can answer it: a remembered answer,
// the sandbox, the judge, a person.
func (g *Guard) settle(ctx context.Context, r ruling) (Decision, error) {
	d := r.decision
	switch {
	case r.finds(effect.PlanSubmit):
		return g.submitPlan(ctx, r)
	case r.mode.OnlyReads() && r.finds(effect.UnknownCode):
		return g.confineReadOnly(ctx, r), nil
	case !d.Action.Asks():
		protected, omitted := g.protect(ctx, r, d)
		if d = g.hold(ctx, r, protected, omitted); !d.Action.Asks() {
			return d, nil
		}
	}
	c := approval.Case{System: g.sys, Workspace: r.session.Workspace, Mode: r.mode, Call: r.call, Decision: d, Digest: r.digest()}
	recalled, err := g.recall(ctx, c)
	if err != nil {
		// A denial may be among the lost answers, so only a person can settle this.
		c.Decision.Warnings = append(c.Decision.Warnings, "remembered answers are not in force: "+err.Error())
		c.Decision, _ = g.protect(ctx, r, c.Decision)
		return g.ask(ctx, r, c)
	}
	if c.Decision = recalled; c.Decision.Action == Review {
		c.Decision = g.confine(ctx, r, c.Decision)
	}
	if c.Decision.Action == Review && (r.runsCodeInJail() || r.finds(effect.UnknownLimit)) { // no model may let these through
		c.Decision.Action = Ask
	}
	if c.Decision, _ = g.protect(ctx, r, c.Decision); c.Decision.Action == Review {
		c.Decision = g.consult(ctx, r, c)
	}
	if !c.Decision.Action.Asks() {
		return c.Decision, nil
	}
	return g.ask(ctx, r, c)
}

func (g *Guard) recall(ctx context.Context, c approval.Case) (Decision, error) {
	if sqlite.Absent(g.sys) {
		return c.Decision, nil
	}
	ctx = context.WithoutCancel(ctx) // it bounds the wait, not the records
	st, err := sqlite.Open(ctx, g.sys)
	if err != nil {
		return Decision{}, err
	}
	defer st.Close() //nolint:errcheck // it is only read
	return approval.Recall(ctx, st, c)
}

// overrule gives a decision another verdict, and keeps what was found.
func overrule(d Decision, action Action, rule effect.Rule, reason string) Decision {
	d.Action, d.Risk, d.Rule, d.Reason = action, action.Risk(), rule, reason+" ["+string(rule)+"]"
	return d
}

// digest is empty for a call that the rules deny, which no answer can lift.
func (r ruling) digest() string {
	if r.decision.Action == Deny {
		return ""
	}
	return approval.Digest(r.call, r.findings, r.decision)
}
