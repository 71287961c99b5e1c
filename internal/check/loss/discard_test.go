package loss_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestDiscardingChanges(t *testing.T) {
	const edits = "bulk: src/app.ts, src/main.go, src/models/settings.ts"
	busyProject(t).expect(map[string]string{
		"git restore src/util.go docs":       nothing,
		"git restore --staged .":             nothing,
		"git checkout main":                  nothing,
		"git switch -c topic":                nothing,
		"git rm -rf tests":                   nothing,
		"git stash":                          nothing,
		"git stash && git reset --hard":      nothing,
		"git commit -am x && git checkout .": nothing,
		"cd docs && git restore .":           nothing,
		"git restore src/main.go":            "src/main.go",
		"git -C src checkout main.go":        "src/main.go",
		"git checkout main src/main.go":      "src/main.go",
		"git rm -f src/main.go":              "src/main.go",
		"git checkout -- '*.go'":             "bulk: src/main.go",
		"git restore . ':!src'":              nothing,
		"git restore src/main.go ':!a.go'":   "src/main.go",
		"git restore .":                      edits,
		"cd docs && git restore ':!LICENSE'": edits,
		"cd docs && git reset --hard":        edits,
		"git switch -f main":                 edits,
		"git stash; git reset --hard":        edits,
		"git stash pop && git checkout docs": unsure,
	})
}

func TestStagedWork(t *testing.T) {
	p := cleanProject(t, "a.txt")
	p.Put("staged", "a.txt")
	p.Git("add", "a.txt")
	p.Put("only copy", "new.txt")
	p.expect(map[string]string{
		"git restore a.txt":              nothing,
		"git checkout HEAD a.txt":        "a.txt",
		"git reset && git restore a.txt": "a.txt",
		"git reset --hard":               "bulk: a.txt",
		"git add -A && git reset --hard": "bulk: a.txt, new.txt",
	})
}

func TestClean(t *testing.T) {
	p := cleanProject(t, "src/a.go")
	p.Put("only copy", "src/new.go", "notes/a.md", "local.db", "build/a.js")
	p.expect(map[string]string{
		"git clean -ndx":                     nothing,
		"git clean -fdX build":               nothing,
		"git clean -fd -e '*.go' -e notes":   nothing,
		"git clean -f src/new.go":            "src/new.go",
		"git clean -f":                       "bulk: src/new.go",
		"git clean -fd":                      "bulk: notes/a.md, src/new.go",
		"git clean -fX":                      "bulk: local.db",
		"git clean -fdx":                     "bulk: local.db, notes/a.md, src/new.go",
		"git stash && git clean -fd":         "bulk: notes/a.md, src/new.go",
		"rm .gitignore && git clean -fd":     "bulk: local.db, notes/a.md, src/new.go",
		"git add notes/a.md && git clean -f": "bulk: notes/a.md, src/new.go",
	})
}

func TestWhatGitOverlooks(t *testing.T) {
	p := cleanProject(t, "assumed.txt", "skipped.txt", "doc")
	p.Git("switch", "-c", "other")
	p.Put("theirs", "local.db", "new.txt")
	p.Git("add", "-f", "local.db")
	p.commit("Track more")
	p.Git("switch", "main")
	p.Git("update-index", "--assume-unchanged", "assumed.txt")
	p.Git("update-index", "--skip-worktree", "skipped.txt")
	must(t, os.Remove(p.top+"/doc"))
	p.Put("only copy", "local.db", "new.txt", "assumed.txt", "skipped.txt", "doc/a.md")
	p.expect(map[string]string{
		"git switch other":              "bulk: local.db",
		"git merge other":               "bulk: local.db",
		"git rebase other":              "bulk: local.db",
		"git checkout other -- new.txt": "new.txt",
		"rm skipped.txt":                "skipped.txt",
		"git rm assumed.txt":            "bulk: assumed.txt",
		"git rm --cached assumed.txt":   nothing,
		"git restore doc":               "bulk: doc/a.md",
		"git stash":                     "bulk: assumed.txt, doc/a.md",
		"git stash push .gitignore":     nothing,
	})
}

