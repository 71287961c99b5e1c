//go:build unix

package clone

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/settle/undo"
)

func TestDiffAndSummaryShowOnlyTheWorkspacesOwnWork(t *testing.T) {
	s := newScene(t)
	s.addSubmodule()
	w := s.clone("a")
	s.commit(w.Root, "committed")
	s.at(w.Root).Put("new", "README.md", "fresh/file", "vendored/lib.c", "node_modules/more.js", ".env")
	must(t, os.Remove(w.Root+"/LICENSE"))
	must(t, os.RemoveAll(w.Root+"/tests"))
	s.at(w.Root).Link("src", "tests")
	before := picture(t, w.Root, "")

	var changed []string
	for line := range strings.Lines(s.diff(w.Workspace)) {
		if strings.HasPrefix(line, "diff --git") {
			changed = append(changed, strings.Fields(line)[2][2:])
		}
	}
	equal(t, "files", strings.Join(changed, " "), "LICENSE README.md committed fresh/file tests tests/test_app.py vendored/lib.c")
	summary, err := w.Summarize(t.Context())
	must(t, err)
	equal(t, "summary", summary, Summary{"stile/a", 1, 6})
	samePicture(t, picture(t, w.Root, ""), before)
}

func TestReviewRunsNothingThatTheCloneNames(t *testing.T) {
	s := newScene(t)
	s.addSubmodule()
	w := s.clone("a")
	s.commit(w.Root, "committed")
	marker := s.sys.Home + "/ran"
	script := "#!/bin/sh\necho \"$0 $*\" >>" + marker
	s.at(s.sys.Home).Put(script, "program")
	for i, repo := range []string{w.Root, w.Root + "/vendored"} {
		driver := []string{"outer", "inner"}[i]
		s.at(repo).Put("* filter="+driver+" diff="+driver, ".gitattributes")
		s.at(repo).Put("LIB.C", "lib.c", "README.md")
		s.at(repo).Put(script, ".git/hooks/post-index-change", ".git/hooks/reference-transaction", ".git/hooks/pre-auto-gc")
		for key := range strings.FieldsSeq("core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand diff.external gpg.program " +
			"uploadpack.packObjectsHook filter.X.clean filter.X.smudge filter.X.process diff.X.command diff.X.textconv") {
			s.git(repo, "config", strings.Replace(key, "X", driver, 1), s.sys.Home+"/program")
		}
		s.git(repo, "config", "diff.submodule", "diff")
		s.git(repo, "config", "status.submoduleSummary", "true")
	}
	_, err := w.Summarize(t.Context())
	must(t, err)
	contains(t, s.diff(w.Workspace), "+++ b/vendored/lib.c")
	_, err = w.Fetch(t.Context(), w.Branch())
	must(t, err)
	contains(t, s.unsaved(w.Workspace), "vendored/lib.c")
	if ran, err := os.ReadFile(marker); err == nil {
		t.Fatalf("this ran:\n%s", ran)
	}
	s.git(w.Root, "ls-files")
	equal(t, "plain git runs it", exists(marker), true)
}

