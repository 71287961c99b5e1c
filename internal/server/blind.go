package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/stile/stile/internal/approval"
	"github.com/stile/stile/internal/audit"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/policy"
)

func (s *server) guardFor(r *http.Request) Guard {
	if s.Team == nil {
		return s.Guard
	}
	return blindGuard{desk{s.ownStore(r), s.lookout}, s.Log}
}

// A blindGuard judges calls on a team's server, which cannot see the caller's
// disk. So it clears nothing by analysis: to it, every tool is an unknown one.
type blindGuard struct {
	desk
	log *slog.Logger
}

func (g blindGuard) Judge(ctx context.Context, call effect.Call) effect.Decision {
	decision, err := g.settle(ctx, call)
	if err == nil {
		err = g.record(ctx, call, decision)
	}
	if err != nil {
		g.log.Error("a call could not be judged", "error", err)
		return effect.Refusal(errors.New("the server's database does not answer"))
	}
	return decision
}

func (g blindGuard) settle(ctx context.Context, call effect.Call) (effect.Decision, error) {
	lasting := context.WithoutCancel(ctx) // it bounds the wait, not the records
	stored, err := g.Policy(lasting)
	if err != nil {
		return effect.Decision{}, err
	}
	cfg, _ := config.ReadTeam(stored.Text) // a fault leaves it broken, and every call asks
	unknown := effect.Of(effect.UnknownTool, "")
	if call.Op != "" || call.Command != "" {
		unknown = effect.Of(effect.UnknownSyntax, "run on a machine that this server cannot see")
	}
	if call.Command != "" { // which lets a rule for the whole command tighten
		unknown.Commands = []effect.Command{{Text: call.Command, Wraps: true}}
	}
	findings := []effect.Effect{unknown}
	d := policy.Decide(policy.Request{Call: call, Effects: findings, Config: cfg})
	if !d.Action.Asks() {
		return d, nil
	}
	c := approval.Case{Call: call, Decision: d, Digest: approval.Digest(call, findings, d), Remote: true}
	switch c.Decision, err = approval.Recall(lasting, g, c); {
	case err != nil || !c.Decision.Action.Asks():
		return c.Decision, err
	case cfg.Ask.Via == config.ViaDeny:
		return c.Unasked(), nil
	}
	return approval.Queue{Store: g, Page: "the team's inbox", Expire: cfg.Ask.Expire, Digest: func() string { return c.Digest }}.Ask(ctx, c)
}

func (g blindGuard) record(ctx context.Context, call effect.Call, decision effect.Decision) error {
	event, err := audit.Event(call, decision)
	if err != nil {
		return err
	}
	return g.Record(context.WithoutCancel(ctx), event)
}

func (g blindGuard) Ran(call effect.Call, succeeded bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return g.Record(ctx, audit.Result(call, succeeded))
}
