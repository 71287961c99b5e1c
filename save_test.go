package stile_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/fixture"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/undo"
)

// bringsBack removes a file of the scratch project, and returns what the point restores there.
func bringsBack(t *testing.T, sys paths.System, id, name string) string {
	t.Helper()
	file, points := sys.Home+"/project/"+name, undo.At(sys, config.Load(sys, effect.Workspace{}).Undo)
	point, err := points.Find(id)
	must(t, err)
	must(t, os.Remove(file))
	_, _, err = points.Restore(t.Context(), point, []string{file})
	must(t, err)
	text, err := os.ReadFile(file)
	must(t, err)
	return strings.TrimSpace(string(text))
}

func TestTheOnlyCopyIsSavedBeforeACallIsAllowedOrAskedAbout(t *testing.T) {
	sys := fixture.Home(t)
	guard, project := newGuard(t), sys.Home+"/project"
	for _, call := range []stile.Call{
		{Session: "a", Dir: project, Tool: "Write", Op: stile.OpWrite, Path: project + "/docs/plan.md"},
		shell(project, "rm docs/plan.md"),
		shell(project, "echo a > docs/plan.md"),
		shell(project, "cp README.md docs/plan.md"),
		shell(project, "mv docs/plan.md build/ && rm -rf build"),
		shell(project, "find docs -name '*.md' -delete"),
		shell(project, `rm -r "$SOMETHING"`),
		shell(project, "git clean -fd"),
	} {
		t.Run(call.Subject(), func(t *testing.T) {
			if checked := guard.Check(t.Context(), call); checked.Undo != "" {
				t.Error("Check made a point")
			}
			if got := bringsBack(t, sys, guard.Judge(t.Context(), call).Undo, "docs/plan.md"); got != "only copy" {
				t.Errorf("restored %q", got)
			}
		})
	}
}

func TestNothingIsSavedWhereNothingCanBeLost(t *testing.T) {
	sys := fixture.Home(t)
	guard, project := newGuard(t), sys.Home+"/project"
	guard.Judge(t.Context(), stile.Call{Session: "a", Dir: project, Tool: "Write", Op: stile.OpWrite, Path: project + "/new.md"})
	for _, command := range []string{
		"ls", "echo a > new.txt", "echo a >> docs/plan.md", "mv docs/plan.md notes/", "rm README.md", "rm -rf node_modules build",
		"git branch -D merged", "git switch main", "rm ../outside/a.txt", "rm docs/plan.md; cat ~/.ssh/id_rsa",
	} {
		if got := guard.Judge(t.Context(), shell(project, command)); got.Undo != "" {
			t.Errorf("%s made a point", command)
		}
	}
	if _, err := os.Stat(sys.State + "/undo"); err == nil {
		t.Error("the store was opened")
	}
}

func TestAFileThatTheAgentMadeIsSavedToo(t *testing.T) {
	sys := fixture.Home(t)
	guard, project := newGuard(t), sys.Home+"/project"
	create := shell(project, "echo a > probe.txt")
	guard.Judge(t.Context(), create)
	fixture.At(t, project).Put("a", "probe.txt")
	must(t, guard.Ran(create, true))
	removal := guard.Judge(t.Context(), shell(project, "rm probe.txt"))
	if want(t, removal, stile.Allow, ""); bringsBack(t, sys, removal.Undo, "probe.txt") != "a" {
		t.Error("the file did not come back")
	}
}

func TestWhatCannotBeSavedIsNotTreatedAsReversible(t *testing.T) {
	sys := fixture.Home(t)
	guard, project := newGuard(t), sys.Home+"/project"
	fixture.At(t, sys.Config).Put("[undo]\nmax_size = '1KB'", "config.toml")
	removal := guard.Judge(t.Context(), shell(project, "rm docs/plan.md"))
	if want(t, removal, stile.Ask, effect.LossFiles); removal.Undo != "" || !strings.HasPrefix(removal.Reason, "It cannot be undone") {
		t.Errorf("got point %q, and: %s", removal.Undo, removal.Reason)
	}
	edit := guard.Judge(t.Context(), stile.Call{Session: "a", Dir: project, Tool: "Write", Op: stile.OpWrite, Path: project + "/docs/plan.md"})
	if want(t, edit, stile.Allow, ""); edit.Undo != "" || len(edit.Warnings) != 1 {
		t.Errorf("got point %q, and warnings %q", edit.Undo, edit.Warnings)
	}
}

func TestWorkDoneWhileAPersonDecidesIsSaved(t *testing.T) {
	d := newDesk(t)
	d.attend()
	decided := d.start(d.shell("rm -r notes"))
	request := d.pending()
	d.Put("one more idea", "project/notes/design-ideas.md")
	d.answer(request.ID, approve)
	if got := bringsBack(t, d.sys, (<-decided).Undo, "notes/design-ideas.md"); got != "one more idea" {
		t.Errorf("restored %q", got)
	}
}
