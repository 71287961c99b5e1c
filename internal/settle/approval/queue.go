package approval

import (
	"context"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

// Requests are kept until they are answered, in the user's own store, or a team's server.
type Requests interface {
	Submit(ctx context.Context, r store.Request) (standing store.Request, err error)
	Attended(ctx context.Context) (bool, error)
	Await(ctx context.Context, id string) (store.Request, error)
	Claim(ctx context.Context, id, ticket string) (bool, error)
	Heard(ctx context.Context, id string) error
	Changed(ctx context.Context, id string) error
}

// Queue puts questions to a person who answers them elsewhere.
type Queue struct {
	Requests Requests
	// Page is the address of the team's inbox, if that is where requests are answered.
	Page string
	// Announce, if set, tells a person of a new request. The call does not wait for it.
	Announce Announce
	// Warn is told why an announcement failed.
	Warn func(error)
}

// Ask stores a request for an open case and waits until it is settled or ctx
// ends. If nobody is there to see the request, it does not wait. A request that
// the call leaves behind stays pending, and its approval lets one retry through.
func (q Queue) Ask(ctx context.Context, c Case) (*effect.Outcome, error) {
	// Giving up must not undo the writes that say what became of the request.
	detached := context.WithoutCancel(ctx)
	for {
		r, err := q.submitAndWait(ctx, &c)
		if err != nil {
			return nil, err
		}
		outcome := answered(store.Answer{Status: r.Status, Approver: r.Approver, Note: r.Note})
		switch r.Status {
		case store.Pending:
			outcome = Refused(effect.Unanswered)
		case store.Expired:
			outcome = Refused(effect.Expired)
			outcome.Note.Detail = r.Obsolete
		case store.Denied:
			err = q.Requests.Heard(detached, r.ID)
		default:
			if c.Redigest() != c.Digest {
				_ = q.Requests.Changed(detached, r.ID) // it only tells the person, and the call is judged anew either way
				return nil, effect.ErrStale
			}
			var claimed bool
			claimed, err = q.Requests.Claim(detached, r.ID, uuid.NewString())
			if !claimed && err == nil {
				continue // an identical call took the approval, so this one needs its own
			}
		}
		outcome.Request, outcome.Note.Request, outcome.Note.Page = r.ID, r.ID, q.Page
		return outcome, err
	}
}

// submitAndWait looks only once at who attends, so that a server can restart under a
// waiting call. It announces a request only once it is stored, and only if it is new.
func (q Queue) submitAndWait(ctx context.Context, c *Case) (store.Request, error) {
	detached := context.WithoutCancel(ctx)
	fresh, err := c.request()
	if err != nil {
		return fresh, err
	}
	r, err := q.Requests.Submit(detached, fresh)
	if err != nil || r.Status != store.Pending {
		return r, err
	}
	attended, err := q.Requests.Attended(detached)
	if err != nil || !attended && q.Announce == nil {
		return r, err
	}
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	faults := make(chan error, 1)
	if r.ID == fresh.ID && q.Announce != nil {
		go func() {
			delivered, err := q.Announce(detached, r, q.Page)
			if err != nil {
				faults <- err
			}
			if !delivered && !attended {
				giveUp()
			}
		}()
	}
	latest, err := q.Requests.Await(waiting, r.ID)
	if len(faults) > 0 {
		q.Warn(<-faults)
	}
	return latest, err
}
