// Package guard takes a call all the way: it evaluates it, settles it and writes
// the journal. Every host, the server and the public API go through it.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/team"
)

// maxAttempts bounds how often a call is evaluated again because it changed while it was being settled.
const maxAttempts = 3

// Guard judges calls for one user. It reads the configuration at each call, and is safe for concurrent use.
type Guard struct {
	System paths.System
	// Binary is the path of the stile program, in a process that ends with its
	// call. Notices are then sent by that program, and not by a goroutine.
	Binary string
}

// Check says how the rules would decide a call. It asks nobody and changes nothing.
func (g Guard) Check(ctx context.Context, call effect.Call) effect.Decision {
	e, err := g.evaluate(ctx, call, nil, func() (*session.Session, error) { return session.Peek(g.System, call.Session, call.Dir) })
	if err != nil {
		return effect.Refusal(err)
	}
	return onlyReadsAfter(e.stateErr, e.Decision())
}

// Judge decides a call that is about to run, and records the decision. The first
// call of a session pins its workspace. If the session cannot be kept or the
// decision recorded, only reads still run. The context bounds the wait for a person.
func (g Guard) Judge(ctx context.Context, call effect.Call, caller effect.Caller) effect.Decision {
	e, decision, err := g.decide(ctx, call, caller)
	if err != nil {
		decision = effect.Refusal(err)
	}
	if e.session != nil && e.stateErr == nil {
		e.stateErr = e.expect(decision)
	}
	decision = onlyReadsAfter(e.stateErr, decision)
	if err := audit.Append(g.System, call, decision, e.Mode); e.stateErr == nil {
		decision = onlyReadsAfter(err, decision)
	}
	if err := approval.Notify(ctx, e.Config.Ask, call, decision, caller.Unattended, g.Binary); err != nil {
		decision.Warnings = append(decision.Warnings, err.Error())
	}
	if e.Config.Team == nil {
		return decision
	}
	if err := team.EnsureShipper(g.System, g.Binary); err != nil {
		decision.Warnings = append(decision.Warnings, err.Error())
	}
	return decision
}

// decide evaluates a call and settles it. It starts over if the call
// changes while a person looks at it, or its mode is lifted.
func (g Guard) decide(ctx context.Context, call effect.Call, caller effect.Caller) (sessionReport, effect.Decision, error) {
	evaluate := func(granted []string) (sessionReport, error) { // a short wait must not change what the rules find
		return g.evaluate(context.WithoutCancel(ctx), call, granted, func() (*session.Session, error) {
			return session.Open(g.System, call.Session, cmp.Or(caller.StartDir, call.Dir))
		})
	}
	reevaluate := func(granted []string) check.Report {
		e, _ := evaluate(granted) // the report of a failure denies, which no answer fits
		return e.Report
	}
	for attempt := 1; ; attempt++ {
		e, err := evaluate(nil)
		if err != nil || e.stateErr != nil {
			return e, e.Decision(), err
		}
		decision, err := settle.Run(ctx, settle.Input{Report: e.Report, Caller: caller, Session: e.session, Reevaluate: reevaluate, OpenTeam: g.openTeam})
		if !errors.Is(err, settle.ErrStale) || attempt == maxAttempts {
			return e, decision, err
		}
	}
}

func (g Guard) openTeam(impatient bool) (settle.Team, string, error) {
	client, err := team.Open(g.System)
	if err != nil {
		return nil, "", err
	}
	return &team.Queue{Client: client, Impatient: impatient}, client.URL, nil
}

// Ran records the result of a judged call that has run. Only its Session and ID
// are read. From then on, removing a file that it made is clean-up, and the grants that its question offered hold.
func (g Guard) Ran(call effect.Call, succeeded bool) error {
	return errors.Join(
		session.Ran(g.System, call.Session, call.ID),
		g.confirm(call),
		audit.AppendResult(g.System, call, succeeded),
		team.EnsureShipper(g.System, g.Binary),
	)
}

// confirm remembers the grants that a call's question offered. That the call ran is the only sign of a Yes in a host's dialog.
func (g Guard) confirm(call effect.Call) error {
	grants, root, err := session.Confirm(g.System, call.Session, call.ID)
	if len(grants) == 0 {
		return err
	}
	var memories []store.Memory
	for _, grant := range grants {
		scope, owner := store.InSession, call.Session
		if grant == effect.UnconfinedTools {
			scope, owner = store.InProject, root
		}
		memories = append(memories, store.GrantMemory(grant, scope, owner, root))
	}
	ctx := context.Background()
	db, openErr := sqlite.Open(ctx, g.System)
	if openErr != nil {
		return openErr
	}
	return cmp.Or(err, db.Remember(ctx, memories), db.Close())
}

// End forgets the answers that were given for one session.
func (g Guard) End(ctx context.Context, session string) error {
	if client, err := team.Open(g.System); err == nil {
		defer client.Close()
		_ = client.ForgetSession(ctx, session) // an outage must not keep a session from starting or ending
	}
	if sqlite.Absent(g.System) {
		return nil
	}
	db, err := sqlite.Open(ctx, g.System)
	if err != nil {
		return err
	}
	return cmp.Or(db.ForgetSession(ctx, session), db.Close())
}

// onlyReadsAfter refuses all but a read once the guard's state has failed it.
func onlyReadsAfter(err error, decision effect.Decision) effect.Decision {
	if err == nil {
		return decision
	}
	err = fmt.Errorf("its records cannot be kept, so only reads run (%w)", err)
	decision.Warnings = append(decision.Warnings, err.Error())
	if decision.Action == effect.Deny || decision.OnlyReads() {
		return decision
	}
	refusal := effect.Refusal(err)
	refusal.Warnings = decision.Warnings
	return refusal
}
