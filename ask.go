package stile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/team"
)

// ask leaves the question open if the caller can put it to a person itself.
func (g *Guard) ask(ctx context.Context, r ruling, c approval.Case) (Decision, error) {
	if r.config.Ask.Via == config.ViaDeny {
		return c.Unasked(), nil
	}
	digest := func() string { return g.rule(context.WithoutCancel(ctx), r.call, session.Open).digest() }
	return g.hear(ctx, r, c, r.config.Ask.Expire, digest)
}

// hear takes a question to the team's server if there is one, and else to the
// caller's own dialog or the user's queue.
func (g *Guard) hear(ctx context.Context, r ruling, c approval.Case, expire time.Duration, digest func() string) (Decision, error) {
	queue := approval.Queue{Expire: expire, Announce: approval.Announcer(r.config.Ask), Digest: digest}
	// A caller that is left with a plan would not say how it was answered.
	hasDialog := r.config.Ask.Via != config.ViaQueue && (c.Call.Approver != nil || !c.Call.Unattended && c.Call.Op != OpPlan)
	if r.config.Team != nil {
		d, err := g.askTeam(ctx, c, queue, hasDialog)
		if err == nil || errors.Is(err, approval.ErrChanged) {
			return d, err
		}
		c.Decision.Warnings = append(slices.Clip(c.Decision.Warnings), "the team could not be asked: "+err.Error())
		if !hasDialog {
			return c.Unreached(), nil
		}
	}
	switch {
	case hasDialog && c.Call.Approver != nil:
		return approval.Dialog{Remember: g.remember, Digest: digest}.Ask(ctx, c)
	case hasDialog:
		return c.Decision, nil
	}
	st, err := sqlite.Open(context.WithoutCancel(ctx), g.sys)
	if err != nil {
		return Decision{}, err
	}
	defer st.Close() //nolint:errcheck // each write is already committed
	queue.Store = st
	return queue.Ask(ctx, c)
}

func (g *Guard) askTeam(ctx context.Context, c approval.Case, queue approval.Queue, hasDialog bool) (Decision, error) {
	client, err := team.Open(g.sys)
	if err != nil {
		return Decision{}, err
	}
	defer client.Close()
	desk := &team.Desk{Client: client, Impatient: hasDialog}
	if c.Call.Op != OpPlan {
		if c.Decision, err = approval.Recall(context.WithoutCancel(ctx), desk, c); err != nil || !c.Decision.Action.Asks() {
			return c.Decision, err
		}
	}
	queue.Store, queue.Page = desk, client.URL
	if c.Decision, err = queue.Ask(ctx, c); err == nil && c.Call.Op == OpPlan && c.Decision.Action.Runs() {
		if err := g.notePlan(context.WithoutCancel(ctx), c); err != nil {
			c.Decision.Warnings = append(slices.Clip(c.Decision.Warnings), "the plan's approval could not be noted: "+err.Error())
		}
	}
	return c.Decision, err
}

func (g *Guard) notePlan(ctx context.Context, c approval.Case) error {
	st, err := sqlite.Open(ctx, g.sys)
	if err != nil {
		return err
	}
	return cmp.Or(approval.NotePlan(ctx, st, c), st.Close())
}

func (g *Guard) remember(ctx context.Context, memories []store.Memory) error {
	st, err := sqlite.Open(ctx, g.sys)
	if err != nil {
		return err
	}
	return cmp.Or(st.Remember(ctx, memories), st.Close())
}
