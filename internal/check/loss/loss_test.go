package loss_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// project is the workspace in a scratch home. Commands put to it are only text.
type project struct {
	fixture.Folder
	tb     testing.TB
	system paths.System
	top    string
	made   []string // the files that the agent's session created
	sought loss.KnownSecrets
}

func projectIn(tb testing.TB, system paths.System) project {
	tb.Helper()
	top := system.Home + "/project"
	return project{Folder: fixture.At(tb, top), tb: tb, system: system, top: top}
}

// busyProject has the unsaved work, branches and stash of [fixture.Home].
func busyProject(tb testing.TB) project {
	tb.Helper()
	return projectIn(tb, fixture.Home(tb))
}

func emptyProject(tb testing.TB) project {
	tb.Helper()
	system := fixture.Empty(tb)
	fixture.At(tb, system.Home).Put("[user]\nname = Dev\nemail = dev@example.com\n[maintenance]\nauto = false", ".gitconfig")
	return projectIn(tb, system)
}

// cleanProject has the files committed on main, and nothing else.
func cleanProject(tb testing.TB, files ...string) project {
	tb.Helper()
	p := emptyProject(tb)
	p.Put("*.db\nbuild/", ".gitignore")
	p.Put("text", files...)
	p.Git("init", "-b", "main")
	p.commit("Start")
	return p
}

func (p project) commit(subject string) {
	p.Git("add", "-A")
	p.Git("commit", "-m", subject)
}

func (p project) assess(ctx context.Context, dir, command string) []effect.Effect {
	workspace := session.Discover(p.system, p.top)
	effects := analyze.Call(effect.Call{Op: effect.OpShell, Dir: dir, Command: command}, analyze.Env{System: p.system, Workspace: workspace})
	made := func(file string) bool { return slices.Contains(p.made, strings.TrimPrefix(file, p.top+"/")) }
	loss.Assess(ctx, effects, loss.Env{System: p.system, Workspace: workspace, Made: made, Sought: p.sought})
	return effects
}

// What [project.weigh] says when it has no names to give.
const (
	nothing = "nothing"
	unsure  = "unsure"
)

// weigh sums up what a command would lose, and any other rule that stops it.
func (p project) weigh(dir, command string) string {
	var found []string
	for _, e := range p.assess(p.tb.Context(), dir, command) {
		if e.Loss != nil {
			found = append(found, describe(e.Loss))
		} else if e.Rule != "" && e.Rule.Info().Action != effect.Allow {
			found = append(found, string(e.Rule))
		}
	}
	return cmp.Or(strings.Join(slices.Compact(found), "; "), nothing)
}

// describe gives a loss as "a.txt" if it is named, and as "bulk: a.txt, b.txt, c.txt +2" if not.
func describe(loss *effect.Loss) string {
	if loss.Unsure != "" && loss.Bulk {
		return unsure
	}
	names := slices.Clone(loss.Names)
	for i := min(loss.Files+loss.Stashes, len(names)); i < len(names); i++ {
		_, names[i], _ = strings.Cut(names[i], " ") // a commit's id differs from run to run
	}
	text := strings.Join(names, ", ")
	if more := loss.Files + loss.Stashes + loss.Commits - len(names); more > 0 {
		text += fmt.Sprint(" +", more)
	}
	if loss.Bulk {
		return "bulk: " + text
	}
	return text
}

// expect checks what each command would lose.
func (p project) expect(losses map[string]string) {
	p.tb.Helper()
	for command, want := range losses {
		if got := p.weigh(p.top, command); got != want {
			p.tb.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
