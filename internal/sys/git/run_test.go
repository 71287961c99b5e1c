package git_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/testkit/fixture"
)

// askEverything puts each kind of query to git.
func askEverything(t *testing.T, repo git.Repo) {
	t.Helper()
	ctx := t.Context()
	check := func(_ any, err error) { t.Helper(); must(t, err) }
	check(repo.Status(ctx, repo.Top, nil))
	check(repo.Ignored(ctx, []string{repo.Top + "/README.md"}))
	check(repo.Cleanable(ctx, repo.Top, []string{"-d", "-x"}, nil))
	check(repo.Incoming(ctx, repo.Top, "HEAD", nil))
	check(repo.Differs(ctx, "HEAD", "."))
	check(repo.Head(ctx))
	check(repo.Refs(ctx, git.Heads))
	check(repo.Unheld(ctx, []string{"HEAD"}, "", []string{git.Heads + "main"}))
	check(repo.Stashes(ctx))
	_, _, err := repo.Merging(ctx)
	must(t, err)
}

// touch makes git read the file again to see whether it has changed.
func touch(t *testing.T, file string) {
	t.Helper()
	must(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)))
}

func TestRunsNothingConfigured(t *testing.T) {
	const filter = "[filter \"mark\"]\nclean = ~/mark"
	status := []string{"status"}
	for name, c := range map[string]struct {
		files map[string]string // text to add to each
		// proof is a git command that does run the stand-in.
		proof []string
	}{
		"file monitor":      {map[string]string{".git/config": "[core]\nfsmonitor = ~/mark"}, status},
		"clean filter":      {map[string]string{".git/config": filter}, status},
		"required filter":   {map[string]string{".git/config": filter + "\nrequired"}, status},
		"process filter":    {map[string]string{".git/config": "[filter \"mark\"]\nprocess = ~/mark"}, status},
		"old-style section": {map[string]string{".git/config": "[FILTER.Mark] Clean = ~/mark"}, status},
		"user's filter":     {map[string]string{"../.config/git/config": filter}, status},
		"included filter":   {map[string]string{".git/config": "[include]\npath = ../more", "more": filter}, status},
		"conditional include": {
			map[string]string{".git/config": "[includeIf \"onbranch:main\"]\npath = ~/more", "../more": filter}, status},
		"worktree's filter": {
			map[string]string{".git/config": "[extensions]\nworktreeConfig = true", ".git/config.worktree": filter}, status},
		"hook":          {map[string]string{".git/config": "[core]\nhooksPath = ~/hooks"}, status},
		"text filter":   {map[string]string{".git/config": "[diff \"mark\"]\ntextconv = ~/mark"}, []string{"show"}},
		"external diff": {map[string]string{".git/config": "[diff]\nexternal = ~/mark"}, []string{"show", "--ext-diff"}},
	} {
		t.Run(name, func(t *testing.T) {
			repo, folder := newRepo(t)
			folder.Put("parked", "README.md")
			folder.Git("stash")
			folder.Git("update-ref", "CHERRY_PICK_HEAD", "HEAD")
			folder.Put("* filter=mark diff=mark", ".git/info/attributes")
			ran := standIn(t, "mark", "hooks/post-index-change")
			for file, text := range c.files {
				before, _ := os.ReadFile(repo.Top + "/" + file) // most are new
				folder.Put(string(before)+text, file)
			}
			touch(t, repo.Top+"/README.md")
			askEverything(t, repo)
			if ran() {
				t.Fatal("a query ran the stand-in")
			}
			plainGit(t, repo.Top, c.proof...)
			if !ran() {
				t.Fatal("plain git does not run the stand-in either, so the case proves nothing")
			}
		})
	}
}

