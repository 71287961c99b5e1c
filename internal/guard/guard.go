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
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/team/shipper"
)

// maxAttempts bounds how often a call is evaluated again because it changed while it was being settled.
const maxAttempts = 3

// Guard judges calls for one user. It reads the configuration at each call, and is safe for concurrent use.
type Guard struct {
	System paths.System
	// Binary is the path of the stile program, in a process that ends with its
	// call. Notices are then sent by that program, and not by a goroutine.
	Binary string
	// Backend is needed by all but Check and Admit.
	Backend Backend
}

// A Backend does what needs a database, the network or a model. The guard first turns to it
// before it has done anything that cannot be done twice, so a backend may start over in another program.
type Backend interface {
	// Settle decides a call that the rules alone do not. Its error may be [effect.ErrStale].
	Settle(ctx context.Context, r check.Report, caller effect.Caller, s *session.Session, reevaluate func(granted []string) check.Report) (effect.Decision, error)
	// Notify raises a notice for a call that it has settled.
	Notify(ctx context.Context, r check.Report, caller effect.Caller, d effect.Decision, binary string) error
	// Remember keeps the grants that a person gave in a session of the project at root.
	Remember(sys paths.System, session, root string, grants []effect.Grant) error
	// Forget drops the answers that were given for one session.
	Forget(ctx context.Context, sys paths.System, session string) error
	// Prune holds the audit to its retention.
	Prune(ctx context.Context, sys paths.System) error
}

// Check says how the rules would decide a call. It asks nobody and changes nothing.
func (g Guard) Check(ctx context.Context, call effect.Call) effect.Decision {
	return g.CheckFor(ctx, call, effect.MasksAlways)
}

// CheckFor is [Guard.Check] for a caller that may not be able to mask the call's output.
func (g Guard) CheckFor(ctx context.Context, call effect.Call, masks effect.Masks) effect.Decision {
	e, err := g.peek(ctx, call, masks)
	if err != nil {
		return effect.Refusal(err)
	}
	return onlyReadsAfter(e.stateErr, e.Decision())
}

// Report returns the report behind [Guard.Check], or why that would not go by the rules alone.
func (g Guard) Report(ctx context.Context, call effect.Call) (check.Report, error) {
	e, err := g.peek(ctx, call, effect.MasksAlways)
	return e.Report, cmp.Or(err, e.stateErr)
}

func (g Guard) peek(ctx context.Context, call effect.Call, masks effect.Masks) (sessionReport, error) {
	return g.evaluate(ctx, call, masks, nil, func() (*session.Session, error) { return session.Peek(g.System, call.Session, call.Dir) })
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
		e.stateErr = e.expect(decision, caller)
	}
	decision = onlyReadsAfter(e.stateErr, decision)
	if err := journal.Append(g.System, call, decision, e.Mode); e.stateErr == nil {
		decision = onlyReadsAfter(err, decision)
	}
	warn := func(err error) {
		if err != nil {
			decision.Warnings = append(decision.Warnings, err.Error())
		}
	}
	if decision.Action == effect.Notify && e.stateErr == nil {
		warn(g.Backend.Notify(ctx, e.Report, caller, decision, g.Binary))
	}
	if e.Config.Team != nil {
		warn(shipper.Ensure(g.System, g.Binary))
	}
	return decision
}

// decide evaluates a call and settles it. It starts over if the call
// changes while a person looks at it, or its mode is lifted.
func (g Guard) decide(ctx context.Context, call effect.Call, caller effect.Caller) (sessionReport, effect.Decision, error) {
	evaluate := func(granted []string) (sessionReport, error) { // a short wait must not change what the rules find
		return g.evaluate(context.WithoutCancel(ctx), call, caller.Masks, granted, func() (*session.Session, error) {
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
		if decision, ok := e.byRules(ctx); ok {
			return e, decision, nil
		}
		decision, err := g.Backend.Settle(ctx, e.Report, caller, e.session, reevaluate)
		if !errors.Is(err, effect.ErrStale) || attempt == maxAttempts {
			return e, decision, err
		}
	}
}

// Ran records the result of a judged call that has run. Only its Session and ID
// are read. From then on, removing a file that it made is clean-up, and the grants that its question offered hold.
func (g Guard) Ran(call effect.Call, succeeded bool) error {
	return errors.Join(
		session.Confirm(g.System, call.Session, call.ID, func(grants []effect.Grant, root string) error {
			return g.Backend.Remember(g.System, call.Session, root, grants)
		}),
		session.Ran(g.System, call.Session, call.ID),
		journal.AppendResult(g.System, call, succeeded),
		shipper.Ensure(g.System, g.Binary),
	)
}

// End forgets the answers that were given for one session.
func (g Guard) End(ctx context.Context, session string) error {
	return g.Backend.Forget(ctx, g.System, session)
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
