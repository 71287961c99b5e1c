package server

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/stile/stile/internal/state/store"
)

// restTime lets a burst of notices become one look.
const restTime = 20 * time.Millisecond

// A watcher watches the store for all who wait on this server, so that a
// thousand of them cost one query. It looks when it is woken and at intervals,
// so a notice that goes missing costs only time.
type watcher struct {
	store *store.Store
	woken chan struct{}

	mu sync.Mutex
	// waiting holds, for each request, the channel that closes once it is not pending.
	waiting map[string]chan struct{}
	looked  chan struct{}
}

func newWatcher(st *store.Store) *watcher {
	return &watcher{store: st, woken: make(chan struct{}, 1), waiting: map[string]chan struct{}{}, looked: make(chan struct{})}
}

func (w *watcher) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

func (w *watcher) run(ctx context.Context, every time.Duration) {
	for ticks := time.Tick(every); ; time.Sleep(restTime) {
		select {
		case <-ctx.Done():
			return
		case <-w.woken:
		case <-ticks:
		}
		w.look(ctx)
	}
}

func (w *watcher) look(ctx context.Context) {
	w.mu.Lock()
	close(w.looked)
	w.looked = make(chan struct{})
	over := maps.Clone(w.waiting)
	w.mu.Unlock()
	if len(over) == 0 {
		return
	}
	pending, err := w.store.PendingIDs(ctx)
	if err != nil {
		return // they wait on, through an outage too
	}
	for _, id := range pending {
		delete(over, id)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, settled := range over {
		close(settled)
		delete(w.waiting, id)
	}
}

// next returns a channel that closes when the store may have changed.
func (w *watcher) next() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.looked
}

func (w *watcher) settled(id string) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting[id] == nil {
		w.waiting[id] = make(chan struct{})
	}
	return w.waiting[id]
}

// A queue is a store whose waits go through the watcher.
type queue struct {
	*store.Store
	watcher *watcher
}

// Attended is true of a server that is up.
func (queue) Attended(context.Context) (bool, error) { return true, nil }

// Await implements [approval.Requests].
func (q queue) Await(ctx context.Context, id string) (store.Request, error) {
	detached := context.WithoutCancel(ctx)
	for {
		settled := q.watcher.settled(id) // first, or an answer could slip between the reading and the wait
		if r, err := q.Request(detached, id); err != nil || r.Status != store.Pending || ctx.Err() != nil {
			return r, err
		}
		select {
		case <-settled:
		case <-ctx.Done():
		}
	}
}
