package settle

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store/sqlite"
)

// resumePlan takes up the answer to a plan whose own call gave up waiting.
func (s *settlement) resumePlan(ctx context.Context) (*effect.Outcome, error) {
	if s.reason.Rule != effect.PlanMode || sqlite.Absent(s.Report.System) {
		return nil, nil
	}
	db, err := s.store(ctx)
	if err != nil {
		s.warn("the answer to the plan cannot be read", err)
		return nil, nil
	}
	approved, rejection, err := approval.PollPlan(context.WithoutCancel(ctx), db, s.Report.Call.Session, s.Session.ModeSince())
	if approved {
		return nil, cmp.Or(s.Session.ApprovePlan(), effect.ErrStale)
	}
	s.note(rejection)
	return nil, err
}

func (s *settlement) submitPlan(ctx context.Context) (*effect.Outcome, error) {
	if !s.Report.Finds(effect.PlanSubmit) {
		return nil, nil
	}
	changes := slices.DeleteFunc(slices.Clone(s.Report.Effects), func(e effect.Effect) bool { return e.OnlyReads() })
	open := slices.DeleteFunc(slices.Clone(s.verdicts), func(v effect.Verdict) bool { return v.Action.Runs() })
	if len(changes) != 1 || len(open) > 1 || len(open) == 1 && open[0].Kind != effect.Run || strings.TrimSpace(changes[0].Plan) == "" {
		s.overrule(effect.Deny, effect.PlanSubmit, effect.Note{Kind: effect.PlanUnclear})
		return s.byRules(), nil
	}
	s.overrule(effect.Ask, effect.PlanSubmit, effect.Note{Kind: effect.PlanPending})
	c := s.asCase()
	c.Call.Op, c.Call.Plan = effect.OpPlan, changes[0].Plan
	digest := approval.PlanDigest(c.Call.Session, c.Call.Plan)
	c.Digest, c.Expire, c.Redigest = digest, approval.PlanExpiry, func() string { return digest }
	outcome, err := s.ask(ctx, c)
	if err == nil && outcome.Action.Runs() {
		err = s.Session.ApprovePlan()
	}
	return outcome, err
}

func (s *settlement) notePlan(ctx context.Context, c approval.Case) error {
	db, err := s.store(ctx)
	if err != nil {
		return err
	}
	return approval.NotePlan(context.WithoutCancel(ctx), db, c)
}
