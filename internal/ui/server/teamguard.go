package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/audit"
)

func (s *server) guardFor(r *http.Request) Guard {
	if s.Team == nil {
		return s.Guard
	}
	return teamGuard{queue{s.ownStore(r), s.watcher}, s.Log}
}

// A teamGuard judges calls on a team's server, which cannot see the caller's
// disk. So it clears nothing by analysis: to it, every tool is an unknown one.
type teamGuard struct {
	queue
	log *slog.Logger
}

func (g teamGuard) Judge(ctx context.Context, call effect.Call, _ effect.Caller) effect.Decision {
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

func (g teamGuard) settle(ctx context.Context, call effect.Call) (effect.Decision, error) {
	detached := context.WithoutCancel(ctx) // it bounds the wait, not the records
	stored, err := g.Policy(detached)
	if err != nil {
		return effect.Decision{}, err
	}
	cfg, _ := config.ReadTeam(stored.Text) // a fault leaves it broken, and every call asks
	report := check.Evaluate(detached, check.Env{Config: cfg, Disk: check.UnseenDisk}, call)
	return settle.RunOnServer(ctx, report, g, approval.Queue{Requests: g, Page: "the team's inbox"})
}

func (g teamGuard) record(ctx context.Context, call effect.Call, decision effect.Decision) error {
	event, err := audit.Event(call, decision)
	if err != nil {
		return err
	}
	return g.Record(context.WithoutCancel(ctx), event)
}

func (g teamGuard) Ran(call effect.Call, succeeded bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return g.Record(ctx, audit.Result(call, succeeded))
}