func TestRunsNoHookOfTheConfiguration(t *testing.T) {
	fixture.UseNewGit(t)
	repo, folder := newRepo(t)
	ran := standIn(t, "mark")
	folder.Put("[hook \"Mark\"]\ncommand = ~/mark\nevent = reference-transaction\nevent = post-index-change", "../.config/git/config")
	for _, args := range [][]string{{"add", "README.md"}, {"update-ref", "refs/kept", "HEAD"}} {
		touch(t, repo.Top+"/README.md")
		_, err := repo.Run(t.Context(), repo.Top, args...)
		must(t, err)
	}
	if ran() {
		t.Fatal("the hook ran")
	}
	if plainGit(t, repo.Top, "update-ref", "refs/other", "HEAD"); !ran() {
		t.Fatal("plain git does not run the hook either, so the test proves nothing")
	}
}

func TestStaysOutOfSubmodules(t *testing.T) {
	repo, folder := newRepo(t)
	folder.Git("clone", ".", "inner")
	folder.Git("add", "inner")
	folder.Git("commit", "-m", "Add a submodule")
	ran := standIn(t, "mark")
	folder.Put("* filter=mark", "inner/.git/info/attributes")
	folder.Git("-C", "inner", "config", "filter.mark.clean", "~/mark")
	touch(t, repo.Top+"/inner/README.md")
	askEverything(t, repo)
	if ran() {
		t.Fatal("a query ran the submodule's filter")
	}
	folder.Git("status")
	if !ran() {
		t.Fatal("plain git does not run the filter either, so the test proves nothing")
	}
}

// standIn puts scripts in home that only leave a mark, and tells whether one has run.
func standIn(t *testing.T, names ...string) (ran func() bool) {
	t.Helper()
	home := os.Getenv("HOME")
	fixture.At(t, home).Put("#!/bin/sh\n: > \"$HOME/marked\"", names...)
	return func() bool { _, err := os.Stat(home + "/marked"); return err == nil }
}

func TestTakesNoLockAndWritesNothing(t *testing.T) {
	repo, folder := newRepo(t, "a.txt")
	folder.Put("parked", "a.txt")
	folder.Git("stash")
	touch(t, repo.Top+"/README.md") // plain git would now refresh the index
	// A lock that came and went would show in its folder's time.
	must(t, os.Chtimes(repo.Dir, time.Time{}, time.Now().Add(-time.Hour)))
	before := changeTimes(t, repo.Top)
	askEverything(t, repo)
	equal(t, "the repository", changeTimes(t, repo.Top), before)

	folder.Put("held by another git", ".git/index.lock", ".git/HEAD.lock", ".git/packed-refs.lock")
	askEverything(t, repo)
}

func changeTimes(t *testing.T, root string) map[string]int64 {
	t.Helper()
	times := map[string]int64{}
	must(t, filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			times[name] = info.ModTime().UnixNano()
		}
		return err
	}))
	return times
}

func TestIgnoresGitVariables(t *testing.T) {
	repo, folder := newRepo(t)
	folder.Put("edited", "README.md")
	t.Setenv("GIT_INDEX_FILE", repo.Top+"/other-index")
	files, err := repo.Status(t.Context(), repo.Top, nil)
	must(t, err)
	equal(t, "the status", files, map[string]git.State{repo.Top + "/README.md": git.Edited})
}

func TestRefusesWhatItCannotMakeSafe(t *testing.T) {
	for name, config := range map[string]string{
		"a filter that -c cannot name": "[filter \"a=b\"]\nclean = cat",
		"a working tree elsewhere":     "[core]\nworktree = ../..",
		"an include of itself":         "[include]\npath = config",
		"an include it cannot follow":  "[include]\npath = %(prefix)/etc/more",
		"an include of a folder":       "[include]\npath = refs",
		"bad syntax":                   "[core",
	} {
		t.Run(name, func(t *testing.T) {
			repo, folder := newRepo(t)
			folder.Put(config, ".git/config")
			if out, err := repo.Run(t.Context(), repo.Top, "ls-files"); err == nil {
				t.Errorf("git ran and printed %q", out)
			}
		})
	}
}

func TestStopsWithItsContext(t *testing.T) {
	repo, _ := newRepo(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := repo.Stashes(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