func TestFetch(t *testing.T) {
	s := newScene(t)
	w := s.clone("a")
	fetch := func(branch string, want Fetched) {
		t.Helper()
		got, err := w.Fetch(t.Context(), branch)
		must(t, err)
		equal(t, "fetched", got, want)
	}
	refuses := func(branch, want string) {
		t.Helper()
		before := s.git(s.top, "for-each-ref")
		_, err := w.Fetch(t.Context(), branch)
		fails(t, err, want)
		equal(t, "refs", s.git(s.top, "for-each-ref"), before)
	}
	files := picture(t, s.top, ".git")
	s.commit(w.Root, "one")
	two := s.commit(w.Root, "two")
	fetch("stile/a", Fetched{Moved: true, Commits: 2})
	fetch("stile/a", Fetched{})
	s.git(w.Root, "commit", "--amend", "-m", "Two")
	fetch("stile/a", Fetched{Moved: true, Commits: 1, Replaced: two})
	equal(t, "reflog", s.git(s.top, "rev-parse", "stile/a@{1}"), two)

	review := s.sys.Home + "/review"
	s.git(s.top, "worktree", "add", review, "stile/a")
	s.commit(w.Root, "three")
	refuses("stile/a", "--branch")
	s.commit(review, "mine")
	s.git(s.top, "worktree", "remove", review)
	refuses("stile/a", "has commits in the original that a lacks")
	refuses("main", "already has a branch main")
	refuses("--delete", "cannot name a branch")
	refuses("@{-1}", "cannot name a branch")
	fetch("second", Fetched{Moved: true, Commits: 3})
	s.git(w.Root, "reset", "--soft", "HEAD^")
	fetch("stile/a", Fetched{})
	equal(t, "the user's commit", s.git(s.top, "log", "-1", "--format=%s", "stile/a"), "mine")
	samePicture(t, picture(t, s.top, ".git"), files)
	s.git(s.top, "fsck", "--full")
}

func TestFetchRefusesADamagedCommit(t *testing.T) {
	s := newScene(t)
	w := s.clone("a")
	s.at(s.sys.Home).Put("tree "+s.git(w.Root, "rev-parse", "HEAD^{tree}")+"\n\nNo author", "commit")
	s.at(w.Root).Put(s.git(w.Root, "hash-object", "-w", "--literally", "-t", "commit", s.sys.Home+"/commit"), ".git/refs/heads/stile/a")
	_, err := w.Fetch(t.Context(), w.Branch())
	fails(t, err, "missingAuthor")
	equal(t, "branch", s.git(s.top, "branch", "--list", "stile/a"), "")
}

func TestUnsaved(t *testing.T) {
	fetch := func(s scene, w Made) {
		_, err := w.Fetch(s.t.Context(), w.Branch())
		must(s.t, err)
	}
	put := func(names ...string) func(scene, Made) {
		return func(s scene, w Made) { s.at(w.Root).Put("new", names...) }
	}
	for name, c := range map[string]struct {
		work func(s scene, w Made)
		want string
	}{
		"edited":       {put("README.md", "src/main.go"), "README.md; src/main.go"},
		"untracked":    {put("a/b", "docs/plan.md"), "a/b; docs/plan.md"},
		"ignored":      {put(".env", "new.db"), ".env; new.db"},
		"build output": {put("node_modules/new/index.js", "dist/app.js"), ""},
		"ignored source": {func(s scene, w Made) {
			s.at(w.Root).Put("lib/", ".git/info/exclude")
			put("src/lib/api.ts")(s, w)
		}, "src/lib/api.ts"},
		"large file":     {put(".git/lfs/objects/ab/cd/abcd"), ".git/lfs/objects/ab/cd/abcd"},
		"in a submodule": {put("vendored/lib.c"), "vendored/lib.c"},
		"deleted":        {func(s scene, w Made) { s.git(w.Root, "rm", "LICENSE") }, "LICENSE"},
		"only staged": {func(s scene, w Made) {
			put("README.md")(s, w)
			s.git(w.Root, "add", "README.md")
			s.git(w.Root, "restore", "--source=HEAD", "README.md")
		}, "README.md"},
		"hidden from status": {func(s scene, w Made) {
			s.git(w.Root, "update-index", "--assume-unchanged", "README.md", "LICENSE")
			put("README.md")(s, w)
		}, "README.md"},
		"copied back": {func(s scene, w Made) {
			put("README.md")(s, w)
			s.at(s.top).Put("new", "README.md")
		}, ""},
		"stashed": {func(s scene, w Made) {
			s.git(w.Root, "stash", "store", "-m", "later", s.git(w.Root, "stash", "create"))
		}, "later"},
		"committed": {func(s scene, w Made) { s.commit(w.Root, "one") }, "one"},
		"detached": {func(s scene, w Made) {
			s.git(w.Root, "switch", "--detach")
			s.commit(w.Root, "one")
		}, "one"},
		"on another branch": {func(s scene, w Made) {
			s.git(w.Root, "switch", "-c", "side")
			s.commit(w.Root, "one")
			s.git(w.Root, "switch", "stile/a")
			fetch(s, w)
		}, "one"},
		"committed in a submodule": {func(s scene, w Made) {
			s.commit(w.Root+"/vendored", "one")
			s.git(w.Root, "commit", "-m", "Update", "vendored")
			fetch(s, w)
		}, "one (in vendored/)"},
		"a new repository": {func(s scene, w Made) {
			s.git(w.Root, "init", "inner")
			s.commit(w.Root+"/inner", "one")
		}, "one (in inner/)"},
		"in a worktree": {func(s scene, w Made) {
			s.git(w.Root, "worktree", "add", "tree")
			s.commit(w.Root+"/tree", "one")
			put("tree/two")(s, w)
		}, "one; tree/two"},
		"pushed": {func(s scene, w Made) {
			s.commit(w.Root, "one")
			s.git(w.Root, "update-ref", "refs/remotes/origin/stile/a", "HEAD")
		}, ""},
		"fetched and merged": {func(s scene, w Made) {
			s.commit(w.Root, "one")
			fetch(s, w)
			s.git(s.top, "merge", "stile/a")
			s.git(s.top, "branch", "--delete", "stile/a")
			s.commit(s.top, "two")
		}, ""},
		"fetched and deleted": {func(s scene, w Made) {
			s.commit(w.Root, "one")
			fetch(s, w)
			s.git(s.top, "branch", "-D", "stile/a")
		}, "one"},
		"the original moved on": {func(s scene, _ Made) {
			s.git(s.top, "branch", "-D", "spike")
			s.git(s.top, "stash", "drop")
			s.commit(s.top, "src/main.go")
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.addSubmodule()
			w := s.clone("a")
			c.work(s, w)
			equal(t, "unsaved", s.unsaved(w.Workspace), c.want)
		})
	}
}

