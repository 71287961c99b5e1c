package team

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/textfile"
)

// Sync fetches the policy and ships the journal.
func (c *Client) Sync(ctx context.Context) error {
	if err := c.refreshPolicy(ctx); err != nil {
		return err
	}
	_, err := c.ship(ctx)
	return err
}

func (c *Client) policy(ctx context.Context) (store.Policy, error) {
	return call[store.Policy](ctx, c, promptly, exchange{http.MethodGet, "policy", nil})
}

func (c *Client) refreshPolicy(ctx context.Context) error {
	policy, err := c.policy(ctx)
	if err != nil {
		return err
	}
	path := config.TeamPolicyPath(c.sys)
	if kept, err := textfile.Read(path); err == nil && string(kept) == policy.Text {
		return nil
	}
	if !c.stillConnected() {
		return ErrNotConnected
	}
	return textfile.Replace(path, []byte(policy.Text))
}

// stillConnected keeps a slow reply from bringing back what was disconnected meanwhile.
func (c *Client) stillConnected() bool {
	now, err := connection(c.sys)
	return err == nil && now.Enrolment == c.Enrolment
}

// ship reports whether there was anything to send.
func (c *Client) ship(ctx context.Context) (moved bool, err error) {
	var marks audit.Marks
	if err := load(file(c.sys, marksFile), &marks); err != nil {
		return false, err
	}
	reached, err := audit.Ship(c.sys, marks, func(s audit.Shipment) (int64, error) {
		query := url.Values{"id": {s.Journal + " " + c.Enrolment}, "from": {fmt.Sprint(s.From)}, "to": {fmt.Sprint(s.To)}}
		return call[int64](ctx, c, patiently, exchange{http.MethodPost, "journal?" + query.Encode(), s.Lines})
	})
	if maps.Equal(reached, marks) || !c.stillConnected() {
		return false, err
	}
	return true, cmp.Or(textfile.ReplaceJSON(file(c.sys, marksFile), reached), err)
}

// Backlog returns how many bytes of the journal the server is not known to have.
func (c *Client) Backlog() (bytes int64, err error) {
	var marks audit.Marks
	if err := load(file(c.sys, marksFile), &marks); err != nil {
		return 0, err
	}
	ends, err := audit.Ends(c.sys)
	for id, end := range ends {
		bytes += max(0, end-marks[id])
	}
	return bytes, err
}
