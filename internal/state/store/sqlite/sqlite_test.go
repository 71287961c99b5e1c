package sqlite

import (
	"database/sql"
	"fmt"
	"os"
	"path"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestAnOlderStoreOpensWhole(t *testing.T) {
	t.Run("version 2", func(t *testing.T) { opensWhole(t) })
	t.Run("version 3", func(t *testing.T) { opensWhole(t, "003_team") })
}

// opensWhole fills a store of version 2, and brings it on by the later migrations of its release.
func opensWhole(t *testing.T, later ...string) { //nolint:thelper // it is the test
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	sys, ctx := fixture.Empty(t), t.Context()
	must(os.MkdirAll(path.Dir(Path(sys)), 0o700))
	db, err := sql.Open("sqlite3", Path(sys))
	must(err)
	for _, name := range []string{"001_queue", "002_audit"} {
		script, err := migrations.ReadFile("migrations/" + name + ".sql")
		must(err)
		_, err = db.ExecContext(ctx, string(script))
		must(err)
	}
	_, err = db.ExecContext(ctx, `CREATE TABLE migrations (version INTEGER PRIMARY KEY); INSERT INTO migrations VALUES (1), (2);
		INSERT INTO memories VALUES ('m', 'call', 'digest', '', 'global', '', 'deny', 'why', 'ls', 7);
		INSERT INTO requests VALUES ('r', 's', 'digest', 'approved', 1, 2, 1, '', FALSE, '{"preview":"ls"}');
		INSERT INTO kinds VALUES (1, 'ai', 'tool.execute', 'claude', 'tool:Bash', 'low', 'allow', '', 'run.known', 'rule');
		INSERT INTO entries VALUES (1, 1, 1, 's', 'c', 'ls', '{"subject":"ls","dir":"/p","reason":"It \u0000 Lists."}')`)
	must(err)
	for i, name := range later {
		script, err := migrations.ReadFile("migrations/" + name + ".sql")
		must(err)
		_, err = db.ExecContext(ctx, fmt.Sprintf("%s INSERT INTO migrations VALUES (%d)", script, 3+i))
		must(err)
	}
	must(db.Close())

	st, err := Open(ctx, sys)
	must(err)
	memories, err := st.Recall(ctx, "digest", "s", "")
	must(err)
	claimed, err := st.Claim(ctx, "r", "ticket")
	must(err)
	must(st.Record(ctx, store.Event{Outcome: store.Outcome{Session: "s", Call: "c", Succeeded: true}}))
	_, succeeded, err := st.Entries(ctx, store.Filter{Result: store.ResultSuccess, Text: "ls run.known lists", Project: "/p"})
	must(err)
	want := store.Memory{ID: "m", Subject: store.OfCall, Key: "digest", Scope: store.Global, Action: effect.Deny, Reason: "why", Preview: "ls", CreatedAt: 7, Meaning: "Denies exactly this call"}
	if len(memories) != 1 || memories[0] != want || !claimed || succeeded != 1 {
		t.Errorf("memories %+v, claimed %v, %d entries", memories, claimed, succeeded)
	}
	must(st.Close())
}
