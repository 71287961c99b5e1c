package stile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
)

// RefusedError is the error for a call that must not run. Its text is meant for the agent.
type RefusedError struct{ Decision Decision }

func (e *RefusedError) Error() string { return e.Decision.Reason }

// Do judges a call, runs it if it may run, and records the result. With no
// Approver, a question goes to the queue. It returns a [RefusedError], or else
// run's error, joined with any from recording the result.
func (g *Guard) Do(ctx context.Context, call Call, run func(Decision) error) error {
	call.ID, call.Unattended = cmp.Or(call.ID, rand.Text()), true
	decision := g.Judge(ctx, call)
	if !decision.Action.Runs() {
		return &RefusedError{decision}
	}
	err := run(decision)
	return errors.Join(err, g.Ran(call, err == nil))
}
