//go:build postgres

package postgres_test

import (
	"context"
	"testing"
	"time"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/postgres"
	"github.com/stile/stile/internal/testkit/pgtest"
)

func TestOneReplicasRequestAndAnswerWakeAnother(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second) // before a listener would wake of itself
	defer cancel()
	cluster, err := pgtest.Start("fsync=off")
	must(err)
	defer func() { must(cluster.Stop()) }()
	address, err := cluster.Database(ctx)
	must(err)
	st, err := postgres.Open(ctx, address)
	must(err)
	defer func() { must(st.Close()) }()

	woken, ended := make(chan struct{}, 10), make(chan error, 1)
	go func() { ended <- postgres.Listen(ctx, address, func() { woken <- struct{}{} }) }()
	wakes := func(err error) {
		t.Helper()
		must(err)
		select {
		case <-woken:
		case err := <-ended:
			t.Fatalf("it was not woken: %v", err)
		}
	}
	wakes(nil)
	_, err = st.Submit(ctx, store.Request{ID: "r", ExpiresAt: time.Now().Add(time.Hour).UnixMilli()})
	wakes(err)
	_, err = st.Settle(ctx, "r", store.Answer{Status: store.Approved})
	wakes(err)
}
