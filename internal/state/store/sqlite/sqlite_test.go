package sqlite

import (
	"database/sql"
	"os"
	"path"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestAStoreOfVersion2OpensWhole(t *testing.T) {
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
		INSERT INTO entries VALUES (1, 1, 1, 's', 'c', 'ls', '{"subject":"ls"}')`)
	must(err)
	must(db.Close())

	st, err := Open(ctx, sys)
	must(err)
	memories, err := st.Recall(ctx, "digest", "s", "")
	must(err)
	claimed, err := st.Claim(ctx, "r", "ticket")
	must(err)
	must(st.Record(ctx, store.Event{Outcome: store.Outcome{Session: "s", Call: "c", Succeeded: true}}))
	_, succeeded, err := st.Entries(ctx, store.Filter{Result: store.ResultSuccess, Text: "ls"})
	must(err)
	want := store.Memory{ID: "m", Subject: store.OfCall, Key: "digest", Scope: store.Global, Action: effect.Deny, Reason: "why", Preview: "ls", CreatedAt: 7}
	if len(memories) != 1 || memories[0] != want || !claimed || succeeded != 1 {
		t.Errorf("memories %+v, claimed %v, %d entries", memories, claimed, succeeded)
	}
	must(st.Close())
}
