package session

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, sys paths.System, id, dir string) *Session {
	t.Helper()
	s, err := Open(sys, id, dir)
	must(t, err)
	return s
}

func TestDiscover(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home+"/project").Git("worktree", "add", "../spike", "spike")
	fixture.At(t, sys.Home).Link("project", "shortcut")
	fixture.At(t, sys.Home).Git("init") // as for dotfiles
	for dir, want := range map[string]string{
		"~/project/src":   "~/project ~/spike",
		"~/shortcut/src":  "~/project ~/spike",
		"~/spike":         "~/spike ~/project",
		"~/Documents/old": "~/Documents/old",
		"~":               "",
		"~/..":            "",
		"/":               "",
	} {
		var roots []string
		for _, root := range Discover(sys, sys.Expand(dir)).Roots {
			roots = append(roots, sys.Abbreviate(root))
		}
		if got := strings.Join(roots, " "); got != want {
			t.Errorf("from %s: got %q, want %q", dir, got, want)
		}
	}
}

func TestTheWorkspaceAndRemotesArePinned(t *testing.T) {
	sys := fixture.Home(t)
	project := sys.Home + "/project"
	open(t, sys, "a", project)
	open(t, sys, "homeless", sys.Home)
	fixture.At(t, project).Git("remote", "set-url", "origin", "https://elsewhere.example.com/x.git")

	later := open(t, sys, "a", sys.Home+"/other").Workspace
	if later.Root() != project || later.Remotes["origin"] != "https://git.example.com/team/project.git" {
		t.Errorf("the session moved to %+v", later)
	}
	if root := open(t, sys, "homeless", project).Workspace.Root(); root != "" {
		t.Errorf("a session begun in home gained %s", root)
	}
	if root := open(t, sys, "b", sys.Home+"/other").Workspace.Root(); root != sys.Home+"/other" {
		t.Errorf("another session got %s", root)
	}
}

func TestRacingFirstCallsAgree(t *testing.T) {
	sys := fixture.Empty(t)
	roots := make([]string, 16)
	var calls sync.WaitGroup
	for i := range roots {
		calls.Go(func() {
			s, err := Open(sys, "a", fmt.Sprint(sys.Home, "/", i))
			if err != nil {
				t.Error(err)
			}
			roots[i] = s.Workspace.Root()
		})
	}
	calls.Wait()
	roots = slices.Compact(roots)
	if len(roots) != 1 {
		t.Errorf("they got %q", roots)
	}
}

func TestPeekWritesNothing(t *testing.T) {
	sys := fixture.Empty(t)
	_, err := Peek(sys, "a", sys.Home+"/project")
	must(t, err)
	if _, err := os.Stat(sys.State); err == nil {
		t.Error("the state folder was made")
	}
}

func TestAnIDIsNeverAPath(t *testing.T) {
	sys := fixture.Empty(t)
	s := open(t, sys, "../../../a/\x00"+strings.Repeat("b", 500), sys.Home+"/project")
	if sys.Dir(s.folder) != sys.State+"/sessions" {
		t.Errorf("the session is kept in %s", s.folder)
	}
}

func TestOtherVersionsAndTornLines(t *testing.T) {
	sys := fixture.Empty(t)
	s := open(t, sys, "a", sys.Home+"/project")
	must(t, textfile.Append(s.file(), []byte("\n"+`{"v":1,"mode":"byp`)))
	must(t, s.SetMode(effect.Bypass))
	if mode, err := open(t, sys, "a", sys.Home).Mode(); mode != effect.Bypass || err != nil {
		t.Errorf("after a torn line: %s, %v", mode, err)
	}
	must(t, textfile.Append(s.file(), []byte("\n"+`{"v":1,"mode":"stricter"}`)))
	if mode, err := open(t, sys, "a", sys.Home).Mode(); mode == effect.Bypass || err == nil {
		t.Errorf("with an unknown mode: %s, %v", mode, err)
	}
	must(t, textfile.Append(s.file(), []byte("\n"+`{"v":2}`)))
	if _, err := Open(sys, "a", sys.Home); err == nil {
		t.Error("a newer version was read")
	}
}

func TestASessionsModeBeatsItsWorkspaces(t *testing.T) {
	sys := fixture.Empty(t)
	project := sys.Home + "/project"
	must(t, open(t, sys, "", project).SetMode(effect.Bypass))
	must(t, open(t, sys, "careful", project).SetMode(effect.Normal))
	for _, c := range []struct {
		id, dir string
		want    effect.Mode
	}{
		{"plain", project, effect.Bypass},
		{"careful", project, effect.Normal},
		{"elsewhere", sys.Home + "/other", effect.Normal},
		{"elsewhere", project, effect.Normal}, // cd does not borrow a mode
	} {
		if got, err := open(t, sys, c.id, c.dir).Mode(); got != c.want || err != nil {
			t.Errorf("%s in %s: got %s, %v", c.id, c.dir, got, err)
		}
	}
	if open(t, sys, "", sys.Home).SetMode(effect.Bypass) == nil {
		t.Error("home was given a mode")
	}
}

func TestPruneForgetsOnlyIdleSessions(t *testing.T) {
	sys := fixture.Empty(t)
	long := time.Now().Add(-2 * keep)
	open(t, sys, "recent", sys.Home)
	resumed := open(t, sys, "resumed", sys.Home)
	must(t, os.Chtimes(resumed.folder, long, long))
	must(t, os.Chtimes(open(t, sys, "idle", sys.Home).folder, long, long))
	must(t, resumed.Prune())
	for id, want := range map[string]bool{"recent": true, "resumed": true, "idle": false} {
		if _, err := Find(sys, id); (err == nil) != want {
			t.Errorf("%s: %v", id, err)
		}
	}
}