func TestStashesAndBranches(t *testing.T) {
	const idea = "bulk: Try an idea"
	p := busyProject(t)
	p.Git("stash", "-m", "newer")
	p.Git("stash", "drop", "stash@{1}")
	p.expect(map[string]string{
		"git stash drop":            "bulk: stash@{0}: On feature: newer",
		"git stash clear":           "bulk: stash@{0}: On feature: newer",
		"git stash; git stash drop": unsure,

		"git branch -D merged absent":                    nothing,
		"git branch -d spike":                            nothing,
		"git branch -f merged spike":                     nothing,
		"git branch -M spike other":                      nothing,
		"git branch -D spike":                            idea,
		"git branch -f spike main":                       idea,
		"git branch -M merged spike":                     idea,
		"git checkout -B spike":                          idea,
		"git switch spike && git reset --hard main":      idea,
		"git branch -m spike old && git branch -D old":   unsure,
		"git commit -am x && git reset --keep HEAD~":     unsure,
		"git branch -D \"$(git branch --show-current)\"": "bulk: Try an idea",
	})
	p.Git("tag", "kept", "spike")
	p.expect(map[string]string{
		"git branch -D spike":                    nothing,
		"git tag -d kept":                        nothing,
		"git tag -d kept && git branch -D spike": idea,
	})
	cleanProject(t).expect(map[string]string{"git stash drop": nothing, "git stash clear": nothing})
}

func TestLeavingADetachedHead(t *testing.T) {
	p := cleanProject(t)
	p.Git("switch", "--detach")
	p.Git("commit", "--allow-empty", "-m", "Adrift")
	p.expect(map[string]string{
		"git switch -c rescue":             nothing,
		"git reset --hard":                 nothing,
		"git switch main":                  "bulk: Adrift",
		"git switch --orphan pages":        "bulk: Adrift",
		"git fetch && git checkout theirs": "bulk: Adrift",
	})
}

func TestRemovingAWorktree(t *testing.T) {
	p := cleanProject(t, "a.txt")
	for _, name := range []string{"clean", "dirty", "adrift"} {
		p.Git("worktree", "add", "--detach", "../"+name)
	}
	home := fixture.At(t, p.system.Home)
	home.Put("output", "clean/build/a.js")
	home.Put("only copy", "dirty/a.txt", "dirty/local.db")
	home.Git("-C", "adrift", "commit", "--allow-empty", "-m", "Adrift")
	p.expect(map[string]string{
		"git worktree remove ../clean":    nothing,
		"git worktree remove -f ../dirty": "bulk: ~/dirty/a.txt, ~/dirty/local.db",
		"git worktree remove dirty":       "bulk: ~/dirty/a.txt, ~/dirty/local.db",
		"git worktree remove ../adrift":   "bulk: Adrift",
	})
}

func TestAborting(t *testing.T) {
	for _, operation := range []string{"merge", "cherry-pick", "rebase"} {
		t.Run(operation, func(t *testing.T) {
			abort := "git " + operation + " --abort"
			p := cleanProject(t, "both.txt", "mine.txt")
			p.Git("switch", "-c", "other")
			p.Put("theirs", "both.txt", "theirs.txt")
			p.commit("Theirs")
			p.Git("switch", "main")
			p.Put("ours", "both.txt")
			p.commit("Ours")
			p.Put("only copy", "notes.txt")
			p.expect(map[string]string{abort: nothing, "git " + operation + " other || " + abort: nothing})

			conflict := exec.CommandContext(t.Context(), "git", operation, "other")
			conflict.Dir, conflict.Env = p.top, []string{"HOME=" + p.system.Home, "GIT_CONFIG_NOSYSTEM=1"}
			if conflict.Run() == nil {
				t.Fatal("there is no conflict")
			}
			p.expect(map[string]string{abort: nothing, "git add -A && " + abort: unsure})

			p.expect(map[string]string{"git checkout --theirs .": nothing, "git restore --merge both.txt": nothing})
			p.Git("checkout", "--ours", "both.txt")
			p.expect(map[string]string{abort: nothing, "git checkout --theirs .": nothing})

			p.Put("resolved", "both.txt")
			p.expect(map[string]string{abort: "bulk: both.txt", "git checkout --theirs .": "bulk: both.txt", "git restore --ours both.txt": "both.txt"})

			p.Git("add", "-A")
			p.expect(map[string]string{"git checkout -m both.txt": "both.txt"})
			p.Put("edited", "mine.txt")
			want := "bulk: both.txt, notes.txt"
			if operation == "rebase" {
				want = "bulk: both.txt, mine.txt, notes.txt"
			}
			p.expect(map[string]string{abort: want})
		})
	}
}

