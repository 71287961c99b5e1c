// Package backend is the guard's way to the database, the network and models.
// The small hook program does not link it.
package backend

import (
	"cmp"
	"context"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/settle"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/team"
)

// Local is the [guard.Backend] that does the work in this process.
type Local struct{}

// Guard returns a guard that can settle any call.
func Guard(sys paths.System) guard.Guard { return guard.Guard{System: sys, Backend: Local{}} }

// Settle implements [guard.Backend].
func (Local) Settle(ctx context.Context, r check.Report, caller effect.Caller, s *session.Session, reevaluate func(granted []string) check.Report) (effect.Decision, error) {
	openTeam := func(impatient bool) (settle.Team, string, error) {
		client, err := team.Open(r.System)
		if err != nil {
			return nil, "", err
		}
		return &team.Queue{Client: client, Impatient: impatient}, client.URL, nil
	}
	return settle.Run(ctx, settle.Input{Report: r, Caller: caller, Session: s, Reevaluate: reevaluate, OpenTeam: openTeam})
}

// Notify implements [guard.Backend].
func (Local) Notify(ctx context.Context, r check.Report, caller effect.Caller, d effect.Decision, binary string) error {
	return approval.Notify(ctx, r.Config.Ask, r.Call, d, caller.Unattended, binary)
}

// Remember implements [guard.Backend].
func (Local) Remember(sys paths.System, session, root string, grants []effect.Grant) error {
	var memories []store.Memory
	for _, grant := range grants {
		scope, owner := store.InSession, session
		if grant == effect.UnconfinedTools {
			scope, owner = store.InProject, root
		}
		memories = append(memories, store.GrantMemory(grant, scope, owner, root))
	}
	ctx := context.Background()
	db, err := sqlite.Open(ctx, sys)
	if err != nil {
		return err
	}
	return cmp.Or(db.Remember(ctx, memories), db.Close())
}

// Forget implements [guard.Backend].
func (Local) Forget(ctx context.Context, sys paths.System, session string) error {
	if client, err := team.Open(sys); err == nil {
		defer client.Close()
		_ = client.ForgetSession(ctx, session) // an outage must not keep a session from starting or ending
	}
	if sqlite.Absent(sys) {
		return nil
	}
	db, err := sqlite.Open(ctx, sys)
	if err != nil {
		return err
	}
	return cmp.Or(db.ForgetSession(ctx, session), db.Close())
}

// Prune implements [guard.Backend].
func (Local) Prune(ctx context.Context, sys paths.System) error { return audit.Prune(ctx, sys) }
