// Package stile judges the tool calls of a coding agent before they run.
//
// A [Guard] works out what a [Call] would do and what would be lost, and gives
// a [Decision] under the user's configuration. It reads text and looks at the
// disk; it never runs the call. Whatever it cannot establish is not allowed,
// and neither is a call that it fails to judge.
//
//	guard, err := stile.New()
//	…
//	call := stile.Call{
//		Session: session, Dir: dir, Tool: "shell", Op: stile.OpShell, Command: command,
//		Approver: askTheUser, Wrapper: stile.Sandbox("/usr/local/bin/stile"),
//	}
//	err = guard.Do(ctx, call, func(d stile.Decision) error { return runShell(d.Command) })
//
// A tool that stile cannot see into has no Op, and may declare a [Risk] instead.
package stile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/sys/paths"
)

// Guard judges calls for one user. It reads the configuration at each call, and
// is safe for concurrent use. The zero value refuses.
type Guard struct {
	sys *paths.System
}

var errZeroGuard = errors.New("the guard was not made by New")

// An Option of [New] takes a folder from the caller, and not from the process's environment.
// Each takes an absolute path. Guards with different folders share nothing.
type Option func(*options)

type options struct{ folders paths.Folders }

// WithHome names the user's home. Its configuration and state lie under it, unless another option says otherwise.
func WithHome(dir string) Option { return func(o *options) { o.folders.Home = dir } }

// WithConfigHome takes the place of XDG_CONFIG_HOME: the configuration is dir/stile/config.toml.
func WithConfigHome(dir string) Option { return func(o *options) { o.folders.ConfigHome = dir } }

// WithStateHome takes the place of XDG_STATE_HOME: sessions, the audit and undo points lie in dir/stile.
func WithStateHome(dir string) Option { return func(o *options) { o.folders.StateHome = dir } }

// New returns a guard, by default for the user who runs this process. It fails if the home folder is not known.
func New(opts ...Option) (*Guard, error) {
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	sys, err := o.folders.System()
	if err != nil {
		return nil, err
	}
	return &Guard{&sys}, nil
}

func (g *Guard) core(call Call) guard.Guard {
	return guard.Guard{System: *g.sys, Binary: call.Courier, Backend: backend.Local{}}
}

// Check says how the rules would decide a call. It asks nobody and changes nothing.
func (g *Guard) Check(ctx context.Context, call Call) Decision {
	if g.sys == nil {
		return decisionOf(effect.Refusal(errZeroGuard))
	}
	return decisionOf(g.core(call).CheckFor(ctx, call.internal(), call.caller().Masks))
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
	if g.sys == nil {
		return decisionOf(effect.Refusal(errZeroGuard))
	}
	return decisionOf(g.core(call).Judge(ctx, call.internal(), call.caller()))
}

// Ran records the result of a judged call that has run, which it knows by its
// Session and ID. From then on, removing a file that the call made is clean-up.
// If the call came back as a question, Ran is the person's Yes to its Question,
// and the grants in its Offer hold for the session.
func (g *Guard) Ran(call Call, succeeded bool) error {
	if g.sys == nil {
		return errZeroGuard
	}
	return g.core(call).Ran(call.internal(), succeeded)
}

// Do judges a call, runs it if it may run, and records the result. With no
// Approver, a question goes to the queue. It returns a [RefusedError], or else
// run's error, joined with any from recording the result.
//
// For a shell call, run must run the decision's Command. That is the call's own
// unless it is allowed only in the sandbox.
func (g *Guard) Do(ctx context.Context, call Call, run func(Decision) error) error {
	call.ID, call.Unattended = cmp.Or(call.ID, rand.Text()), true
	decision := g.Judge(ctx, call)
	if !decision.Action.Runs() {
		return &RefusedError{decision}
	}
	decision.Command = cmp.Or(decision.Command, call.Command)
	err := run(decision)
	return errors.Join(err, g.Ran(call, err == nil))
}

// RefusedError is the error for a call that must not run. Its text is meant for the agent.
type RefusedError struct{ Decision Decision }

func (e *RefusedError) Error() string { return e.Decision.Reason }

// End forgets the answers that were given for one session. Call it when the
// session ends, and when it is resumed.
func (g *Guard) End(ctx context.Context, session string) error {
	if g.sys == nil {
		return errZeroGuard
	}
	return g.core(Call{}).End(ctx, session)
}