func TestCommitsMadeWhileStopped(t *testing.T) {
	s := scratchOf(t, cleanProject(t, "a.txt"))
	s.Put("more", "b.txt")
	s.commit("Second")
	s.git(s.top, "rebase", "--force-rebase", "--exec", "false", "HEAD~")
	s.expect(map[string]string{"git rebase --abort": nothing})
	s.Git("commit", "--allow-empty", "-m", "Meanwhile")
	s.expect(map[string]string{"git rebase --abort": "bulk: Meanwhile", "git rebase --skip": nothing, "git rebase --quit": nothing})

	s.Git("rebase", "--abort")
	s.Git("commit", "--allow-empty", "-m", "Third")
	s.Git("bisect", "start", "HEAD", "HEAD~2")
	s.expect(map[string]string{"git bisect bad; git bisect reset": nothing})
	s.Git("commit", "--allow-empty", "-m", "Meanwhile")
	s.expect(map[string]string{"git bisect reset": "bulk: Meanwhile"})
}

func TestSubmodules(t *testing.T) {
	s := scratchOf(t, cleanProject(t, "a.txt"))
	s.addSubmodules()
	s.commit("Add a submodule")
	edits := map[string]string{
		"git rm -f sub":                                  "bulk: sub/a.txt, sub/inner/local.db",
		"git submodule deinit --all":                     "bulk: sub/a.txt, sub/inner/local.db",
		"git submodule update --force":                   "bulk: sub/a.txt",
		"git submodule update --init --recursive":        nothing,
		"git pull && git submodule update --recursive":   nothing,
		"git submodule foreach git reset --hard":         "bulk: sub/a.txt",
		"git submodule foreach git clean -fx":            nothing,
		"git submodule foreach --recursive 'rm -f *.db'": "bulk: sub/inner/local.db",
		"git restore --recurse-submodules .":             "bulk: sub/a.txt",
		"git reset --hard --recurse-submodules":          "bulk: sub/a.txt",
		"git reset --hard":                               nothing,
	}
	for command := range edits {
		s.expect(map[string]string{command: nothing})
	}
	s.Put("only copy", "sub/a.txt", "sub/inner/local.db")
	s.expect(edits)

	s.Git("-C", "sub", "restore", ".")
	s.Git("-C", "sub/inner", "commit", "--allow-empty", "-m", "Adrift")
	s.Git("config", "submodule.recurse", "true")
	s.expect(map[string]string{
		"git submodule update":                     nothing,
		"git switch main":                          nothing,
		"git reset --hard --no-recurse-submodules": nothing,
		"git submodule update --recursive":         "bulk: Adrift",
		"git reset --hard":                         "bulk: Adrift",
		"git pull":                                 "bulk: Adrift",
		"git rm sub":                               "bulk: sub/inner/local.db, Adrift",
	})
}

func TestSparseCheckout(t *testing.T) {
	p := cleanProject(t, "app/a.txt", "lib/one/a.txt", "lib/two/a.txt")
	p.Put("only copy", "top.db", "data/a.db", "lib/a.db", "lib/two/a.db")
	p.expect(map[string]string{
		"git sparse-checkout set lib":           nothing,
		"git sparse-checkout set lib/two":       nothing,
		"git sparse-checkout set --no-cone app": nothing,
		"git sparse-checkout set lib/one":       "bulk: lib/two/a.db",
		"git sparse-checkout init":              "bulk: lib/a.db, lib/two/a.db",
	})
	p.Git("sparse-checkout", "set", "lib")
	p.expect(map[string]string{"git sparse-checkout reapply": nothing, "git sparse-checkout add app": nothing})
}

func TestOrdinaryWorkMakesNoPoint(t *testing.T) {
	s := scratchOf(t, cleanProject(t, "a.txt"))
	saves := func(want bool, commands ...string) {
		t.Helper()
		for _, command := range commands {
			if point, asks := s.protect(s.top, command); asks || (point != "") != want {
				t.Errorf("%s: point %q, asking: %t", command, point, asks)
			}
		}
	}
	s.Put("staged", "a.txt")
	s.Git("add", "a.txt")
	saves(false, "git status", "git fetch", "git add -A && git commit -m x", "git commit -am x", "git reset a.txt", "git switch -c topic")
	saves(true, "git pull", "git commit --amend -m x", "git reset --soft HEAD~", "git rebase main", "git stash", "git stash pop")
	s.Put("edited", "a.txt")
	saves(false, "git commit -m x", "git add .gitignore")
	saves(true, "git add -A", "git commit -am x", "git restore --staged a.txt")
}
