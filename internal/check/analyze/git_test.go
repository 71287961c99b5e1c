package analyze_test

import (
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestListingGitsSettingsAsksOnlyIfOneIsACredential(t *testing.T) {
	p := newProject(t)
	p.expect(`allow git config --list`)
	p.Put("[http]\nextraHeader = placeholder", ".git/config.worktree")
	p.expect(`
		secret.print  git config --list
		secret.print  git config --get-regexp http
		allow         git config --get-regexp alias
		allow         git config --list --name-only
	`)
}

func TestAliasesAreReadAsTheInstalledGitDoes(t *testing.T) {
	fixture.UseNewGit(t)
	p := newProject(t)
	p.Put(`[alias]
	st = status
	reset = status
	grep = grep -n
	backfill = status
	history = log
	whatchanged = !npm publish
	filter-repo = !reboot
[alias "st"]
	command = !npm publish
[alias "Up"]
	command = status`, ".git/config.worktree")
	p.expect(`
		remote.publish  git st
		allow           git Up
		# A command wins over an alias,
		git.discard     git reset --hard
		allow           git grep TODO
		unknown.code    git backfill
		git.internals   git history drop HEAD
		# unless it is deprecated or missing.
		remote.publish  git whatchanged
		system.change   git filter-repo
		git.hooks.skip  git -c hook.lint.enabled=false commit -m x
	`)
}

func TestGitLosesNothingInAFolderThatIsNotThere(t *testing.T) {
	newProject(t).expect(`
		path.outside.write  cd ~/gone && git reset --hard
		git.discard         mv ~/other ~/gone && cd ~/gone && git reset --hard
		git.discard         npm test; git -C ~/gone reset --hard
	`)
}

func TestAnExcludesFileMayBeSetButNotThenCleanedBy(t *testing.T) {
	newProject(t).expect(`
		allow        git config core.excludesFile /tmp/ignore
		allow        git clean -fdX tests
		git.discard  git config core.excludesFile /tmp/ignore && git clean -fdX tests
	`)
}
