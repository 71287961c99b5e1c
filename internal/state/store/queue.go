package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/stile/stile/internal/effect"
)

// PlanPrefix starts the digest of a plan, and of nothing else.
const PlanPrefix = "plan-"

// standsFor picks the requests that stand for a call with digest $1 in session
// $2 of agent $4 at time $3: an approval that no call has used, a denial that the session has
// not heard, and the session's own pending request. An answer stands for as long
// as its request could have waited.
const standsFor = `WHERE digest = $1 AND (
	(status = 'approved' OR status = 'denied' AND NOT heard AND session = $2) AND decided_at + expires_at - created_at > $3
	OR status = 'pending' AND session = $2 AND expires_at > $3) AND agent = $4`

// Queued reports whether [Store.Submit] would find an earlier request for such a call.
func (s *Store) Queued(ctx context.Context, digest, session string) (bool, error) {
	return scalar[bool](ctx, s.db, `SELECT EXISTS (SELECT 1 FROM requests `+standsFor+`)`, digest, session, now(), s.agent)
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
			ORDER BY session = $2 DESC, status LIMIT 1`, r.Digest, r.Session, now(), s.agent))
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		standing, standing.Status, standing.Agent = r, Pending, s.agent
		stored, err := change(ctx, tx, `INSERT INTO requests (id, session, digest, status, created_at, expires_at, agent, question)
			VALUES ($1, $2, $3, 'pending', $4, $5, $6, $7) ON CONFLICT DO NOTHING`, r.ID, r.Session, r.Digest, r.CreatedAt, r.ExpiresAt, s.agent, string(question))
		if err == nil && stored == 0 {
			err = fmt.Errorf("the id %q %w", r.ID, ErrTaken)
		}
		if err == nil && r.Kind == string(effect.OpPlan) { // only a session's latest plan can take effect
			_, err = change(ctx, tx, `UPDATE requests SET status = 'expired', obsolete = $1, decided_at = $2 WHERE status IN ('pending', 'approved')
				AND expires_at > $2 AND session = $3 AND agent = $4 AND id <> $5 AND digest LIKE $6`, superseded, now(), r.Session, s.agent, r.ID, PlanPrefix+"%")
		}
		return err
	})
	return standing, err
}

// Adopt stores a request whose approval was given and used elsewhere.
func (s *Store) Adopt(ctx context.Context, r Request) error {
	question, err := json.Marshal(r.Question)
	if err == nil {
		_, err = change(ctx, s.db, `INSERT INTO requests (id, session, digest, status, created_at, decided_at, expires_at, agent, question)
			VALUES ($1, $2, $3, 'executing', $4, $4, $5, $6, $7)`, r.ID, r.Session, r.Digest, r.CreatedAt, r.ExpiresAt, s.agent, string(question))
	}
	return err
}

const (
	// pollEvery bounds how long an answer goes unseen by the call that waits for it.
	pollEvery = 25 * time.Millisecond
	// Each crowd of pending requests adds as much again, up to maxPause, or
	// hundreds of waiting hooks would starve the process that answers them.
	crowd    = 16
	maxPause = 500 * time.Millisecond
)

// Await returns a request once it is no longer pending, or as it is when ctx ends.
func (s *Store) Await(ctx context.Context, id string) (Request, error) {
	detached := context.WithoutCancel(ctx)
	for ctx.Err() == nil {
		if status, err := s.Status(detached, id); err != nil || status != Pending {
			break
		}
		pending, err := s.CountPending(detached)
		if err != nil {
			return Request{}, err
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(pollEvery*time.Duration(1+pending/crowd), maxPause)):
		}
	}
	return s.Request(detached, id)
}

// Claim uses up an approval. Of all tickets, one gets true, and gets it again if the reply was lost.
func (s *Store) Claim(ctx context.Context, id, ticket string) (bool, error) {
	claimed, err := change(ctx, s.db, `UPDATE requests SET status = 'executing', obsolete = '', ticket = $1
		WHERE id = $2 AND agent = $3 AND (status = 'approved' OR status = 'executing' AND ticket = $1)`, ticket, id, s.agent)
	return claimed == 1, err
}

// Heard notes that a denial has reached its agent, so that a retry asks anew.
func (s *Store) Heard(ctx context.Context, id string) error {
	_, err := change(ctx, s.db, `UPDATE requests SET heard = TRUE WHERE id = $1 AND agent = $2`, id, s.agent)
	return err
}

// Changed notes that an approval went unused, because its call was no longer the same.
func (s *Store) Changed(ctx context.Context, id string) error {
	_, err := change(ctx, s.db, `UPDATE requests SET obsolete = $1 WHERE id = $2 AND agent = $3 AND status = 'approved'`, changed, id, s.agent)
	return err
}

// Answer is what a person decided about a request.
type Answer struct {
	Status   Status // Approved or Denied
	Note     string
	Approver string
	Memories []Memory
}

// Settle answers a pending request, remembers what it is told to and audits the
// answer, all or none. Of racing answers one wins; the rest get a [SettledError].
func (s *Store) Settle(ctx context.Context, id string, answer Answer) (settled Request, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		won, err := change(ctx, tx, `UPDATE requests SET status = $1, note = $2, decided_at = $3, approver = $4
			WHERE id = $5 AND status = 'pending' AND expires_at > $3`, answer.Status, answer.Note, now(), answer.Approver, id)
		if err != nil {
			return err
		}
		settled, err = first(collect(ctx, tx, scanRequest, selectRequests+`WHERE id = $1`, id))
		if err != nil {
			return err
		}
		if won == 0 {
			return &SettledError{settled.Status, settled.Obsolete}
		}
		if err := remember(ctx, tx, answer.Approver, answer.Memories); err != nil {
			return err
		}
		return auditAnswer(ctx, tx, settled)
	})
	return settled, err
}

// Second adds the memories of an answer that agrees with a settled request's. On
// a team's server it is audited, since it may be another approver's.
func (s *Store) Second(ctx context.Context, settled Request, answer Answer) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := remember(ctx, tx, answer.Approver, answer.Memories); err != nil || answer.Approver == "" {
			return err
		}
		settled.Status, settled.Note, settled.Approver = answer.Status, answer.Note, answer.Approver
		return auditAnswer(ctx, tx, settled)
	})
}
