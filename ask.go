package stile

import (
	"cmp"
	"context"
	"time"

	"github.com/stile/stile/internal/approval"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/session"
	"github.com/stile/stile/internal/store"
	"github.com/stile/stile/internal/store/sqlite"
)

// ask leaves the question open if the caller can put it to a person itself.
func (g *Guard) ask(ctx context.Context, r ruling, c approval.Case) (Decision, error) {
	switch via := r.config.Ask.Via; {
	case via == config.ViaDeny:
		return c.Unasked(), nil
	case via == config.ViaAuto && !r.call.Unattended && r.call.Approver == nil:
		return c.Decision, nil
	}
	digest := func() string { return g.rule(context.WithoutCancel(ctx), r.call, session.Open).digest() }
	return g.hear(ctx, r, c, r.config.Ask.Expire, digest)
}

// hear waits for a person's answer, from the call's approver or else in the queue.
func (g *Guard) hear(ctx context.Context, r ruling, c approval.Case, expire time.Duration, digest func() string) (Decision, error) {
	if r.call.Approver != nil && r.config.Ask.Via != config.ViaQueue {
		return approval.Dialog{Remember: g.remember, Digest: digest}.Ask(ctx, c)
	}
	st, err := sqlite.Open(context.WithoutCancel(ctx), g.sys)
	if err != nil {
		return Decision{}, err
	}
	defer st.Close() //nolint:errcheck // each write is already committed
	return approval.Queue{Store: st, Expire: expire, Announce: approval.Announcer(r.config.Ask), Digest: digest}.Ask(ctx, c)
}

func (g *Guard) remember(ctx context.Context, memories []store.Memory) error {
	st, err := sqlite.Open(ctx, g.sys)
	if err != nil {
		return err
	}
	return cmp.Or(st.Remember(ctx, memories), st.Close())
}
