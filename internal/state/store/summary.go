package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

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

// Summary says what became of some calls.
type Summary struct {
	Calls int `json:"calls"`
	// Ran counts those that were let run, and Unasked those of them that needed no person.
	Ran     int `json:"ran"`
	Unasked int `json:"unasked"`
	// Stopped and Asked hold the refusals and the questions by rule, most frequent first.
	Stopped []RuleCount `json:"stopped"`
	Asked   []RuleCount `json:"asked"`
}

// RuleCount is how many calls fell under a rule, and the subject of the latest.
type RuleCount struct {
	Rule   effect.Rule `json:"rule"`
	Calls  int         `json:"calls"`
	Latest string      `json:"latest"`
	// Grants would have ended some of a rule's questions. The most useful comes first.
	Grants []GrantCount `json:"grants,omitempty"`
}

// GrantCount is how many questions needed a grant.
type GrantCount struct {
	GrantQuestion
	Calls int `json:"calls"`
}

// Summarize sums up the calls that match a filter.
func (s *Store) Summarize(ctx context.Context, f Filter) (Summary, error) {
	const (
		ran   = `(permission = 'allow' OR permission = 'ask' AND result <> '')`
		asked = `(decided_by = 'person' OR result = 'cancelled')`
	)
	f.Action = ActionCall
	var args arguments
	matches := (&plan{Filter: f}).condition(&args)
	calls := `(SELECT kind, COUNT(*) AS calls, MAX(id) AS latest FROM entries WHERE ` + matches + ` GROUP BY kind) AS counted
		JOIN kinds ON kinds.id = counted.kind`
	summary, err := first(collect(ctx, s.db, func(rows *sql.Rows) (s Summary, err error) {
		err = rows.Scan(&s.Calls, &s.Ran, &s.Unasked)
		return s, err
	}, `SELECT COALESCE(SUM(calls), 0), COALESCE(SUM(calls) FILTER (WHERE `+ran+`), 0),
		COALESCE(SUM(calls) FILTER (WHERE `+ran+` AND NOT `+asked+`), 0) FROM `+calls, args...))
	byRule := func(condition string) ([]RuleCount, error) {
		return collect(ctx, s.db, scanRuleCount, `SELECT rule, calls, metadata FROM
			(SELECT rule, SUM(calls) AS calls, MAX(latest) AS latest FROM `+calls+` WHERE `+condition+` GROUP BY rule) AS rules
			JOIN entries ON entries.id = latest ORDER BY calls DESC, rule`, args...)
	}
	if err == nil {
		summary.Stopped, err = byRule(`permission = 'deny'`)
	}
	if err == nil {
		summary.Asked, err = byRule(asked)
	}
	if err != nil {
		return summary, err
	}
	questions, err := collect(ctx, s.db, scanEntry, selectEntries+`entries.id IN (SELECT id FROM entries WHERE `+matches+`
		AND kind IN (SELECT id FROM kinds WHERE `+asked+`) AND metadata LIKE '%"offer":%' ORDER BY id DESC LIMIT `+maxOffers+`)`, args...)
	for i := range summary.Asked {
		summary.Asked[i].Grants = countGrants(questions, summary.Asked[i].Rule)
	}
	return summary, err
}

// maxOffers is how many of the latest questions a summary reads for their grants.
const maxOffers = "10000"

func countGrants(questions []Entry, rule effect.Rule) (counts []GrantCount) {
	calls := map[effect.Grant]int{}
	for i := range questions {
		for _, grant := range questions[i].Metadata.Offer {
			if questions[i].Rule == rule {
				calls[grant]++
			}
		}
	}
	for grant, n := range calls {
		counts = append(counts, GrantCount{GrantQuestion{grant, grant.Lets()}, n})
	}
	slices.SortFunc(counts, func(a, b GrantCount) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Grant.String(), b.Grant.String()))
	})
	return counts
}

func scanRuleCount(rows *sql.Rows) (RuleCount, error) {
	var c RuleCount
	var metadata string
	err := rows.Scan(&c.Rule, &c.Calls, &metadata)
	c.Latest = gjson.Get(metadata, "subject").Str
	return c, err
}
