package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/stile/stile/internal/effect"
)

// Bucket counts the calls in one span of time by who decided them.
type Bucket struct {
	Start  time.Time              `json:"start"`
	Counts map[effect.Decider]int `json:"counts"`
}

// Deciders counts the calls from the hour of since until now in spans of step, a
// whole number of hours, oldest first and with no gaps.
func (s *Store) Deciders(ctx context.Context, since time.Time, step time.Duration) ([]Bucket, error) {
	if step <= 0 || step%time.Hour != 0 {
		return nil, fmt.Errorf("a step of %v is not a whole number of hours", step)
	}
	since = since.UTC().Truncate(time.Hour)
	buckets, end := []Bucket{}, since
	for ; !end.After(time.Now()); end = end.Add(step) {
		buckets = append(buckets, Bucket{end, map[effect.Decider]int{}})
	}
	type cell struct {
		bucket, calls int
		by            effect.Decider
	}
	cells, err := collect(ctx, s.db, func(rows *sql.Rows) (c cell, err error) {
		err = rows.Scan(&c.bucket, &c.by, &c.calls)
		return c, err
	}, `SELECT (hour - $1) / $2, decided_by, SUM(entries) FROM kinds CROSS JOIN tallies
		WHERE kind = id AND hour >= $1 AND hour < $3 AND action = $4 GROUP BY 1, 2`,
		hourOf(since), int64(step/time.Hour), hourOf(end), ActionCall)
	for _, c := range cells {
		buckets[c.bucket].Counts[c.by] = c.calls
	}
	return buckets, err
}

// Counts sums up some calls.
type Counts struct {
	Calls   int `json:"calls"`
	Allowed int `json:"allowed"`
	Asked   int `json:"asked"` // in the host's own dialog
	Denied  int `json:"denied"`
	// Failed is how many ran and failed.
	Failed    int                    `json:"failed"`
	DecidedBy map[effect.Decider]int `json:"decidedBy"`
}

// SessionCounts sums up the calls of a session.
func (s *Store) SessionCounts(ctx context.Context, session string) (Counts, error) {
	type group struct {
		permission, result string
		by                 effect.Decider
		calls              int
	}
	groups, err := collect(ctx, s.db, func(rows *sql.Rows) (g group, err error) {
		err = rows.Scan(&g.permission, &g.result, &g.by, &g.calls)
		return g, err
	}, `SELECT permission, result, decided_by, COUNT(*) FROM entries CROSS JOIN kinds
		WHERE kinds.id = kind + 0 AND session = $1 AND action = $2 GROUP BY 1, 2, 3`, session, ActionCall)
	counts := Counts{DecidedBy: map[effect.Decider]int{}}
	for _, g := range groups {
		counts.Calls += g.calls
		counts.DecidedBy[g.by] += g.calls
		switch g.permission {
		case PermissionAllow:
			counts.Allowed += g.calls
		case PermissionAsk:
			counts.Asked += g.calls
		default:
			counts.Denied += g.calls
		}
		if g.result == ResultFailure {
			counts.Failed += g.calls
		}
	}
	return counts, err
}
