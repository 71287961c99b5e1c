package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/store"
)

// A Desk keeps requests until they are answered: the user's own store, or a team's server.
type Desk interface {
	Submit(ctx context.Context, r store.Request) (standing store.Request, err error)
	Attended(ctx context.Context) (bool, error)
	Await(ctx context.Context, id string) (store.Request, error)
	Claim(ctx context.Context, id, ticket string) (bool, error)
	Heard(ctx context.Context, id string) error
	Changed(ctx context.Context, id string) error
}

// Queue puts questions to a person through a desk.
type Queue struct {
	Store Desk
	// Page is the address of the team's inbox, if that is where requests are answered.
	Page   string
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
		r, err := q.submitAndWait(ctx, &c)
		if err != nil {
			return effect.Decision{}, err
		}
		switch c.Decision.Request = r.ID; r.Status {
		case store.Pending:
			return c.refused(effect.ByRule, fmt.Sprintf("This needs the user's approval, and nobody has answered request %s yet. "+
				"Once %s, the same call will run once. Go on with other work meanwhile.", r.ID, q.approving(r.ID))), nil
		case store.Expired:
			if r.Obsolete != "" {
				return c.refused(effect.ByRule, fmt.Sprintf("Request %s is closed: %s.", r.ID, r.Obsolete)), nil
			}
			return c.refused(effect.ByRule, fmt.Sprintf("This needs the user's approval, and request %s expired with no answer.", r.ID)), nil
		case store.Denied:
			return c.denied(r.Approver, r.Note), q.Store.Heard(lasting, r.ID)
		default:
			if q.Digest() != c.Digest {
				_ = q.Store.Changed(lasting, r.ID) // it only tells the person, and the call is judged anew either way
				return effect.Decision{}, ErrChanged
			}
			// If an identical call took the approval, this one needs its own.
			if claimed, err := q.Store.Claim(lasting, r.ID, uuid.NewString()); claimed || err != nil {
				return c.approved(r.Approver, r.Note), err
			}
		}
	}
}

func (q Queue) approving(id string) string {
	if q.Page != "" {
		return "it is approved at " + q.Page
	}
	return "the user runs `stile approvals approve " + id + "`"
}

// submitAndWait looks only once at who attends, so that a server can restart under a
// waiting call. It announces a request only once it is stored, and only if it is new.
func (q Queue) submitAndWait(ctx context.Context, c *Case) (store.Request, error) {
	lasting := context.WithoutCancel(ctx)
	fresh, err := c.request(q.Expire)
	if err != nil {
		return fresh, err
	}
	r, err := q.Store.Submit(lasting, fresh)
	if err != nil || r.Status != store.Pending {
		return r, err
	}
	attended, err := q.Store.Attended(lasting)
	if err != nil || !attended && q.Announce == nil {
		return r, err
	}
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	faults := make(chan error, 1)
	if r.ID == fresh.ID && q.Announce != nil {
		go func() {
			delivered, err := q.Announce(lasting, r, q.Page)
			if err != nil {
				faults <- err
			}
			if !delivered && !attended {
				giveUp()
			}
		}()
	}
	latest, err := q.Store.Await(waiting, r.ID)
	if len(faults) > 0 {
		c.Decision.Warnings = append(slices.Clip(c.Decision.Warnings), (<-faults).Error())
	}
	return latest, err
}
