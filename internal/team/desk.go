package team

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/stile/stile/internal/store"
)

// poll is how long the server holds one request, which is under the time-out of most proxies.
const poll = 20 * time.Second

// Desk takes one call's question to the server. It is an [approval.Desk] and an [approval.Memory].
type Desk struct {
	*Client
	// Impatient gives up on an outage, since there is another way to ask.
	// Otherwise a request is waited for until it expires.
	Impatient bool

	request store.Request
	expires time.Time // by this machine's clock
}

// Recall returns the answers that approvers have given this machine for good.
func (d *Desk) Recall(ctx context.Context, digest, session, project string) ([]store.Memory, error) {
	query := url.Values{"actionDigest": {digest}, "runId": {session}, "projectId": {project}}
	return call[[]store.Memory](ctx, d.Client, promptly, exchange{http.MethodGet, "recall?" + query.Encode(), nil})
}

// Queued need not ask, since the question is on its way to the queue either way.
func (*Desk) Queued(context.Context, string, string) (bool, error) { return false, nil }

// Attended is true of a server that is up.
func (*Desk) Attended(context.Context) (bool, error) { return true, nil }

// Submit stores a request, unless an earlier one stands for it.
func (d *Desk) Submit(ctx context.Context, r store.Request) (store.Request, error) {
	body, err := json.Marshal(r)
	if err != nil {
		return r, err
	}
	d.request, err = call[store.Request](ctx, d.Client, promptly, exchange{http.MethodPost, "approvals", body})
	d.expires = time.Now().Add(time.Duration(r.ExpiresAt-r.CreatedAt) * time.Millisecond)
	return d.request, err
}

// Await returns the submitted request once it is settled, or as it was when ctx ends.
func (d *Desk) Await(ctx context.Context, id string) (store.Request, error) {
	route := fmt.Sprintf("approvals/%s?waitMs=%d", url.PathEscape(id), poll.Milliseconds())
	for d.request.Status == store.Pending {
		latest, err := call[store.Request](ctx, d.Client, poll+patiently, exchange{http.MethodGet, route, nil})
		switch {
		case err == nil:
			d.request = latest
		case ctx.Err() != nil:
			return d.request, nil //nolint:nilerr // the call gives up, and its request stays
		case !errors.Is(err, errOutage) || d.Impatient || time.Now().After(d.expires):
			return d.request, err
		}
	}
	return d.request, nil
}

// Claim uses up an approval.
func (d *Desk) Claim(ctx context.Context, id, ticket string) (bool, error) {
	body := fmt.Appendf(nil, `{"ticket":%q}`, ticket)
	return call[bool](ctx, d.Client, patiently, exchange{http.MethodPost, "approvals/" + url.PathEscape(id) + "/claim", body})
}

// Heard never fails: the denial holds, and at worst a retry hears it again.
func (d *Desk) Heard(ctx context.Context, id string) error {
	_, _ = d.send(ctx, promptly, exchange{http.MethodPost, "approvals/" + url.PathEscape(id) + "/heard", nil})
	return nil
}

// Changed tells the approver that their approval went unused.
func (d *Desk) Changed(ctx context.Context, id string) error {
	_, err := d.send(ctx, promptly, exchange{http.MethodPost, "approvals/" + url.PathEscape(id) + "/changed", nil})
	return err
}

// ForgetSession drops the answers that were given for one session.
func (c *Client) ForgetSession(ctx context.Context, session string) error {
	_, err := c.send(ctx, time.Second, exchange{http.MethodDelete, "sessions/" + url.PathEscape(session) + "/memories", nil})
	return err
}
