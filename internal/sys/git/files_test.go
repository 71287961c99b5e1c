package git_test

import (
	"os"
	"testing"

	"github.com/stile/stile/internal/sys/git"
)

func TestStatus(t *testing.T) {
	const odd = "sub/a \"b\"\né"
	repo, folder := newRepo(t, "edited", "staged", "both", "missing", "assumed", "skipped", "conflict", "sub/clean", odd)
	folder.Put("theirs", "conflict")
	folder.Git("stash")
	folder.Put("ours", "conflict")
	folder.Git("commit", "-am", "Differ")
	plainGit(t, repo.Top, "stash", "pop")
	folder.Put("first", "staged", "both", "added")
	folder.Git("add", "staged", "both", "added")
	folder.Git("update-index", "--assume-unchanged", "assumed")
	folder.Git("update-index", "--skip-worktree", "skipped")
	folder.Put("second", "edited", "both", "assumed", "untracked", odd)
	must(t, os.Remove(repo.Top+"/missing"))

	top := repo.Top + "/"
	files, err := repo.Status(t.Context(), repo.Top, nil)
	must(t, err)
	equal(t, "the whole tree", files, map[string]git.State{
		top + "README.md": 0, top + "sub/clean": 0,
		top + "edited": git.Edited, top + "missing": git.Edited, top + odd: git.Edited,
		top + "staged": git.Staged, top + "added": git.Staged, top + "both": git.Staged | git.Edited,
		top + "assumed": git.Assumed, top + "skipped": git.Skipped, top + "conflict": git.Conflicted,
	})
	files, err = repo.Status(t.Context(), top+"sub", []string{"c*", "../edited"})
	must(t, err)
	equal(t, "from a folder", files, map[string]git.State{top + "sub/clean": 0, top + "edited": git.Edited})
}

func TestUntrackedFiles(t *testing.T) {
	repo, folder := newRepo(t, "sub/kept")
	folder.Put("*.log", ".git/info/exclude")
	folder.Put("text", "a.log", "sub/é \"q\"", "new/file")
	top := repo.Top + "/"

	ignored, err := repo.Ignored(t.Context(), []string{top + "a.log", top + "absent.log", top + "new/file"})
	must(t, err)
	equal(t, "ignored", ignored, map[string]bool{top + "a.log": true, top + "absent.log": true})

	for _, c := range []struct {
		dir           string
		options, want []string
	}{
		{"", nil, []string{top + "sub/é \"q\""}},
		{"", []string{"-d"}, []string{top + "new", top + "sub/é \"q\""}},
		{"", []string{"-X"}, []string{top + "a.log"}},
		{"sub", []string{"-x", "-f"}, []string{top + "sub/é \"q\""}},
	} {
		got, err := repo.Cleanable(t.Context(), top+c.dir, c.options, nil)
		must(t, err)
		equal(t, "cleanable", got, c.want)
	}
	_, err = os.Stat(top + "sub/é \"q\"")
	must(t, err)
}

func TestComparesWithACommit(t *testing.T) {
	repo, folder := newRepo(t, "old.txt")
	folder.Git("rm", "old.txt")
	folder.Git("commit", "-m", "Remove")
	incoming, err := repo.Incoming(t.Context(), repo.Top, "HEAD~", nil)
	must(t, err)
	equal(t, "incoming", incoming, []string{repo.Top + "/old.txt"})
	for pathspec, want := range map[string]bool{"*.txt": true, "*.go": false} {
		differs, err := repo.Differs(t.Context(), "HEAD~", pathspec)
		must(t, err)
		equal(t, pathspec, differs, want)
	}
}
