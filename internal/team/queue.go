package team

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/stile/stile/internal/state/store"
)

// poll is how long the server holds one request, which is under the time-out of most proxies.
const poll = 20 * time.Second

// Queue takes one call's question to the server. It has the [approval.Requests] and [approval.Memories] of this machine.
type Queue struct {
	*Client
	// Impatient gives up on an outage, since there is another way to ask.
	// Otherwise a request is waited for until it expires.
	Impatient bool

	request store.Request
	expires time.Time // by this machine's clock
}

func route(request, rest string) string { return "approvals/" + url.PathEscape(request) + rest }

// Recall returns the answers that approvers have given this machine for good.
func (q *Queue) Recall(ctx context.Context, digest, session, project string) ([]store.Memory, error) {
	query := url.Values{"actionDigest": {digest}, "runId": {session}, "projectId": {project}}
	return call[[]store.Memory](ctx, q.Client, promptly, exchange{http.MethodGet, "recall?" + query.Encode(), nil})
}

// Queued need not ask, since the question is on its way to the queue either way.
func (*Queue) Queued(context.Context, string, string) (bool, error) { return false, nil }

// Attended is true of a server that is up.
func (*Queue) Attended(context.Context) (bool, error) { return true, nil }

// Submit stores a request, unless an earlier one stands for it.
func (q *Queue) Submit(ctx context.Context, r store.Request) (store.Request, error) {
	body, err := json.Marshal(r)
	if err != nil {
		return r, err
	}
	q.request, err = call[store.Request](ctx, q.Client, promptly, exchange{http.MethodPost, "approvals", body})
	q.expires = time.Now().Add(time.Duration(r.ExpiresAt-r.CreatedAt) * time.Millisecond)
	return q.request, err
}

// Await returns the submitted request once it is settled, or as it was when ctx ends.
func (q *Queue) Await(ctx context.Context, id string) (store.Request, error) {
	waiting := route(id, fmt.Sprint("?waitMs=", poll.Milliseconds()))
	for q.request.Status == store.Pending {
		latest, err := call[store.Request](ctx, q.Client, poll+patiently, exchange{http.MethodGet, waiting, nil})
		switch {
		case err == nil:
			q.request = latest
		case ctx.Err() != nil:
			return q.request, nil //nolint:nilerr // the call gives up, and its request stays
		case !errors.Is(err, errOutage) || q.Impatient || time.Now().After(q.expires):
			return q.request, err
		}
	}
	return q.request, nil
}

// Claim uses up an approval.
func (q *Queue) Claim(ctx context.Context, id, ticket string) (bool, error) {
	body, err := json.Marshal(map[string]string{"ticket": ticket})
	if err != nil {
		return false, err
	}
	return call[bool](ctx, q.Client, patiently, exchange{http.MethodPost, route(id, "/claim"), body})
}

// Heard never fails: the denial holds, and at worst a retry hears it again.
func (q *Queue) Heard(ctx context.Context, id string) error {
	_, _ = q.send(ctx, promptly, exchange{http.MethodPost, route(id, "/heard"), nil})
	return nil
}

// Changed tells the approver that their approval went unused.
func (q *Queue) Changed(ctx context.Context, id string) error {
	_, err := q.send(ctx, promptly, exchange{http.MethodPost, route(id, "/changed"), nil})
	return err
}

// ForgetSession drops the answers that were given for one session.
func (c *Client) ForgetSession(ctx context.Context, session string) error {
	_, err := c.send(ctx, time.Second, exchange{http.MethodDelete, "sessions/" + url.PathEscape(session) + "/memories", nil})
	return err
}
