//go:build postgres

package postgres_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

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

func TestADatabaseOfVersion1OpensWhole(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	cluster, err := pgtest.Start("fsync=off")
	must(err)
	defer func() { must(cluster.Stop()) }()
	address, err := cluster.Database(ctx)
	must(err)
	schema, err := os.ReadFile("migrations/001_team.sql")
	must(err)
	conn, err := pgx.Connect(ctx, address)
	must(err)
	_, err = conn.Exec(ctx, string(schema)+`CREATE TABLE migrations (version INTEGER PRIMARY KEY); INSERT INTO migrations VALUES (1);
		INSERT INTO memories VALUES ('m', 'call', 'digest', '', 'global', '', 'deny', 'why', 'ls', 7, '');
		INSERT INTO requests (id, agent, session, digest, status, created_at, expires_at, question) VALUES ('r', '', 's', 'digest', 'approved', 1, 2, '{}');
		INSERT INTO kinds VALUES (DEFAULT, 'ai', 'tool.execute', 'claude', 'tool:Bash', 'low', 'allow', '', 'run.known', 'rule');
		INSERT INTO entries VALUES (DEFAULT, 1, 1, '', 's', 'c', 'ls', '{"subject":"ls \\u0000","dir":"/p","reason":"It \u0000 Lists."}')`)
	must(err)
	must(conn.Close(ctx))

	st, err := postgres.Open(ctx, address)
	must(err)
	defer func() { must(st.Close()) }()
	must(st.Forget(ctx, "", "m"))
	claimed, err := st.Claim(ctx, "r", "ticket")
	must(err)
	_, found, err := st.Entries(ctx, store.Filter{Text: "ls run.known lists", Project: "/p"})
	must(err)
	_, tallied, err := st.Entries(ctx, store.Filter{Host: "claude"})
	if !claimed || found != 1 || tallied != 1 || err != nil {
		t.Errorf("claimed %v, %d found, %d tallied, %v", claimed, found, tallied, err)
	}
}
