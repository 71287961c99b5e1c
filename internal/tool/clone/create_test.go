//go:build unix

package clone

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stile/stile/internal/state/session"
)

func TestACloneHasTheUncommittedWork(t *testing.T) {
	s := newScene(t)
	s.git(s.top, "add", "src/main.go", "docs/plan.md")
	s.git(s.top, "rm", "--quiet", "LICENSE")
	s.git(s.top, "update-index", "--untracked-cache")
	s.at(s.top).Put("more", "src/main.go", "odd\n\xffname", "sealed/file")
	must(t, os.WriteFile(s.top+"/large", make([]byte, chunk+1), 0o640))
	must(t, os.Mkdir(s.top+"/empty", 0o750))
	must(t, os.Chmod(s.top+"/sealed", 0o555))
	t.Cleanup(func() { must(t, removeTree(s.sys.Home)) })
	want := picture(t, s.top, ".git")
	must(t, syscall.Mkfifo(s.top+"/pipe", 0o600))

	w := s.clone("a")
	samePicture(t, picture(t, w.Root, ".git"), want)
	for _, query := range []string{"status --porcelain --ignored", "diff --cached", "stash list", "remote -v", "rev-parse HEAD spike origin/main"} {
		equal(t, query, s.git(w.Root, strings.Fields(query)...), s.git(s.top, strings.Fields(query)...))
	}
	equal(t, "branch", s.git(w.Root, "branch", "--show-current"), "stile/a")
	equal(t, "notes", len(w.Notes), 0)
	equal(t, "unsaved", s.unsaved(w.Workspace), "")
	profile, err := session.LoadProfile(s.sys, w.Root)
	must(t, err)
	equal(t, "origin", profile.Origin, s.top)
	must(t, w.Remove(t.Context()))
}

// diff-files never reads a file: it names each whose entry in the index is stale.
func TestGitNeedNotReadTheCopiesAgain(t *testing.T) {
	s := newScene(t)
	past := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(s.top+"/go.mod", past, past))
	s.git(s.top, "add", "go.mod")
	equal(t, "stale", s.git(s.clone("a").Root, "diff-files", "--name-only", "go.mod"), "")
}

func TestNothingInACloneLeadsBack(t *testing.T) {
	for name, prepare := range map[string]func(s *scene){
		"plain":     func(*scene) {},
		"detached":  func(s *scene) { s.git(s.top, "switch", "--detach") },
		"submodule": func(s *scene) { s.addSubmodule() },
		"packed and split": func(s *scene) {
			s.git(s.top, "gc")
			s.git(s.top, "update-index", "--split-index")
		},
		"locked": func(s *scene) {
			s.at(s.top).Put("", ".git/index.lock", ".git/HEAD.lock", ".git/refs/heads/stile/a.lock")
		},
		"paths in settings": func(s *scene) {
			s.git(s.top, "config", "core.worktree", s.top)
			s.git(s.top, "config", "core.hooksPath", s.top+"/.git/hooks")
			s.git(s.top, "config", "lfs.storage", "~/project/store")
		},
		"with worktrees": func(s *scene) {
			s.git(s.top, "worktree", "add", "../beside")
			s.git(s.top, "worktree", "add", "trees/inside")
		},
		"a worktree with a submodule": func(s *scene) {
			s.addSubmodule()
			s.git(s.top, "config", "core.hooksPath", s.top+"/scripts")
			s.git(s.top, "worktree", "add", "../beside")
			s.top = s.sys.Home + "/beside"
			s.git(s.top, "submodule", "update", "--init")
			s.git(s.top, "sparse-checkout", "set", "src")
		},
		"a worktree of a bare repository": func(s *scene) {
			s.git(s.sys.Home, "clone", "--bare", "project", "bare.git")
			s.git(s.sys.Home+"/bare.git", "remote", "remove", "origin")
			s.git(s.sys.Home+"/bare.git", "worktree", "add", "../beside")
			s.top = s.sys.Home + "/beside"
		},
		"a submodule itself": func(s *scene) {
			s.addSubmodule()
			s.top += "/vendored"
			s.git(s.top, "remote", "remove", "origin")
		},
		"alternates": func(s *scene) {
			s.git(s.top, "gc")
			s.git(s.sys.Home, "clone", "--shared", "project", "middle")
			s.commit(s.sys.Home+"/middle", "middle")
			s.git(s.sys.Home, "clone", "--shared", "middle", "borrower")
			s.top = s.sys.Home + "/borrower"
			s.git(s.top, "remote", "remove", "origin")
		},
		"linked parts": func(s *scene) {
			for _, part := range []string{"objects", "refs", "config"} {
				must(s.t, os.Rename(s.top+"/.git/"+part, s.sys.Home+"/"+part))
				s.at(s.top).Link(s.sys.Home+"/"+part, ".git/"+part)
			}
		},
		"mid-rebase": func(s *scene) {
			s.git(s.top, "commit", "-am", "Work")
			s.git(s.top, "rebase", "--exec", "true", "main")
			_, err := s.try(s.top, "rebase", "--exec", "false", "main")
			fails(s.t, err, "exit status")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			prepare(&s)
			before, head := picture(t, s.sys.Home, ".local"), s.git(s.top, "rev-parse", "HEAD")
			w := s.clone("a")
			equal(t, "head", s.git(w.Root, "rev-parse", "refs/heads/stile/a"), head)
			equal(t, "unsaved", s.unsaved(w.Workspace), "")
			equal(t, "diff", s.diff(w.Workspace), "")
			checkSelfContained(s, w.Root)
			s.commit(w.Root, "new")
			s.git(w.Root, "submodule", "foreach", "git commit --allow-empty -m Inner && git fsck")
			s.git(w.Root, "gc")
			s.git(w.Root, "fsck", "--full")
			equal(t, "worktrees", strings.Count(s.git(w.Root, "worktree", "list"), "\n"), 0)
			equal(t, "state", strings.Contains(s.git(w.Root, "status"), "rebase"), false)
			samePicture(t, picture(t, s.sys.Home, ".local"), before)
		})
	}
}

