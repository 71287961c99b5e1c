package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/stile/stile/internal/display"
	"github.com/stile/stile/internal/effect"
)

// MaxEntryText is how many bytes an entry keeps of a command, a path or a reason.
const MaxEntryText = 4096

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
	return first(collect(ctx, s.db, scanValue[int64], `SELECT COALESCE(MAX(folded), 0) FROM journals WHERE id = $1`, journal))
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
		w := newRecorder(tx)
		for _, event := range x.Events {
			if event.Entry != nil {
				err = w.add(ctx, event.Entry)
			} else {
				err = w.conclude(ctx, event.Outcome)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func auditAnswer(ctx context.Context, tx *sql.Tx, r Request) error {
	e := Entry{
		CreatedAt: time.Now(), Actor: "user", Action: ActionAnswer, Resource: ToolResource + r.ToolID, Risk: r.Risk,
		Permission: PermissionDeny, Result: ResultDenied, Rule: r.Rule, DecidedBy: effect.ByPerson,
		Metadata: Metadata{
			Host: r.Host, Session: r.Session, Call: r.Call, Request: r.ID, Dir: r.Operation.Dir, Mode: r.Mode,
			Subject: display.Clip(r.Preview, MaxEntryText), Reason: display.Clip(r.Note, MaxEntryText),
		},
	}
	if r.Kind != KindTool {
		e.Metadata.Op = effect.Op(r.Kind)
	}
	if r.Status == Approved {
		e.Permission, e.Result, e.Metadata.Verdict = PermissionApprove, ResultApproved, effect.Allow
	}
	return newRecorder(tx).add(ctx, &e)
}

// A recorder writes entries in one transaction.
type recorder struct {
	*preparing
	kinds map[kind]int64
}

// A kind holds the columns of a row of kinds.
type kind [9]string

func newRecorder(tx *sql.Tx) recorder {
	return recorder{&preparing{tx, map[string]*sql.Stmt{}}, map[kind]int64{}}
}

func (w recorder) add(ctx context.Context, e *Entry) error {
	kind, err := w.kindOf(ctx, e)
	if err != nil {
		return err
	}
	m := &e.Metadata
	metadata, err := json.Marshal(m)
	if err != nil {
		return err
	}
	_, err = w.ExecContext(ctx, `INSERT INTO entries (created_at, kind, session, call, search, metadata) VALUES ($1, $2, $3, $4, $5, $6)`,
		e.CreatedAt.UnixMilli(), kind, storable(m.Session), storable(m.Call), searchable(m.Subject), string(metadata))
	return err
}

// conclude gives its result to the latest such call that lacks one, and to its request.
func (w recorder) conclude(ctx context.Context, o Outcome) error {
	e, err := first(collect(ctx, w, scanEntry, selectEntries+`session = $1 AND call = $2 AND result = '' ORDER BY entries.id DESC LIMIT 1`,
		storable(o.Session), storable(o.Call)))
	if errors.Is(err, ErrNotFound) {
		return nil // it was never judged, or is past the retention
	}
	if err != nil {
		return err
	}
	status := Failed
	if e.Result = ResultFailure; o.Succeeded {
		e.Result, status = ResultSuccess, Succeeded
	}
	kind, err := w.kindOf(ctx, &e)
	if err == nil {
		_, err = w.ExecContext(ctx, `UPDATE entries SET kind = $1 WHERE id = $2`, kind, e.ID)
	}
	if err == nil && e.Metadata.Request != "" {
		_, err = w.ExecContext(ctx, `UPDATE requests SET status = $1 WHERE id = $2 AND status = 'executing'`, status, e.Metadata.Request)
	}
	return err
}

func (w recorder) kindOf(ctx context.Context, e *Entry) (int64, error) {
	k := kind{e.Actor, e.Action, e.Metadata.Host, e.Resource, string(e.Risk), e.Permission, e.Result, string(e.Rule), string(e.DecidedBy)}
	if id, ok := w.kinds[k]; ok {
		return id, nil
	}
	var args arguments
	for _, column := range k {
		args.add(storable(column))
	}
	const columns = `(actor, action, host, resource, risk, permission, result, rule, decided_by)`
	id, err := first(collect(ctx, w, scanValue[int64], `INSERT INTO kinds `+columns+` VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT `+columns+` DO UPDATE SET actor = $1 RETURNING id`, args...))
	w.kinds[k] = id
	return id, err
}

// preparing is a [runner] that compiles each statement once. They end with the transaction.
type preparing struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
}

func (p *preparing) prepare(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if p.statements[query] == nil {
		p.statements[query], err = p.tx.PrepareContext(ctx, query)
	}
	return p.statements[query], err
}

func (p *preparing) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (p *preparing) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}
