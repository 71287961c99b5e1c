//go:build linux || darwin

package broker

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A scene judges commands in a made-up project, and runs none.
type scene struct {
	Sandbox
	env check.Env
}

func newScene(t *testing.T) scene {
	t.Helper()
	sys := fixture.Home(t)
	workspace := effect.Workspace{Roots: []string{sys.Home + "/project"}}
	repo, _ := git.At(workspace.Root())
	workspace.Remotes = repo.Remotes()
	return scene{env: check.Env{System: sys, Workspace: workspace, Config: config.Config{}}}
}

func (s scene) verdicts(dir, command string) []effect.Verdict {
	return check.Evaluate(context.Background(), s.env, effect.Call{Op: effect.OpShell, Dir: dir, Command: command}).Verdicts
}

func (s scene) Writable(p string) bool {
	return s.env.Workspace.Contains(s.env.System, p) && !strings.HasSuffix(p, "/.jj")
}
func (scene) Listens(port uint16) bool      { return port == 3000 }
func (scene) Declined(string, effect.Grant) {}

// admit returns what the broker of a call makes of a request, or nil if it leaves that inside.
func (s scene) admit(t *testing.T, call string, r request, grants ...effect.Grant) *invocation {
	t.Helper()
	r.Dir = s.env.Workspace.Root()
	clients, _, ok := Fit(s.env.System, s.env.Workspace, s.verdicts(r.Dir, call))
	if !ok {
		t.Fatalf("%q does not fit", call)
	}
	b := &Broker{Sandbox: s, System: s.env.System, Workspace: s.env.Workspace, Clients: clients, Grants: grants, own: git.Folders(s.env.Workspace.Roots)}
	b.Judge = func(_ context.Context, dir, command string, accept func([]effect.Verdict) bool) (bool, error) {
		return accept(s.verdicts(dir, command)), nil
	}
	served, err := b.admit(t.Context(), r)
	if err != nil {
		return nil
	}
	return served
}

func TestWhatIsServed(t *testing.T) {
	s := newScene(t)
	fixture.At(t, s.env.Workspace.Root()).Put("[alias]\nci = commit\nup = push origin feature", ".git/config.worktree")
	for _, c := range []struct {
		call   string
		args   []string
		served bool
	}{
		{"true", []string{"git", "add", "-A"}, true},
		{"true", []string{"git", "-C", "src", "commit", "-m", "it's $(x)"}, true},
		{"true", []string{"git", "-c", "submodule.recurse=false", "checkout", "--force", "--", "src/main.go"}, true},
		{"true", []string{"git", "branch", "--list"}, false},
		{"true", []string{"git", "init", "n"}, false},
		{"true", []string{"git", "-C", "../other-repo", "add", "-A"}, false},
		{"true", []string{"git", "-c", "core.fsmonitor=./x", "add", "-A"}, false},
		{"true", []string{"git", "rebase", "-x", "touch a", "main"}, false},
		{"true", []string{"git", "config", "core.fsmonitor", "./x"}, false},
		{"true", []string{"git", "config", "core.hooksPath", ".husky"}, false},
		{"true", []string{"git", "add", "-f", ".env"}, false},
		{"true", []string{"git", "stash", "drop"}, false},
		{"true", []string{"git", "branch", "-D", "spike"}, false},
		{"true", []string{"git", "clean", "-fdx"}, false},
		{"true", []string{"git", "fetch"}, false},
		{"true", []string{"gh", "pr", "list"}, false},
		{"true", []string{"sh", "-c", "true"}, false},
		{"GIT_EDITOR=true git pull", []string{"git", "pull"}, true},
		{"true", []string{"git", "ci", "-m", "x"}, true},
		{"true", []string{"git", "up"}, false},
		{"git add $(cat README.md; ./list)", []string{"git", "add", "src", "docs"}, true},
		{"git fetch", []string{"git", "fetch"}, true},
		{"git push origin HEAD:main", []string{"git", "push", "origin", "HEAD:main"}, true},
		{"git push origin HEAD:main", []string{"git", "push", "-f", "origin", "HEAD:main"}, false},
		{`gh pr view "$N"`, []string{"gh", "pr", "view", "7"}, true},
		{`gh pr view "$N"`, []string{"gh", "pr", "view", "7", "--web"}, false},
		{"curl 'https://example.com/?q=*'", []string{"curl", "https://example.com/?q=data"}, false},
		{"curl localhost:9200", []string{"curl", "localhost:9200"}, true},
		{"curl localhost:3000", []string{"curl", "localhost:3000"}, false},
	} {
		if served := s.admit(t, c.call, request{Args: c.args}) != nil; served != c.served {
			t.Errorf("in the call %q, %q is served: %v", c.call, c.args, served)
		}
	}
	hooks := effect.Grant{Kind: effect.HooksGrant, Value: s.env.Workspace.Root() + "/.husky"}
	if s.admit(t, "true", request{Args: []string{"git", "config", "core.hooksPath", ".husky"}}, hooks) == nil {
		t.Error("the grant for hooks does not serve their setting")
	}
}

