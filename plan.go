package stile

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store/sqlite"
)

func (g *Guard) submitPlan(ctx context.Context, r ruling) (Decision, error) {
	d := r.decision
	changes := slices.DeleteFunc(slices.Clone(r.findings), func(e Effect) bool { return e.OnlyReads() })
	asks := slices.DeleteFunc(slices.Clone(d.Effects), func(e Effect) bool { return e.Action.Runs() })
	if len(changes) != 1 || len(asks) > 1 || len(asks) == 1 && asks[0].Kind != effect.Run || strings.TrimSpace(changes[0].Plan) == "" {
		const advice = "The plan's text must be plain to see, in a call that does nothing else: `stile plan submit <<'END'`, the plan, `END`."
		return overrule(d, Deny, effect.PlanSubmit, advice), nil
	}
	call := r.call
	call.Op, call.Plan = OpPlan, changes[0].Plan
	d.Action, d.Reason = Ask, "The agent's plan needs approval before it changes anything. ["+string(effect.PlanSubmit)+"]"
	digest := approval.PlanDigest(call.Session, call.Plan)
	c := approval.Case{System: g.sys, Workspace: r.session.Workspace, Mode: r.mode, Call: call, Decision: d, Digest: digest}
	d, err := g.hear(ctx, r, c, approval.PlanExpiry, func() string { return digest })
	if err == nil && d.Action.Runs() {
		err = r.session.ApprovePlan()
	}
	return d, err
}

// hearPlan lifts plan mode if a plan was approved after its call gave up, and
// reports whether it did. If one was rejected, the ruling's refusal says why.
func (g *Guard) hearPlan(ctx context.Context, r *ruling) bool {
	if sqlite.Absent(g.sys) || r.unkept != nil {
		return false
	}
	ctx = context.WithoutCancel(ctx)
	st, err := sqlite.Open(ctx, g.sys)
	if err != nil {
		r.unkept = err
		return false
	}
	defer st.Close() //nolint:errcheck // each write is already committed
	approved, rejection, err := approval.HearPlan(ctx, st, r.call.Session, r.session.ModeSince())
	if approved {
		err = r.session.ApprovePlan()
	}
	r.unkept, r.decision.Reason = err, strings.TrimSpace(rejection+" "+r.decision.Reason)
	return approved && err == nil
}