func checkSelfContained(s scene, root string) {
	s.t.Helper()
	must(s.t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		must(s.t, err)
		var stat syscall.Stat_t
		must(s.t, syscall.Lstat(name, &stat))
		switch base := entry.Name(); {
		case entry.IsDir():
		case stat.Nlink != 1, base == ".git", base == "alternates", base == "commondir",
			strings.Contains(name, "/.git/") && !entry.Type().IsRegular():
			s.t.Errorf("%s is shared, or points elsewhere", name)
		case strings.HasPrefix(base, "config"):
			text, err := os.ReadFile(name)
			must(s.t, err)
			for _, tie := range []string{s.sys.Home + "/project", s.top, "~/project", "worktree =", ".scratch"} {
				if strings.Contains(string(text), tie) {
					s.t.Errorf("%s holds %s:\n%s", name, tie, text)
				}
			}
		}
		return nil
	}))
}

func TestARepositoryWithNoCommits(t *testing.T) {
	s := newScene(t)
	s.top = s.sys.Home + "/other"
	s.git(s.top, "init")
	w := s.clone("a")
	equal(t, "unsaved", s.unsaved(w.Workspace), "")
	_, err := w.Fetch(t.Context(), w.Branch())
	fails(t, err, "no commit")
	s.at(w.Root).Put("draft", "draft")
	contains(t, s.diff(w.Workspace), "+draft")
	first := s.commit(w.Root, "draft")
	equal(t, "unsaved", s.unsaved(w.Workspace), "draft")
	_, err = w.Fetch(t.Context(), w.Branch())
	must(t, err)
	equal(t, "fetched", s.git(s.top, "rev-parse", "stile/a"), first)
}

func TestAStoppedMergeGoesOnInTheClone(t *testing.T) {
	s := newScene(t)
	s.commit(s.top, "spike.txt")
	_, err := s.try(s.top, "merge", "spike")
	fails(t, err, "exit status")
	w := s.clone("a")
	equal(t, "unsaved", s.unsaved(w.Workspace), "")
	s.git(w.Root, "commit", "-am", "Merge")
	equal(t, "second parent", s.git(w.Root, "rev-parse", "HEAD^2"), s.git(s.top, "rev-parse", "spike"))
}

