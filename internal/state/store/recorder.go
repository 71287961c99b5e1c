package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// rowsAtOnce is how many entries one statement inserts. A round trip for each would be most of the cost.
const rowsAtOnce = 50

// A recorder writes one agent's entries in one transaction.
type recorder struct {
	*preparing
	agent string
	kinds map[kind]int64
	// unwritten can still take their results at no cost.
	unwritten []Entry
}

// A kind holds the columns of a row of kinds.
type kind [9]string

func record(ctx context.Context, tx *sql.Tx, agent string, events ...Event) error {
	w := &recorder{preparing: &preparing{tx, map[string]*sql.Stmt{}}, agent: agent, kinds: map[kind]int64{}}
	for _, event := range events {
		if event.Entry != nil {
			w.unwritten = append(w.unwritten, *event.Entry)
		} else if err := w.conclude(ctx, event.Outcome); err != nil {
			return err
		}
	}
	for entries := range slices.Chunk(w.unwritten, rowsAtOnce) {
		if err := w.insert(ctx, entries); err != nil {
			return err
		}
	}
	return nil
}

func (w *recorder) insert(ctx context.Context, entries []Entry) error {
	var args arguments
	rows := make([]string, len(entries))
	for i := range entries {
		e, m := &entries[i], &entries[i].Metadata
		m.Agent = w.agent
		kind, err := w.kindOf(ctx, e)
		if err != nil {
			return err
		}
		metadata, err := json.Marshal(m)
		if err != nil {
			return err
		}
		rows[i] = "(" + strings.Join([]string{
			args.add(e.CreatedAt.UnixMilli()), args.add(kind), args.add(m.Agent), args.add(m.Session), args.add(m.Call),
			args.add(m.Dir), args.add(searchable(strings.TrimSpace(m.Subject + " " + string(e.Rule) + " " + m.Reason + " " + e.GrantWords()))), args.add(string(metadata)),
		}, ", ") + ")"
	}
	_, err := change(ctx, w, `INSERT INTO entries (created_at, kind, agent, session, call, dir, search, metadata) VALUES `+strings.Join(rows, ", "), args...)
	return err
}

// conclude gives its result to the latest such call that lacks one, and to its request.
func (w *recorder) conclude(ctx context.Context, o Outcome) error {
	result, status := ResultFailure, Failed
	if o.Succeeded {
		result, status = ResultSuccess, Succeeded
	}
	request, err := w.setResult(ctx, o, result)
	if err == nil && request != "" {
		_, err = change(ctx, w, `UPDATE requests SET status = $1 WHERE id = $2 AND agent = $3 AND status = 'executing'`, status, request, w.agent)
	}
	return err
}

func (w *recorder) setResult(ctx context.Context, o Outcome, result string) (request string, err error) {
	for i := len(w.unwritten) - 1; i >= 0; i-- {
		if e := &w.unwritten[i]; e.Metadata.Call == o.Call && e.Metadata.Session == o.Session && e.Result == "" {
			e.Result = result
			return e.Metadata.Request, nil
		}
	}
	e, err := first(collect(ctx, w, scanEntry, selectEntries+`session = $1 AND call = $2 AND agent = $3 AND result = ''
		ORDER BY entries.id + 0 DESC LIMIT 1`, o.Session, o.Call, w.agent))
	if errors.Is(err, ErrNotFound) {
		return "", nil // it was never judged, or is past the retention
	}
	if err != nil {
		return "", err
	}
	e.Result = result
	kind, err := w.kindOf(ctx, &e)
	if err == nil {
		_, err = change(ctx, w, `UPDATE entries SET kind = $1 WHERE id = $2`, kind, e.ID)
	}
	return e.Metadata.Request, err
}

func (w *recorder) kindOf(ctx context.Context, e *Entry) (int64, error) {
	k := kind{e.Actor, e.Action, e.Metadata.Host, e.Resource, string(e.Risk), e.Permission, e.Result, string(e.Rule), string(e.DecidedBy)}
	if id, ok := w.kinds[k]; ok {
		return id, nil
	}
	var args arguments
	for _, column := range k {
		args.add(column)
	}
	const columns = `(actor, action, host, resource, risk, permission, result, rule, decided_by)`
	id, err := scalar[int64](ctx, w, `INSERT INTO kinds `+columns+` VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT `+columns+` DO UPDATE SET actor = $1 RETURNING id`, args...)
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
