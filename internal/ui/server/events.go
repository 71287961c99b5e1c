package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
)

const (
	// beatEvery is how often a stream shows that it lives, so that no proxy ends it and a page can tell a hang.
	beatEvery = 4 * time.Second
	// maxBurst is how many entries of the audit one look passes on: the newest.
	maxBurst = 500
)

// A stream tells one listener of what has changed in the store.
type stream struct {
	store     *store.Store
	out       io.Writer
	pending   []string
	lastEntry int64
	// since keeps out what is only now folded in from before the stream began.
	since time.Time
}

func (s *server) streamEvents(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := s.whileRunning(r, math.MaxInt64)
	defer cancel()
	news := s.watcher.next()
	pending, err := s.Store.Pending(ctx)
	if err != nil {
		return err
	}
	lastEntry, err := s.Store.LastEntryID(ctx)
	if err != nil {
		return err
	}
	events := &stream{store: s.Store, out: w, lastEntry: lastEntry}
	if s.Team == nil {
		events.since = time.Now()
	}
	shown := make([]shownRequest, len(pending))
	for i := range pending {
		events.pending, shown[i] = append(events.pending, pending[i].ID), show(pending[i])
	}

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	connection := http.NewResponseController(w)
	beats := time.Tick(beatEvery)
	for err = emit(w, "pending", shown); err == nil && connection.Flush() == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-beats:
			_, err = io.WriteString(w, ":\n\n")
		case <-news:
			time.Sleep(lookEvery / 2) // a busy team always has news
			news = s.watcher.next()
			// A token that has been replaced must not go on listening.
			_, err = s.authorize(r, MayRead)
			if err == nil {
				err = errors.Join(events.tellRequests(ctx), events.tellEntries(ctx))
			}
		}
	}
	if err != nil && ctx.Err() == nil && statusOf(err) == http.StatusInternalServerError {
		s.Log.Error("an event stream failed", "error", err)
	}
	return nil
}

func (s *stream) tellRequests(ctx context.Context) error {
	before := s.pending
	now, err := s.store.PendingIDs(ctx)
	if err != nil || slices.Equal(before, now) {
		return err
	}
	s.pending = now
	for _, id := range slices.Concat(without(before, now), without(now, before)) {
		request, err := s.store.Request(ctx, id)
		if err != nil {
			return err
		}
		event := "settled"
		if request.Status == store.Pending {
			event = "request"
		}
		if err := emit(s.out, event, show(request)); err != nil {
			return err
		}
	}
	return nil
}

// without returns the ids that others lacks, in reverse, which is oldest first.
func without(ids, others []string) []string {
	sorted := slices.Sorted(slices.Values(others))
	rest := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(sorted, id)
		return found
	})
	slices.Reverse(rest)
	return rest
}

func (s *stream) tellEntries(ctx context.Context) error {
	entries, _, err := s.store.Entries(ctx, store.Filter{AfterID: s.lastEntry, Since: s.since, Limit: maxBurst, SkipTotal: true})
	for _, entry := range slices.Backward(entries) {
		s.lastEntry = max(s.lastEntry, entry.ID)
		if err := emit(s.out, "entry", entry); err != nil {
			return err
		}
	}
	return err
}

func emit[T any](out io.Writer, event string, value T) error {
	line, err := display.JSON(value)
	if err == nil {
		_, err = fmt.Fprintf(out, "event: %s\ndata: %s\n", event, line)
	}
	return err
}
