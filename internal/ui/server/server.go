// Package server is the HTTP API and the web page over a store, for one user or for a team.
//
// It knows nothing of the machine that it runs on: the database, the guard and
// the meaning of a token are all passed in. openapi.yaml describes the routes.
package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/store"
)

const (
	foldEvery = time.Second
	lookEvery = 200 * time.Millisecond
	// drainTime is how long replies under way may take once the server is told to stop.
	drainTime = 5 * time.Second
)

// Config is all that a server works with.
type Config struct {
	Store *store.Store
	// Translate turns a use of a tool into a call. It reports false for one that
	// an agent would be left to handle itself.
	Translate func(tool string, input json.RawMessage, dir string) (effect.Call, bool, error)
	// Identify returns the bearer of a token, who has no rights if it is a wrong one.
	Identify func(ctx context.Context, token string) (Caller, error)
	Log      *slog.Logger

	// Team is nil for a user's own server, which has the fields below instead.
	Team *Team

	// Fold brings the store's audit up to date.
	Fold  func(context.Context) error
	Guard Guard
	Undo  undo.Store
	// Hosts are the names that the server goes by, besides localhost and IP addresses.
	Hosts []string
}

// Guard judges the calls that come in through the API.
type Guard interface {
	Judge(ctx context.Context, call effect.Call, caller effect.Caller) effect.Decision
	Ran(call effect.Call, succeeded bool) error
}

type server struct {
	Config
	// running ends when the server is told to stop.
	running context.Context
	watcher *watcher

	bucketsMu sync.Mutex
	buckets   map[string]*rate.Limiter // by the token's name
}

// Serve answers on the listener until ctx ends. Calls that are waiting then get a
// refusal with their request's id, and their requests stay in the queue.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if config.Team == nil { // the user's hooks wait only while somebody is there
		leave, err := config.Store.Attend(ctx, "server "+rand.Text())
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		defer leave()
	}

	s := &server{Config: config, running: ctx, watcher: newWatcher(config.Store), buckets: map[string]*rate.Limiter{}}
	web := &http.Server{
		Handler:           s.handler(),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	if s.Team == nil {
		background.Go(func() { s.repeat(foldEvery, "the audit is not up to date", s.Fold) })
		background.Go(func() { s.watcher.run(ctx, lookEvery) }) // other processes write to the store, and do not say so
	} else {
		background.Go(s.keepListening)
		background.Go(s.keepPruning)
		background.Go(func() { s.watcher.run(ctx, s.Team.Sweep) })
	}
	background.Go(func() {
		<-ctx.Done()
		draining, giveUp := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer giveUp()
		if web.Shutdown(draining) != nil {
			_ = web.Close() // it only repeats what closing the listener said
		}
	})
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// repeat runs a chore, with a pause after each time, until the server stops. It
// logs a fault once, however long it lasts.
func (s *server) repeat(pause time.Duration, complaint string, chore func(context.Context) error) {
	for logged := ""; ; {
		if err := chore(s.running); err == nil {
			logged = ""
		} else if err.Error() != logged && s.running.Err() == nil {
			logged = err.Error()
			s.Log.Warn(complaint, "error", err)
		}
		select {
		case <-time.After(pause):
		case <-s.running.Done():
			return
		}
	}
}

// whileRunning bounds a long wait, which would otherwise hold up a shutdown.
func (s *server) whileRunning(r *http.Request, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	release := context.AfterFunc(s.running, cancel)
	return ctx, func() { release(); cancel() }
}
