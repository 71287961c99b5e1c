package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/secret"
)

// Event is a new entry, or else how an earlier call came out.
type Event struct {
	Entry   *Entry
	Outcome Outcome
}

// Outcome is the result of the call that a host knows by a session and an id.
type Outcome struct {
	Session, Call string
	Succeeded     bool
}

// Excerpt is what lies between two offsets of a journal file.
type Excerpt struct {
	Journal  string // the file's id, which starts with its date
	From, To int64
	Events   []Event
}

// ErrOvertaken is the error for an excerpt that another process has folded in first.
var ErrOvertaken = errors.New("the journal was folded meanwhile")

// Folded returns the offset at which the next excerpt of a journal file starts.
func (s *Store) Folded(ctx context.Context, journal string) (int64, error) {
	return scalar[int64](ctx, s.db, `SELECT COALESCE(MAX(folded), 0) FROM journals WHERE id = $1`, journal)
}

// Fold stores an excerpt's events and the offset after them, all or none. So
// no event is lost or doubled, however many processes try and wherever they die.
func (s *Store) Fold(ctx context.Context, x Excerpt) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		moved, err := change(ctx, tx, `INSERT INTO journals (id, folded) VALUES ($1, $2)
			ON CONFLICT (id) DO UPDATE SET folded = $2 WHERE journals.folded = $3`, x.Journal, x.To, x.From)
		if err != nil {
			return err
		}
		if moved == 0 {
			return ErrOvertaken
		}
		return record(ctx, tx, s.agent, x.Events...)
	})
}

// Record stores events that come from no journal.
func (s *Store) Record(ctx context.Context, events ...Event) error {
	return s.transact(ctx, func(tx *sql.Tx) error { return record(ctx, tx, s.agent, events...) })
}

func auditAnswer(ctx context.Context, tx *sql.Tx, r Request) error {
	name := journal.ClipName[string]
	e := Entry{
		CreatedAt: time.Now(), Actor: "user", Action: ActionAnswer, Resource: ToolResource + name(r.ToolID), Risk: r.Risk,
		Permission: PermissionDeny, Result: ResultDenied, Rule: journal.ClipName(r.Rule), DecidedBy: effect.ByPerson,
		Metadata: journal.Metadata{
			Approver: r.Approver, Host: name(r.Host), Session: name(r.Session), Call: name(r.Call), Request: r.ID, Mode: r.Mode,
			Dir: display.Clip(r.Operation.Dir, journal.MaxText), Subject: display.Clip(r.Preview, journal.MaxText), Reason: secret.Clipped(r.Note, journal.MaxText),
		},
	}
	if r.Kind != KindTool {
		e.Metadata.Op = effect.Op(r.Kind)
	}
	if r.Status == Approved {
		e.Permission, e.Result, e.Metadata.Verdict = PermissionApprove, ResultApproved, effect.Allow
	}
	return record(ctx, tx, r.Agent, Event{Entry: &e})
}

// changeEntry is the entry for a person's change to a memory, a grant, a token or the policy.
func changeEntry(who, action, resource, subject string) *Entry {
	return &Entry{
		CreatedAt: time.Now(), Actor: "user", Action: action, Resource: resource, Risk: effect.High,
		Permission: PermissionAllow, Result: ResultSuccess, DecidedBy: effect.ByPerson,
		Metadata: journal.Metadata{Approver: who, Subject: subject, Verdict: effect.Allow},
	}
}

func auditChange(ctx context.Context, tx *sql.Tx, who, action, resource, subject string) error {
	return record(ctx, tx, "", Event{Entry: changeEntry(who, action, resource, subject)})
}
