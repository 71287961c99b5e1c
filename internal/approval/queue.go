package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/store"
)

const (
	// pollEvery bounds how long an answer goes unseen by the call that waits for it.
	pollEvery = 25 * time.Millisecond
	// Each crowd of pending requests adds as much again, up to maxPause, or
	// hundreds of waiting hooks would starve the process that answers them.
	crowd    = 16
	maxPause = 500 * time.Millisecond
)

// Queue puts questions to a person through the store.
type Queue struct {
	Store  *store.Store
	Expire time.Duration
	// Announce, if set, tells a person of a new request. The call does not wait for it.
	Announce Announce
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
		r, announced, err := q.submit(lasting, &c)
		if err != nil {
			return effect.Decision{}, err
		}
		c.Decision.Request = r.ID
		status, err := q.wait(ctx, &c, r, announced)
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
			return c.denied(r.Note), q.Store.Heard(lasting, r.ID)
		default:
			if q.Digest() != c.Digest {
				return effect.Decision{}, ErrChanged
			}
			// If an identical call took the approval, this one needs its own.
			if claimed, err := q.Store.Claim(lasting, r.ID); claimed || err != nil {
				return c.approved(), err
			}
		}
	}
}

// An announcement is what came of [Announce].
type announcement struct {
	delivered bool
	err       error
}

// submit announces a request only once it is stored, and only if it is new.
func (q Queue) submit(ctx context.Context, c *Case) (store.Request, <-chan announcement, error) {
	fresh, err := c.request(q.Expire)
	if err != nil {
		return fresh, nil, err
	}
	standing, err := q.Store.Submit(ctx, fresh)
	if err != nil || standing.ID != fresh.ID || q.Announce == nil {
		return standing, nil, err
	}
	announced := make(chan announcement, 1)
	go func() {
		delivered, err := q.Announce(ctx, standing)
		announced <- announcement{delivered, err}
	}()
	return standing, announced, nil
}

// wait looks only once at who attends, so that a server can restart under a waiting call.
func (q Queue) wait(ctx context.Context, c *Case, r store.Request, announced <-chan announcement) (store.Status, error) {
	lasting := context.WithoutCancel(ctx)
	attended, err := q.Store.Attended(lasting)
	status, seen := r.Status, attended || q.Announce != nil
	for status == store.Pending && seen && err == nil && ctx.Err() == nil {
		var pending int
		if pending, err = q.Store.CountPending(lasting); err != nil {
			break
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(pollEvery*time.Duration(1+pending/crowd), maxPause)):
		case a := <-announced:
			if seen = attended || a.delivered; a.err != nil {
				c.Decision.Warnings = append(slices.Clip(c.Decision.Warnings), a.err.Error())
			}
		}
		status, err = q.Store.Status(lasting, r.ID)
	}
	return status, err
}
