package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// standsFor picks the requests that stand for a call with digest $1 in session
// $2 at time $3: an approval that no call has used, a denial that the session has
// not heard, and the session's own pending request. An answer stands for as long
// as its request could have waited.
const standsFor = `WHERE digest = $1 AND (
	(status = 'approved' OR status = 'denied' AND NOT heard AND session = $2) AND decided_at + expires_at - created_at > $3
	OR status = 'pending' AND session = $2 AND expires_at > $3)`

// Queued reports whether [Store.Submit] would find an earlier request for such a call.
func (s *Store) Queued(ctx context.Context, digest, session string) (queued bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM requests `+standsFor+`)`, digest, session, now()).Scan(&queued)
	return queued, err
}

// Submit stores a request as pending, unless an earlier one stands for it. The
// session's own comes before another's.
func (s *Store) Submit(ctx context.Context, r Request) (standing Request, err error) {
	question, err := json.Marshal(r.Question)
	if err != nil {
		return r, err
	}
	err = s.transact(ctx, func(tx *sql.Tx) error {
		standing, err = first(collect(ctx, tx, scanRequest, selectRequests+standsFor+`
			ORDER BY session = $2 DESC, status LIMIT 1`, r.Digest, r.Session, now()))
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		standing, standing.Status = r, Pending
		_, err := tx.ExecContext(ctx, `INSERT INTO requests (id, session, digest, status, created_at, expires_at, question)
			VALUES ($1, $2, $3, 'pending', $4, $5, $6)`, r.ID, r.Session, r.Digest, r.CreatedAt, r.ExpiresAt, string(question))
		return err
	})
	return standing, err
}

// Claim uses up an approval. Of all its callers, one gets true.
func (s *Store) Claim(ctx context.Context, id string) (bool, error) {
	claimed, err := change(ctx, s.db, `UPDATE requests SET status = 'executing' WHERE id = $1 AND status = 'approved'`, id)
	return claimed == 1, err
}

// Heard notes that a denial has reached its agent, so that a retry asks anew.
func (s *Store) Heard(ctx context.Context, id string) error {
	_, err := change(ctx, s.db, `UPDATE requests SET heard = TRUE WHERE id = $1`, id)
	return err
}

// Answer is what a person decided about a request.
type Answer struct {
	Status   Status // Approved or Denied
	Note     string
	Memories []Memory
}

// Settle answers a pending request, remembers what it is told to and audits the
// answer, all or none. Of racing answers one wins; the rest get a [SettledError].
func (s *Store) Settle(ctx context.Context, id string, answer Answer) (settled Request, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		won, err := change(ctx, tx, `UPDATE requests SET status = $1, note = $2, decided_at = $3
			WHERE id = $4 AND status = 'pending' AND expires_at > $3`, answer.Status, answer.Note, now(), id)
		if err != nil {
			return err
		}
		if settled, err = first(collect(ctx, tx, scanRequest, selectRequests+`WHERE id = $1`, id)); err != nil {
			return err
		}
		if won == 0 {
			return &SettledError{settled.Status}
		}
		if err := remember(ctx, tx, answer.Memories); err != nil {
			return err
		}
		return auditAnswer(ctx, tx, settled)
	})
	return settled, err
}

// lease is how long an attendant counts as present after it last said so.
const lease = 15 * time.Second

// Attend says that somebody, such as a server, is there to show requests to a
// person. It goes on saying so until ctx ends or leave is called.
func (s *Store) Attend(ctx context.Context, name string) (leave func(), err error) {
	renew := func() error {
		_, err := change(ctx, s.db, `INSERT INTO attendants (name, until) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET until = $2`, name, now()+lease.Milliseconds())
		return err
	}
	if err := renew(); err != nil {
		return nil, err
	}
	attending, stop := context.WithCancel(ctx)
	left := make(chan struct{})
	go func() {
		defer close(left)
		for {
			// A write that fails only makes calls refuse, or wait out the lease.
			select {
			case <-time.After(lease / 3):
				_ = renew()
			case <-attending.Done():
				_, _ = change(context.WithoutCancel(ctx), s.db, `DELETE FROM attendants WHERE name = $1 OR until < $2`, name, now())
				return
			}
		}
	}()
	return func() { stop(); <-left }, nil
}

// Attended reports whether anybody is there to show a request to a person.
func (s *Store) Attended(ctx context.Context) (attended bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM attendants WHERE until > $1)`, now()).Scan(&attended)
	return attended, err
}
