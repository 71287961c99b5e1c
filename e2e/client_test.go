//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"
)

// withGit gives the project an author, and the scripts, each under its name in the project.
func (m machine) withGit(scripts map[string]string) machine {
	m.t.Helper()
	m.succeeds(m.unconfined("git config user.name Dev && git config user.email dev@example.com && mkdir -p .git/hooks"))
	for name, script := range scripts {
		m.must(os.WriteFile(m.project+"/"+name, []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	}
	return m
}

func TestHooksAndFiltersRunConfinedAndCanUseGit(t *testing.T) {
	const leave = "touch ~/outside/marker 2>/dev/null; "
	m := newMachine(t).withGit(map[string]string{
		".git/hooks/pre-commit": leave + "echo formatted >>README.md && git add README.md",
		".git/hooks/commit-msg": `echo " and more" >>"$1"`,
		"shout":                 leave + `echo "$1"; tr a-z A-Z`,
	})
	m.succeeds(m.unconfined(`git config filter.up.clean './shout %f' && echo '*.up filter=up' >.gitattributes`))
	m.succeeds(m.confined(`echo quiet >'a b.up' && git add 'a b.up' && echo subject | GIT_AUTHOR_DATE=2020-01-01T12:00 git commit -qaF -`))
	m.wantFiles(false, "outside/marker")
	shown := m.succeeds(m.unconfined("git show"))
	for _, want := range []string{"+formatted", "and more", "+a b.up\n+QUIET", "2020"} {
		if !strings.Contains(shown, want) {
			t.Errorf("the commit lacks %q:\n%s", want, shown)
		}
	}
}

func TestHooksOfTheConfigurationRunConfinedAndNotForUndo(t *testing.T) {
	m := guarded(t).withGit(map[string]string{"mark": `touch ~/outside/marker 2>/dev/null; [ ! -f "$1" ] || echo " and more" >>"$1"`})
	m.need("git")
	m.claude(manual, bash(`python3 -c "print(7)" | tee -a README.md`)).ran(0, "7")
	m.succeeds(m.unconfined(`git config hook.mark.command ./mark &&
		for event in commit-msg post-index-change reference-transaction; do git config --add hook.mark.event $event; done`))
	// A git in temp would be passed over, since confined code could change it.
	m.must(os.WriteFile(m.home+"/outside/git", []byte("#!/bin/sh\nexec "+m.bin()+`/git "$@"`), 0o755))
	commit := m.confined(`git commit -qam subject`)
	commit.Env = append(commit.Env, "PATH="+m.home+"/outside:/usr/bin:/bin")
	m.succeeds(commit)
	m.stile("undo", "diff", "last")
	m.wantFiles(false, "outside/marker")
	if shown := m.succeeds(m.unconfined("git show")); !strings.Contains(shown, "and more") {
		t.Errorf("the hook did not edit the message:\n%s", shown)
	}
}

func TestTheOutsideGitEntersANestedRepositoryOnlyConfined(t *testing.T) {
	m := newMachine(t).withGit(nil)
	m.succeeds(m.confined(`git init -q n && cd n && echo '* filter=x' >.gitattributes && git add . &&
		git -c user.name=Dev -c user.email=dev@example.com commit -qm n &&
		git config filter.x.clean 'touch ran ~/outside/marker; cat' && touch -d tomorrow .gitattributes &&
		cd .. && git add n && git commit -qm nested && git add -u`))
	m.wantFiles(true, "project/n/ran")
	m.wantFiles(false, "outside/marker")
}

func TestGitStoresNoSecretForConfinedCode(t *testing.T) {
	m := newMachine(t).withGit(nil)
	m.must(os.WriteFile(m.project+"/.env", []byte(placeholderToken), 0o600))
	_, output := m.outcome(m.confined(`echo '!.env' >.gitignore; git add -A; git stash -a; git update-index --add .env; git cat-file --batch-all-objects --batch`))
	if strings.Contains(output, placeholderToken) {
		t.Errorf("the secret was stored:\n%s", output)
	}
	m.wantFiles(true, "project/.env")
}

func TestOnlyAClientThatTheCallSpellsOutGetsItsCredentials(t *testing.T) {
	m := newMachine(t)
	m.must(os.WriteFile(m.home+"/outside/gh", []byte("#!/bin/sh\ntest -r ~/.ssh/id_rsa && echo \"$2 signed in$GH_DEBUG\"; exit 3\n"), 0o755))
	cmd := m.confined(`GH_DEBUG=1 gh api user | tr a-z A-Z; gh api other; echo $?`, `--client={"words":["gh","api","user"]}`)
	cmd.Env = append(cmd.Env, "PATH="+m.home+"/outside:/usr/bin:/bin")
	_, output := m.outcome(cmd)
	if !strings.HasPrefix(output, "USER SIGNED IN\n3\n") || !strings.Contains(output, "`gh api other`") {
		t.Errorf("got:\n%s", output)
	}
}

func TestGitStoresNoForgedProtectedFile(t *testing.T) {
	m := newMachine(t).withGit(nil)
	m.succeeds(m.unconfined("mkdir sub .claude; echo {} >sub/.mcp.json; echo {} >.claude/settings.json; git add sub .claude; git commit -qm settings"))
	const state = "git show-ref --head | cut -c-40 | sort -u; git ls-files -s"
	before := m.succeeds(m.unconfined(state))
	for _, script := range []string{
		"git reset -q HEAD:sub -- .mcp.json",
		"git branch side $(git commit-tree -m forged HEAD:sub)",
		"git reset --soft $(git commit-tree -p HEAD -m forged HEAD:sub)",
		"git rm -q --cached .claude/settings.json",
		"git worktree add -q new && cd new && echo forged >.claude/settings.json && git commit -qam forged",
	} {
		status, output := m.outcome(m.confined(script))
		if after := m.succeeds(m.unconfined(state)); status != 1 || after != before || !strings.Contains(output, "a change to the protected .") {
			t.Fatalf("%q ended with %d, and left:\n%s\n%s", script, status, after, output)
		}
	}
	m.succeeds(m.unconfined("echo edited >.claude/settings.json"))
	m.succeeds(m.confined("git commit -qam edited && git show HEAD:.claude/settings.json | grep edited"))
}

func TestConfinedCodeSeesWhatGitChecksOutInAPlaceholder(t *testing.T) {
	m := newMachine(t).withGit(nil)
	m.succeeds(m.unconfined("git switch -qc side; mkdir .claude; echo '{}' | tee .mcp.json >.claude/settings.json; git add .claude .mcp.json; git commit -qm side; git switch -q -"))
	m.succeeds(m.confined("git switch -q side && test -s .claude/settings.json", `--client={"words":["git","switch","-q","side"]}`))
	m.succeeds(m.unconfined("test -f .mcp.json"))
}

func TestBisectRunsItsTestInside(t *testing.T) {
	m := newMachine(t).withGit(nil)
	m.succeeds(m.unconfined("for i in 1 2 3 4 5 6; do echo $i >n; git add n; git commit -qm c$i; done; git bisect start HEAD HEAD~5"))
	m.succeeds(m.confined(`git bisect run sh -c 'touch ~/escaped; test $(cat n) != 3 || exit 125; test $(cat n) -lt 5'`))
	m.wantOutput(m.succeeds(m.unconfined("git log -1 --format=%s bisect/bad")), "c5")
	m.wantFiles(false, "escaped")
}

func TestANewRepositoryIsGuardedFromTheStart(t *testing.T) {
	m := newMachine(t).withGit(nil)
	m.succeeds(m.unconfined("rm -rf .git; git config --global init.defaultBranch trunk"))
	m.succeeds(m.confined("git init -q && ! touch .git/hooks/pre-commit && echo >new && git add new && git commit -qm first", `--client={"words":["git","init","-q"]}`))
	m.wantOutput(m.succeeds(m.unconfined("git log --format=%s trunk")), "first")
}
