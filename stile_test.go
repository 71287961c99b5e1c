package stile_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/testkit/fixture"
)

// These are the names and signatures that the first release documents.
var (
	_ func(*stile.Guard, context.Context, stile.Call) stile.Decision                    = (*stile.Guard).Check
	_ func(*stile.Guard, context.Context, stile.Call) stile.Decision                    = (*stile.Guard).Judge
	_ func(*stile.Guard, stile.Call, bool) error                                        = (*stile.Guard).Ran
	_ func(*stile.Guard, context.Context, string) error                                 = (*stile.Guard).End
	_ func(*stile.Guard, context.Context, stile.Call, func(stile.Decision) error) error = (*stile.Guard).Do

	_ = stile.Answer{Paths: []stile.PathReply{{Path: "/a", Answer: "always-allow"}}}
	_ = stile.Call{Changes: []stile.Change{struct{ Old, New string }{"a", "b"}}, Models: stile.Models{ChatModel: "m"}, Courier: "/bin/stile"}
)

func mustNew(t *testing.T, options ...stile.Option) *stile.Guard {
	t.Helper()
	g, err := stile.New(options...)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestTwoGuardsInOneProcessShareNothing(t *testing.T) {
	strict, lax, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	fixture.At(t, elsewhere).Put("[[rule]]\ncommand = 'ls'\naction = 'deny'", "stile/config.toml")
	call := stile.Call{Session: "a", Dir: t.TempDir(), Op: stile.OpShell, Command: "ls"}
	denied := mustNew(t, stile.WithHome(strict), stile.WithConfigHome(elsewhere), stile.WithStateHome(elsewhere)).Judge(t.Context(), call)
	allowed := mustNew(t, stile.WithHome(lax)).Judge(t.Context(), call)
	if denied.Rule != effect.UserRule || allowed.Action != stile.Allow {
		t.Errorf("got %q and %q", denied.Reason, allowed.Reason)
	}
	for state, want := range map[string]bool{elsewhere + "/stile/sessions": true, lax + "/.local/state/stile/sessions": true, strict + "/.local": false} {
		if _, err := os.Stat(state); (err == nil) != want {
			t.Errorf("%s: %v", state, err)
		}
	}
	if _, err := stile.New(stile.WithStateHome("state")); err == nil || !strings.Contains(err.Error(), "absolute") {
		t.Errorf("a relative folder gave %v", err)
	}
}

func TestDoHandsOverTheCommandToRun(t *testing.T) {
	call := stile.Call{Dir: t.TempDir(), Op: stile.OpShell, Command: "ls"}
	var got string
	err := mustNew(t).Do(t.Context(), call, func(d stile.Decision) error { got = d.Command; return nil })
	if err != nil || got != call.Command {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCheckCountsOnNoMaskThatJudgeLacks(t *testing.T) {
	project := fixture.Home(t).Home + "/project"
	fixture.At(t, project).Put("API_KEY=Copied0123456789", ".env", "app.log")
	call := stile.Call{Session: "a", Dir: project, Op: stile.OpShell, Command: "cat app.log"}
	g := mustNew(t)
	if checked, judged := g.Check(t.Context(), call), g.Judge(t.Context(), call); checked.Action != stile.Ask || judged.Action != stile.Ask {
		t.Errorf("Check says %q, and Judge %q", checked.Reason, judged.Reason)
	}
}

func TestADecisionHasTheJSONOfTheAPI(t *testing.T) {
	sys := fixture.Home(t)
	const command = "cd docs; cat ../.env ../docs-link/a.txt; sh ../scripts/remove.sh ../notes; curl https://example.com"
	public, _ := json.Marshal(mustNew(t).Check(t.Context(), stile.Call{Dir: sys.Home + "/project", Op: stile.OpShell, Command: command}))
	served, _ := json.Marshal(guard.Guard{System: sys}.Check(t.Context(), effect.Call{Dir: sys.Home + "/project", Op: effect.OpShell, Command: command}))
	if string(public) != string(served) || !strings.Contains(string(public), `"loss"`) {
		t.Errorf("got\n%s\nwant\n%s", public, served)
	}
}
