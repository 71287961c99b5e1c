// Package teamtest runs a team's real server for a test, on a scratch store.
package teamtest

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/ui/server"
)

// Start serves until the test ends. It returns the team's admin, and a handler that passes each request on to the server.
func Start(t *testing.T) (server.Admin, http.Handler) {
	t.Helper()
	st, openErr := sqlite.Open(t.Context(), fixture.Empty(t))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(openErr, err); err != nil {
		t.Fatal(err)
	}
	served := make(chan error)
	go func() {
		served <- server.Serve(t.Context(), listener, server.Config{
			Store: st, Identify: server.TeamTokens(st), Log: slog.New(slog.DiscardHandler),
			Team: &server.Team{
				Listen: func(ctx context.Context, _ func()) error { <-ctx.Done(); return nil },
				Sweep:  20 * time.Millisecond, Rate: 100_000, Retention: 30 * 24 * time.Hour, Observe: func(h http.Handler) http.Handler { return h },
			},
		})
	}()
	t.Cleanup(func() {
		if err := errors.Join(<-served, st.Close()); err != nil {
			t.Error(err)
		}
	})
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: listener.Addr().String()})
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	return server.Admin{Store: st, Name: "root"}, proxy
}
