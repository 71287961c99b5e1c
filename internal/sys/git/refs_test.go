package git_test

import (
	"testing"

	"github.com/stile/stile/internal/sys/git"
)

func TestHead(t *testing.T) {
	repo, folder := newRepo(t)
	for _, want := range []string{git.Heads + "main", git.Detached} {
		head, err := repo.Head(t.Context())
		must(t, err)
		equal(t, "HEAD", head, want)
		folder.Git("switch", "--detach")
	}
}

func TestCommitsKeepTheirOrder(t *testing.T) {
	repo, _ := newRepo(t)
	id, _ := plainGit(t, repo.Top, "log", "--format=format:%H")
	ids, err := repo.Commits(t.Context(), "absent", "main", "main\nmain", "--all", "HEAD:README.md", "", "@")
	must(t, err)
	equal(t, "the ids", ids, []string{"", id, "", "", "", "", id})
}

func TestUnheld(t *testing.T) {
	repo, folder := newRepo(t)
	folder.Git("switch", "-c", "spike")
	folder.Git("commit", "--allow-empty", "-m", "Try")
	const spike, pushed = git.Heads + "spike", git.Remotes + "origin/spike"
	expect := func(when string, want int, keep string, gone ...string) {
		t.Helper()
		commits, err := repo.Unheld(t.Context(), []string{spike, git.Heads + "absent"}, keep, gone)
		must(t, err)
		equal(t, when, len(commits), want)
	}
	expect("while the branch stays", 0, "")
	expect("once it is gone", 1, "", spike)
	expect("once all are gone", 2, "", git.Heads+"*")
	expect("when a revision is kept", 0, "HEAD", spike)
	folder.Git("update-ref", pushed, "HEAD")
	folder.Git("symbolic-ref", git.Remotes+"origin/HEAD", pushed)
	expect("when it is pushed", 0, "", spike)
	expect("when only the remote's HEAD is left", 1, "", spike, pushed)
	folder.Git("tag", "v1")
	expect("when it is tagged", 0, "", spike, pushed)

	refs, err := repo.Refs(t.Context(), git.Remotes+"origin")
	must(t, err)
	equal(t, "the remote's refs", refs, map[string]string{pushed: "", git.Remotes + "origin/HEAD": pushed})
}

func TestStashes(t *testing.T) {
	repo, folder := newRepo(t)
	stashes, err := repo.Stashes(t.Context())
	must(t, err)
	equal(t, "at first", stashes, nil)
	folder.Git("config", "log.date", "iso")
	for _, name := range []string{"older", "newer"} {
		folder.Put(name, "README.md")
		folder.Git("stash", "-m", name)
	}
	stashes, err = repo.Stashes(t.Context())
	must(t, err)
	equal(t, "the stashes", []string{stashes[0].Message, stashes[1].Message}, []string{"On main: newer", "On main: older"})
}
