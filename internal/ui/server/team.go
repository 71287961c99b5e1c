package server

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

const (
	relistenAfter = time.Second
	pruneEvery    = time.Hour
	// burstTime is how long a token can save up its rate.
	burstTime = 10 * time.Second
)

// Team is what a team's server has that a user's own has not.
type Team struct {
	// Listen calls wake at each change to the store, for as long as it can hear of them.
	Listen func(ctx context.Context, wake func()) error
	// Sweep is how often the store is read even so.
	Sweep time.Duration
	// Rate is how many requests a second one token may make of this replica.
	Rate      int
	Retention time.Duration
	// Observe wraps the server's handler, and Metrics serves what it has counted.
	Observe func(http.Handler) http.Handler
	Metrics http.Handler
}

func (s *server) teamRoutes() []route {
	if s.Team == nil {
		return nil
	}
	return []route{
		{"POST /api/approvals", MaySubmit, s.submit},
		{"POST /api/approvals/{id}/claim", MaySubmit, s.claim},
		{"POST /api/approvals/{id}/heard", MaySubmit, s.noteHeard},
		{"POST /api/approvals/{id}/changed", MaySubmit, s.noteChanged},
		{"GET /api/recall", MaySubmit, s.recall},
		{"POST /api/journal", MaySubmit, s.takeJournal},
		{"GET /api/policy", AllRights, s.showPolicy},
		{"PUT /api/policy", MayManage, s.setPolicy},
		{"GET /api/tokens", MayManage, s.listTokens},
		{"POST /api/tokens", MayManage, s.issueToken},
		{"DELETE /api/tokens/{id}", MayManage, s.revokeToken},
		{"GET /metrics", MayRead, func(w http.ResponseWriter, r *http.Request) error { s.Team.Metrics.ServeHTTP(w, r); return nil }},
	}
}

func (s *server) keepListening() {
	s.repeat(relistenAfter, "the other replicas are not heard, so answers arrive late", func(ctx context.Context) error {
		return s.Team.Listen(ctx, s.watcher.wake)
	})
}

func (s *server) keepPruning() {
	s.repeat(pruneEvery, "old records were not removed", func(ctx context.Context) error {
		return s.Store.Prune(ctx, time.Now().Add(-s.Team.Retention))
	})
}

func (s *server) checkReady(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if s.Store.Ping(ctx) != nil {
		return fail(http.StatusServiceUnavailable, "the database does not answer")
	}
	return acknowledge(w, nil)
}

// limit holds each token to the team's rate. All who have no token share one.
func (s *server) limit(w http.ResponseWriter, caller Caller) error {
	if s.Team == nil {
		return nil
	}
	s.bucketsMu.Lock()
	defer s.bucketsMu.Unlock()
	if s.buckets[caller.Name] == nil {
		s.buckets[caller.Name] = rate.NewLimiter(rate.Limit(s.Team.Rate), s.Team.Rate*int(burstTime.Seconds()))
	}
	if s.buckets[caller.Name].Allow() {
		return nil
	}
	w.Header().Set("Retry-After", "1")
	return fail(http.StatusTooManyRequests, "a token may make %d requests a second: wait a moment", s.Team.Rate)
}