func TestJJIsServedAsLocalGitWhereTheCallSpellsItOut(t *testing.T) {
	s, status := newScene(t), request{Args: []string{"jj", "status"}}
	if s.admit(t, "jj status", status) != nil {
		t.Error("it is served where confined code could make its repository")
	}
	fixture.At(t, s.env.Workspace.Root()).Put("git", ".jj/repo/store/type")
	if call := s.admit(t, "jj status && npm test", status); call == nil || !call.local {
		t.Errorf("it is served as %+v", call)
	}
	if s.admit(t, "jj log", status) != nil {
		t.Error("it is served to other code")
	}
}

func TestWhatDoesNotFit(t *testing.T) {
	s := newScene(t)
	for _, call := range []string{
		"kubectl apply -f README.md", "/usr/bin/git add -A", "git rebase -x 'touch a' main", "curl -O https://example.com/a.txt",
		`curl -H "Authorization: $API_TOKEN" https://example.com`, "echo 'select 1' | psql", "git clone https://example.com/a.git a",
		"jj git fetch", "jj -R src status",
	} {
		_, rest, ok := Fit(s.env.System, s.env.Workspace, s.verdicts(s.env.Workspace.Root(), call))
		if ok && !slices.ContainsFunc(rest, func(v effect.Verdict) bool { return v.Effect.Rule != "" && v.Effect.Rule != effect.RunKnown }) {
			t.Errorf("%q fits", call)
		}
	}
}

func TestAClientGetsLittleOfTheEnvironment(t *testing.T) {
	s := newScene(t)
	index := "GIT_INDEX_FILE=" + s.env.Workspace.Root() + "/.git/index.lock"
	env := []string{"LD_PRELOAD=x", "GIT_EDITOR=x", "GIT_CONFIG_COUNT=1", "GIT_AUTHOR_DATE=2020-01-01", "TZ=UTC", "PGHOST=x", "GIT_AUTHOR_;x=1", index}
	call := s.admit(t, "TZ=UTC git add -A", request{Args: []string{"git", "add", "-A"}, Env: env})
	if want := []string{"GIT_AUTHOR_DATE=2020-01-01", "TZ=UTC", index}; call == nil || !slices.Equal(call.Env, want) {
		t.Errorf("got %+v, want the variables %q", call, want)
	}
}

func TestAFileThatHasBecomeALinkIsNotOpened(t *testing.T) {
	s := newScene(t)
	project := s.env.Workspace.Root()
	call := s.admit(t, "git commit -F src/main.go", request{Args: []string{"git", "commit", "-F", "src/main.go"}})
	if err := cmp.Or(os.Rename(project+"/src", project+"/moved"), os.Symlink("moved", project+"/src")); err != nil {
		t.Fatal(err)
	}
	b := &Broker{System: s.env.System, Open: []string{project}}
	if _, err := b.pin(call, t.TempDir()); err == nil {
		t.Error("the link was followed")
	}
}

func TestGitRunsProjectCodeOnlyWhereItStartsSome(t *testing.T) {
	const monitor, lint = "[core]\nfsmonitor = ./watch\n", "[hook \"lint\"]\nevent = pre-commit\ncommand = npm test\n"
	for _, c := range []struct {
		file, text, command string
		starts              bool
	}{
		{"README.md", "", "git add -A && git commit -m x && git status && git push", false},
		{".git/hooks/pre-commit", "npm test", "git commit -m x", true},
		{".git/hooks/pre-commit", "npm test", "git add -A; git status; git push", false},
		{".git/hooks/post-index-change", "npm test", "git status", true},
		{".git/hooks/pre-push", "#!/bin/sh\ngit lfs pre-push \"$@\"\n", "git push", false},
		{".git/config.worktree", "[core]\nhooksPath = .husky\n", "git checkout main", true},
		{".git/config.worktree", "[filter \"a\"]\nclean = python3 strip.py\n", "git add -A", true},
		{".git/config.worktree", "[filter \"lfs\"]\nclean = git-lfs clean -- %f\n", "git add -A", false},
		{".git/config.worktree", lint, "git commit -m x", true},
		{".git/config.worktree", lint, "git status; git push", false},
		{".git/config.worktree", "[core]\nhooksPath = :(optional).husky\n", "git commit -m x", true},
		{".git/config.worktree", "[include]\npath = :(optional)../settings\n", "git status", true},
		{".git/config.worktree", "[include]\npath = :(optional)~/settings\n", "git status", false},
		{"n/.git/config", "[core]\nbare = false\n", "git -C n status", false},
		{"n/.git/config", monitor, "git -C n status", true},
		{"n/.git/config", monitor, "git --git-dir n/.git status", true},
		{"n/.git/config", monitor, "cd n/.git && git status", true},
		{"n/.git/config", monitor, "git status", false},
		{"n/.git/config", monitor, "git add -A && git status", true},
	} {
		s := newScene(t)
		project := fixture.At(t, s.env.Workspace.Root())
		project.Put("ref: refs/heads/main\n", "n/.git/HEAD", "n/.git/objects/keep", "n/.git/refs/keep")
		project.Put(c.text, c.file)
		starts := slices.ContainsFunc(s.verdicts(s.env.Workspace.Root(), c.command), func(v effect.Verdict) bool { return v.RunsProjectCode() })
		if starts != c.starts {
			t.Errorf("with %q in %s, %q runs the project's code: %v", c.text, c.file, c.command, starts)
		}
	}
}