func TestLinksIntoTheOriginalAreTurned(t *testing.T) {
	s := newScene(t)
	s.at(s.sys.Home).Link("project", "alias")
	links := map[string][2]string{
		"docs/absolute": {s.top + "/src/main.go", "../src/main.go"},
		"top":           {s.top, "."},
		"dangling":      {s.top + "/not/yet", "not/yet"},
		"aliased":       {s.sys.Home + "/alias/src", "src"},
		"out-and-back":  {"../project/src", "src"},
		"from-clone":    {"../../../../../../project/src", "src"},
		"docs/inside":   {"../src/../go.mod", "../src/../go.mod"},
		"sibling":       {s.top + "-old/a", s.top + "-old/a"},
		"loop":          {"loop", "loop"},
	}
	for name, targets := range links {
		s.at(s.top).Link(targets[0], name)
	}
	w := s.clone("a")
	for name, targets := range links {
		got, err := os.Readlink(w.Root + "/" + name)
		must(t, err)
		equal(t, name, got, targets[1])
	}
	equal(t, "notes", len(w.Notes), 6)
}

func TestLocalRemotes(t *testing.T) {
	s := newScene(t)
	s.git(s.sys.Home, "init", "--bare", "up stream.git")
	s.git(s.top, "remote", "add", "near", "../up stream.git")
	s.git(s.top, "config", "url."+s.sys.Home+"/.insteadOf", "home:")
	selves := []string{s.top, ".", "file://" + s.top + "/.git", "home:project"}
	for i, address := range selves {
		s.git(s.top, "remote", "add", fmt.Sprint("self", i), address)
	}
	w := s.clone("a")
	s.git(w.Root, "push", "near", "HEAD")
	s.git(s.sys.Home+"/up stream.git", "rev-parse", "--verify", "stile/a")
	for i := range selves {
		s.git(w.Root, "fetch", fmt.Sprint("self", i))
		out, err := s.try(w.Root, "push", fmt.Sprint("self", i), "HEAD")
		fails(t, err, "") // git exits, or dies of writing to the helper that it could not start
		contains(t, out, "cannot-push-to-its-original")
	}
}

func TestSettingsThatDependOnTheFolderAreKept(t *testing.T) {
	s := newScene(t)
	s.at(s.sys.Home).Put("[user]\nemail = work@example.com\nname = Work", "work.inc")
	s.git(s.top, "config", "--global", "includeIf.gitdir:~/project/.path", "work.inc")
	s.git(s.top, "config", "user.name", "Local")
	contains(t, s.git(s.clone("a").Root, "var", "GIT_AUTHOR_IDENT"), "Local <work@example.com>")
}

func TestABrokenRepositoryInsideIsOnlyFiles(t *testing.T) {
	s := newScene(t)
	s.at(s.top).Put("ref: refs/heads/main", "sample/.git/HEAD")
	s.at(s.top).Put("gitdir: nowhere", "other/.git")
	equal(t, "unsaved", s.unsaved(s.clone("a").Workspace), "")
}

func TestRefusals(t *testing.T) {
	s := newScene(t)
	s.clone("taken")
	s.git(s.top, "branch", "stile/fetched")
	refuses := func(dir, name, want string) {
		t.Helper()
		_, err := s.open(dir).New(t.Context(), name, new(Progress))
		fails(t, err, want)
	}
	for _, name := range []string{"", ".", "..", "../up", "a/b", `a\b`, "-f", ".scratch", "a b", "a\nb", "é", "a..b", "a.", "a.lock", "a@{1}", strings.Repeat("a", 65)} {
		refuses(s.top, name, "cannot name a workspace")
	}
	refuses(s.top, "Original", "the repository itself")
	refuses(s.top, "taken", "already a workspace")
	refuses(s.top, "fetched", "already has a branch stile/fetched")
	s.git(s.top, "branch", "--move", "stile/fetched", "stile")
	refuses(s.top, "a", "beside the branch stile")
	_, err := Open(t.Context(), s.sys, s.sys.Home)
	fails(t, err, "not in a git repository")
	s.git(s.sys.Home, "init")
	refuses(s.sys.Home, "a", "cannot have workspaces")
}