func TestWhatCannotBeComparedIsNotCalledSaved(t *testing.T) {
	s := newScene(t)
	unsaved := func(w Made) error {
		_, err := w.Unsaved(t.Context())
		return err
	}
	a, b, c := s.clone("a"), s.clone("b"), s.clone("c")
	must(t, os.RemoveAll(a.Root+"/.git"))
	s.at(a.Root).Put("gitdir: "+s.top+"/.git", ".git")
	fails(t, unsaved(a), "no longer has a repository of its own")
	must(t, os.WriteFile(recordFile(b.Root), []byte(`{"v":2}`), 0o600))
	fails(t, unsaved(b), "from a newer stile")
	must(t, os.Rename(s.top, s.top+"-moved"))
	fails(t, unsaved(c), "the original is no longer at")
	for _, w := range []Made{a, b, c} {
		must(t, w.Remove(t.Context()))
	}
	equal(t, "leftovers", s.leftovers(), "")
}

func TestLikelyOutputIsSavedBeforeARemoval(t *testing.T) {
	s := newScene(t)
	w := s.clone("a")
	s.at(w.Root).Put("by hand", "dist/notes.md", "node_modules/new/index.js")
	unsaved, err := w.Unsaved(t.Context())
	must(t, err)
	equal(t, "likely output", strings.Join(unsaved.Derived, " "), w.Root+"/dist/notes.md")
	points := undo.At(w.sys, config.Undo{MaxSize: 1 << 20, MaxAge: time.Hour})
	id, err := w.SaveDerived(t.Context(), points, unsaved.Derived)
	must(t, err)
	must(t, w.Remove(t.Context()))
	point, err := points.Find(id)
	must(t, err)
	_, _, err = points.Restore(t.Context(), point, nil)
	must(t, err)
	text, _ := os.ReadFile(w.Root + "/dist/notes.md")
	equal(t, "restored", string(text), "by hand\n")
}
