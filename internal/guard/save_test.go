package guard_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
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
		{Session: "a", Dir: project, Tool: "Edit", Op: stile.OpEdit, Path: project + "/docs/plan.md"},
		shell(project, "sed -ni s/a/b/ docs/plan.md"),
		shell(project, "echo a >> docs/plan.md"),
		shell(project, "npx prettier --write ."),
		shell(project, "npm test"),
		shell(project, "python3 tidy.py # unconfined"),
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

func TestACommitIsSavedOnlyIfAHookCouldChangeFiles(t *testing.T) {
	sys := fixture.Home(t)
	commit := shell(sys.Home+"/project", "git commit -m work")
	if d := newGuard(t).Judge(t.Context(), commit); d.Undo != "" {
		t.Error("a plain commit made a point")
	}
	fixture.At(t, commit.Dir).Put("#!/bin/sh\nformat .", ".git/hooks/pre-commit")
	if got := bringsBack(t, sys, newGuard(t).Judge(t.Context(), commit).Undo, "docs/plan.md"); got != "only copy" {
		t.Errorf("restored %q", got)
	}
}

func TestLikelyOutputIsSavedAndRunsWithNoQuestion(t *testing.T) {
	sys := fixture.Home(t)
	for _, command := range []string{"rm -rf build", "make clean", "find . -name '*.o' -delete"} {
		d := newGuard(t).Judge(t.Context(), shell(sys.Home+"/project", command))
		want(t, d, stile.Allow, "")
		if bringsBack(t, sys, d.Undo, "build/main.o") != "output" {
			t.Errorf("%s: the file did not come back", command)
		}
	}
}

func TestAnAllowedCallIsNamedForItsWeightiestEffect(t *testing.T) {
	project := fixture.Home(t).Home + "/project"
	for command, rule := range map[string]effect.Rule{
		"sed -ni s/a/b/ docs/plan.md":            effect.PathWrite,
		"find build -name '*.o' -exec rm {} +":   effect.PathDelete,
		"ls; cat README.md; touch a; rm LICENSE": effect.PathDelete,
		"cat README.md && npm test":              effect.RunProject,
	} {
		want(t, newGuard(t).Check(t.Context(), shell(project, command)), stile.Allow, rule)
	}
}

func TestAQuestionWithNoPointSaysSo(t *testing.T) {
	sys := fixture.Home(t)
	for command, hasPoint := range map[string]bool{
		"rm -r notes": true, "git stash clear": true, "rm ../outside/a.txt": false, "rm -r notes ../outside": false, "git gc --prune=now": false,
	} {
		d := newGuard(t).Judge(t.Context(), shell(sys.Home+"/project", command))
		if !d.Action.Asks() || strings.HasPrefix(d.Reason, "It cannot be undone") == hasPoint || hasPoint && d.Undo == "" {
			t.Errorf("%s: point %q, and: %s", command, d.Undo, d.Reason)
		}
	}
}

func TestTheAgentMayTakeBackOnlyItsOwnEdit(t *testing.T) {
	sys := fixture.Home(t)
	guard, project := newGuard(t), sys.Home+"/project"
	edit := func(name, text string) {
		call := stile.Call{Session: "a", ID: name + text, Dir: project, Tool: "Edit", Op: stile.OpEdit, Path: project + "/" + name}
		guard.Judge(t.Context(), call)
		fixture.At(t, project).Put(text, name)
		must(t, guard.Ran(call, true))
	}
	edit("README.md", "the agent's")
	edit("README.md", "the agent's again")
	edit("src/main.go", "the user's, and the agent's")
	edit("LICENSE", "the agent's")
	must(t, os.Chtimes(project+"/LICENSE", time.Time{}, time.Now().Add(time.Second))) // as by a later edit of the user's
	unstash := shell(project, "git checkout stash -- docs/guide.md")
	guard.Judge(t.Context(), unstash)
	fixture.At(t, project).Put("the user's, from a stash", "docs/guide.md")
	must(t, guard.Ran(unstash, true))
	for command, runs := range map[string]bool{
		"git restore docs/guide.md": false,
		"git checkout -- README.md": true, "git restore 'READ*'": true, "rm README.md": true,
		"git checkout -- src/main.go": false, "git restore LICENSE": false, "git reset --hard": false,
	} {
		if d := guard.Judge(t.Context(), shell(project, command)); d.Action.Runs() != runs || d.Undo == "" {
			t.Errorf("%s: point %q, and: %s", command, d.Undo, d.Reason)
		}
	}
}

func TestNothingIsSavedWhereNothingCanBeLost(t *testing.T) {
	sys := fixture.Home(t)
	guard, project := newGuard(t), sys.Home+"/project"
	guard.Judge(t.Context(), stile.Call{Session: "a", Dir: project, Tool: "Write", Op: stile.OpWrite, Path: project + "/new.md"})
	for _, command := range []string{
		"ls", "echo a > new.txt", "mkdir -p docs", "mv docs/plan.md notes/", "rm README.md", "rm -rf node_modules",
		"git branch -D merged", "rm ../outside/a.txt", "rm docs/plan.md; cat ~/.ssh/id_rsa",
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
	want(t, removal, stile.Allow, "")
	if bringsBack(t, sys, removal.Undo, "probe.txt") != "a" {
		t.Error("the file did not come back")
	}
}

func TestWhatCannotBeSavedIsNotTreatedAsReversible(t *testing.T) {
	sys := fixture.Home(t)
	guard, project := newGuard(t), sys.Home+"/project"
	fixture.At(t, sys.Config).Put("[undo]\nmax_size = '1KB'", "config.toml")
	removal := guard.Judge(t.Context(), shell(project, "rm docs/plan.md"))
	want(t, removal, stile.Ask, effect.LossFiles)
	if !strings.HasPrefix(removal.Reason, "It cannot be undone") {
		t.Errorf("got point %q, and: %s", removal.Undo, removal.Reason)
	}
	edit := guard.Judge(t.Context(), stile.Call{Session: "a", Dir: project, Tool: "Write", Op: stile.OpWrite, Path: project + "/docs/plan.md"})
	want(t, edit, stile.Ask, effect.NoUndo)
	want(t, guard.Judge(t.Context(), shell(project, "rm -rf build")), stile.Ask, effect.NoUndo)
	// With no sandbox to keep the files, the project's tools still run.
	if tests := guard.Judge(t.Context(), shell(project, "npm test")); tests.Action != stile.Allow || len(tests.Warnings) != 1 {
		t.Errorf("got %s, and warnings %q", tests.Action, tests.Warnings)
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
