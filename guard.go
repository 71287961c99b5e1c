package stile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/team"
)

// Guard judges calls for the user who runs this process. It reads the
// configuration at each call, and is safe for concurrent use. The zero value refuses.
type Guard struct {
	sys paths.System
}

var errZeroGuard = errors.New("the guard was not made by New")

// New returns a guard. It fails if the user's home folder is not known.
func New() (*Guard, error) {
	sys, err := paths.Host()
	if err != nil {
		return nil, err
	}
	return &Guard{sys}, nil
}

// Check says how the rules would decide a call. It asks nobody and changes nothing.
func (g *Guard) Check(ctx context.Context, call Call) Decision {
	if *g == (Guard{}) {
		return effect.Refusal(errZeroGuard)
	}
	r := g.rule(ctx, call, session.Peek)
	return onlyReadsAfter(r.unkept, r.decision)
}

// Judge decides a call that is about to run, and records the decision. The first
// call of a session pins its workspace. If the session cannot be kept or the
// decision recorded, only reads still run.
//
// A question that no remembered answer settles comes back as [Ask] or [Review],
// for the caller to put to a person. If the call has an Approver, Judge asks that
// instead. If it is Unattended, or the user has chosen the queue, Judge waits
// there for the answer until ctx ends.
func (g *Guard) Judge(ctx context.Context, call Call) Decision {
	if *g == (Guard{}) {
		return effect.Refusal(errZeroGuard)
	}
	r := g.ruleAndSettle(ctx, call)
	if r.unkept == nil && r.decision.Action != Deny {
		r.unkept = cmp.Or(r.session.Expect(call.ID, r.decision.Effects, g.made(r.session, r.config)), r.expectChanges())
	}
	decision := onlyReadsAfter(r.unkept, r.decision)
	if err := audit.Append(g.sys, call, decision, r.mode); r.unkept == nil {
		decision = onlyReadsAfter(err, decision)
	}
	if err := approval.Tell(ctx, r.config.Ask, call, decision); err != nil {
		decision.Warnings = append(decision.Warnings, err.Error())
	}
	if r.config.Team != nil {
		if err := team.Nudge(g.sys, call.Courier); err != nil {
			decision.Warnings = append(decision.Warnings, err.Error())
		}
	}
	return decision
}

// Ran records the result of a judged call that has run. Only its Session and ID
// are read. From then on, removing a file that it made is clean-up.
func (g *Guard) Ran(call Call, succeeded bool) error {
	if *g == (Guard{}) {
		return errZeroGuard
	}
	return errors.Join(session.Ran(g.sys, call.Session, call.ID), audit.AppendResult(g.sys, call, succeeded), team.Nudge(g.sys, call.Courier))
}

// End forgets the answers that were given for one session. Call it when the
// session ends, and when it is resumed.
func (g *Guard) End(ctx context.Context, session string) error {
	if client, err := team.Open(g.sys); err == nil {
		defer client.Close()
		_ = client.ForgetSession(ctx, session) // an outage must not keep a session from starting or ending
	}
	if sqlite.Absent(g.sys) {
		return nil
	}
	st, err := sqlite.Open(ctx, g.sys)
	if err != nil {
		return err
	}
	return cmp.Or(st.ForgetSession(ctx, session), st.Close())
}

// onlyReadsAfter refuses all but a read once the guard's state has failed it.
func onlyReadsAfter(err error, decision Decision) Decision {
	if err == nil {
		return decision
	}
	err = fmt.Errorf("its records cannot be kept, so only reads run (%w)", err)
	decision.Warnings = append(decision.Warnings, err.Error())
	if decision.Action == Deny || OnlyReads(decision) {
		return decision
	}
	refusal := effect.Refusal(err)
	refusal.Warnings = decision.Warnings
	return refusal
}

// OnlyReads reports whether the decided call is known to change nothing.
func OnlyReads(decision Decision) bool {
	for i := range decision.Effects {
		if !decision.Effects[i].OnlyReads() {
			return false
		}
	}
	return decision.Rule != effect.GuardError
}
