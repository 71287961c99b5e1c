package server

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/store"
)

const (
	maxPage    = 1000
	maxBuckets = 1000
)

func filterOf(q *query) store.Filter {
	return store.Filter{
		Actor: q.text("actor"), Action: q.text("action"), Permission: q.text("permissionDecision"), Result: q.text("result"),
		Agent: q.text("agent"), Host: q.text("host"), Session: q.text("session"), Tool: q.text("tool"), Project: q.text("project"), Text: q.text("q"),
		Risk: q.risk("riskLevel"), Rule: effect.Rule(q.text("rule")), DecidedBy: effect.Decider(q.text("decidedBy")),
		Since: q.time("since", time.Time{}), Until: q.time("until", time.Time{}),
	}
}

func (s *server) searchAudit(w http.ResponseWriter, r *http.Request) error {
	q := queryOf(r)
	filter := filterOf(q)
	filter.Limit, filter.Offset = q.number("limit", 50, 1, maxPage), q.number("offset", 0, 0, math.MaxInt32)
	filter.Before, filter.SkipTotal = int64(q.number("before", 0, 1, math.MaxInt)), q.number("total", 1, 0, 1) == 0
	if err := q.finish(); err != nil {
		return err
	}
	s.catchUp(r.Context())
	entries, total, err := s.Store.Entries(r.Context(), filter)
	if err != nil {
		return err
	}
	page := struct {
		Entries []store.Entry `json:"entries"`
		Total   *int          `json:"total,omitempty"`
		Count   int           `json:"count"`
	}{entries, &total, len(entries)}
	if filter.SkipTotal {
		page.Total = nil
	}
	return send(w, http.StatusOK, page)
}

func (s *server) summarize(w http.ResponseWriter, r *http.Request) error {
	q := queryOf(r)
	filter := filterOf(q)
	if err := q.finish(); err != nil {
		return err
	}
	s.catchUp(r.Context())
	summary, err := s.Store.Summarize(r.Context(), filter)
	return sendResult(w, summary, err)
}

func (s *server) countDeciders(w http.ResponseWriter, r *http.Request) error {
	q := queryOf(r)
	since := q.time("since", time.Now().Add(-24*time.Hour))
	hours := q.number("stepHours", 1, 1, 366*24)
	if err := q.finish(); err != nil {
		return err
	}
	if hoursAgo := (time.Now().Unix() - since.Unix()) / 3600; hoursAgo/int64(hours) >= maxBuckets {
		return malformed("since is %d or more steps ago: raise stepHours", maxBuckets)
	}
	s.catchUp(r.Context())
	buckets, err := s.Store.Deciders(r.Context(), since, time.Duration(hours)*time.Hour)
	return sendResult(w, buckets, err)
}

// catchUp lets a caller read its own last call. If folding fails, what the store
// already holds is still worth reading, and the fold in the background logs the fault.
func (s *server) catchUp(ctx context.Context) {
	if s.Team == nil {
		_ = audit.CatchUp(ctx, s.Fold)
	}
}
