package git_test

import (
	"os"
	"reflect"
	"testing"

	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/testkit/fixture"
)

// newRepo returns a repository in a scratch home, with the files committed on main.
func newRepo(t *testing.T, files ...string) (git.Repo, fixture.Folder) {
	t.Helper()
	home := fixture.Empty(t).Home
	fixture.At(t, home).Put("[user]\nname = Dev\nemail = dev@example.com", ".gitconfig")
	folder := fixture.At(t, home+"/project")
	folder.Put("text", append(files, "README.md")...)
	folder.Git("init", "-b", "main")
	folder.Git("add", "-A")
	folder.Git("commit", "-m", "Start")
	return at(t, home+"/project"), folder
}

func at(t *testing.T, top string) git.Repo {
	t.Helper()
	repo, ok := git.At(top)
	if !ok {
		t.Fatalf("no repository at %s", top)
	}
	return repo
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func TestFind(t *testing.T) {
	repo, folder := newRepo(t, "src/main.go")
	folder.Git("init", "nested")
	folder.Put("text", "empty/.git/README", "pointless/.git")
	folder.Put("gitdir: ../nowhere", "dangling/.git")
	for dir, top := range map[string]string{
		"": "", "/src": "", "/not/there/yet": "", "/nested/deep": "/nested", "/empty": "", "/pointless": "", "/dangling": "",
	} {
		found, _ := git.Find(repo.Top + dir)
		equal(t, "the top of "+dir, found.Top, repo.Top+top)
	}
	if found, ok := git.Find(os.Getenv("HOME")); ok {
		t.Errorf("found %v above the repository", found)
	}
}

func TestWorktreesPointAtEachOther(t *testing.T) {
	repo, folder := newRepo(t)
	home := os.Getenv("HOME")
	folder.Git("worktree", "add", "../linked")
	linked := at(t, home+"/linked")
	equal(t, "the shared folder", linked.Common, repo.Dir)
	equal(t, "from the main tree", repo.Worktrees(), []string{repo.Top, linked.Top})
	equal(t, "from the linked tree", linked.Worktrees(), []string{linked.Top, repo.Top})

	folder.Put("text", "../Documents/a.txt")
	folder.Put(home+"/Documents/.git", ".git/worktrees/claim/gitdir")
	equal(t, "with a claim on another folder", repo.Worktrees(), []string{repo.Top, linked.Top})

	folder.Put("gitdir: "+linked.Dir, "../stranger/.git")
	equal(t, "from a folder that claims to belong", at(t, home+"/stranger").Worktrees(), []string{home + "/stranger"})
}
