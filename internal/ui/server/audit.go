package server

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

const (
	maxPage    = 1000
	maxBuckets = 1000
)

func (s *server) searchAudit(w http.ResponseWriter, r *http.Request) error {
	q := queryOf(r)
	filter := store.Filter{
		Actor: q.text("actor"), Action: q.text("action"), Permission: q.text("permissionDecision"), Result: q.text("result"),
		Agent: q.text("agent"), Host: q.text("host"), Session: q.text("session"), Tool: q.text("tool"), Text: q.text("q"),
		Risk: q.risk("riskLevel"), Rule: effect.Rule(q.text("rule")), DecidedBy: effect.Decider(q.text("decidedBy")),
		Since: q.time("since", time.Time{}), Until: q.time("until", time.Time{}),
		Limit: q.number("limit", 50, 1, maxPage), Offset: q.number("offset", 0, 0, math.MaxInt32),
	}
	if err := q.finish(); err != nil {
		return err
	}
	s.catchUp(r.Context())
	entries, total, err := s.Store.Entries(r.Context(), filter)
	if err != nil {
		return err
	}
	return send(w, http.StatusOK, struct {
		Entries []store.Entry `json:"entries"`
		Total   int           `json:"total"`
		Count   int           `json:"count"`
	}{entries, total, len(entries)})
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
	if err != nil {
		return err
	}
	return sendData(w, http.StatusOK, buckets)
}

// catchUp lets a caller read its own last call. If folding fails, what the store
// already holds is still worth reading, and [server.keepFolding] logs the fault.
func (s *server) catchUp(ctx context.Context) {
	if s.Team == nil {
		_ = s.Fold(ctx)
	}
}
