package approval

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/store"
)

// pollEvery bounds how long an answer goes unseen by the call that waits for it.
const pollEvery = 40 * time.Millisecond

// Queue puts questions to a person through the store.
type Queue struct {
	Store  *store.Store
	Expire time.Duration
	// Announce, if set, tells a person of a new request. The call does not wait for it.
	Announce func(context.Context, store.Request)
	// Digest works the case's digest out anew, since the disk may change during a wait.
	Digest func() string
}

// ErrChanged is the error for a call that is no longer what was approved.
var ErrChanged = errors.New("the call has changed since it was put to the user")

// Ask stores a request for an open case and waits until it is settled or ctx
// ends. If nobody is there to see the request, it does not wait. A request that
// the call leaves behind stays pending, and its approval lets one retry through.
func (q Queue) Ask(ctx context.Context, c Case) (effect.Decision, error) {
	// Giving up must not undo the writes that say what became of the request.
	lasting := context.WithoutCancel(ctx)
	for {
		r, err := q.submit(lasting, &c)
		if err != nil {
			return effect.Decision{}, err
		}
		c.Decision.Request = r.ID
		status, err := q.wait(ctx, r)
		if err != nil {
			return effect.Decision{}, err
		}
		switch status {
		case store.Pending:
			return c.refused(effect.ByRule, fmt.Sprintf("This needs the user's approval, and nobody has answered request %s yet. "+
				"Once the user runs `stile approvals approve %[1]s`, the same call will run once. Go on with other work meanwhile.", r.ID)), nil
		case store.Expired:
			return c.refused(effect.ByRule, fmt.Sprintf("This needs the user's approval, and request %s expired with no answer.", r.ID)), nil
		case store.Denied:
			if r, err = q.Store.Request(lasting, r.ID); err != nil {
				return effect.Decision{}, err
			}
			return c.refused(effect.ByPerson, saying("The user denied this", r.Note)), q.Store.Heard(lasting, r.ID)
		default:
			if q.Digest() != c.Digest {
				return effect.Decision{}, ErrChanged
			}
			// If an identical call took the approval, this one needs its own.
			if claimed, err := q.Store.Claim(lasting, r.ID); claimed || err != nil {
				return c.allowed(effect.ByPerson, "The user approved this."), err
			}
		}
	}
}

func (q Queue) submit(ctx context.Context, c *Case) (store.Request, error) {
	fresh, err := c.request(q.Expire)
	if err != nil {
		return fresh, err
	}
	standing, err := q.Store.Submit(ctx, fresh)
	if err == nil && standing.ID == fresh.ID && q.Announce != nil {
		go q.Announce(ctx, standing)
	}
	return standing, err
}

// wait looks only once at who attends, so that a server can restart under a waiting call.
func (q Queue) wait(ctx context.Context, r store.Request) (store.Status, error) {
	lasting := context.WithoutCancel(ctx)
	if attended, err := q.Store.Attended(lasting); err != nil || !attended && q.Announce == nil {
		return r.Status, err
	}
	status, err := r.Status, error(nil)
	for status == store.Pending && err == nil && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(pollEvery):
			status, err = q.Store.Status(lasting, r.ID)
		}
	}
	return status, err
}
