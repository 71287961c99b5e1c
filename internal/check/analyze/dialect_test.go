package analyze_test

import (
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

// Each of these is harmless in one shell and reaches outside the workspace in the other.
const (
	harmlessInBash = `a=(b ../outside/b); touch $a`
	harmlessInZsh  = `a="b ../outside/b"; touch $a`
)

func TestAShellThatIsNotKnownIsReadBothWays(t *testing.T) {
	p := newProject(t)
	for _, c := range []struct {
		shell         effect.Shell
		first, second bool
	}{
		{effect.Shell{"/bin/bash"}, true, false},
		{effect.Shell{"/opt/homebrew/bin/zsh-5.9"}, false, true},
		{effect.Shell{"ksh"}, false, false},
		{nil, false, false},
	} {
		for command, want := range map[string]bool{harmlessInBash: c.first, harmlessInZsh: c.second, "ls src | wc -l >/tmp/n": true} {
			if got := p.decideCall(effect.Call{Op: effect.OpShell, Command: command, Shell: c.shell}); got.Action.Runs() != want {
				t.Errorf("%s in %v: got %s", command, c.shell, got.Reason)
			}
		}
	}
}

func TestWhatBothReadingsFindIsReportedOnce(t *testing.T) {
	p := newProject(t)
	const command = "cd src; cat main.go >../outside/b"
	if got, want := p.decideCall(effect.Call{Op: effect.OpShell, Command: command}), p.decide(command); len(got.Verdicts) != len(want.Verdicts) {
		t.Errorf("got %d verdicts, want %d", len(got.Verdicts), len(want.Verdicts))
	}
}

func TestAScriptIsReadInItsOwnShell(t *testing.T) {
	p := newProject(t)
	p.Put("#!/usr/bin/env zsh\n"+harmlessInBash, "by-line")
	p.Put("SHELL = /bin/zsh\ntest:\n\ta=(b ../outside/b); touch $$a", "Makefile")
	p.expect(`
		allow              bash -c '` + harmlessInBash + `'
		allow              zsh -c '` + harmlessInZsh + `'
		path.outside.write zsh -c '` + harmlessInBash + `'
		path.outside.write echo '` + harmlessInBash + `' | zsh
		path.outside.write flock /tmp/lock -c '` + harmlessInBash + `'
		path.outside.write ./by-line
		path.outside.write make test
	`)
}

func TestTheUsersZshOptionsWidenAPattern(t *testing.T) {
	p := newProject(t)
	call := effect.Call{Op: effect.OpShell, Command: "cat *env", Shell: effect.Shell{"zsh"}}
	before := p.decideCall(call)
	p.Put("\ufeffsetopt GLOB_DOTS\r", "../.zshrc")
	if after := p.decideCall(call); !before.Action.Runs() || after.Rule != effect.SecretProject {
		t.Errorf("got %s, and then %s", before.Reason, after.Reason)
	}
	elsewhere := t.TempDir()
	t.Setenv("ZDOTDIR", elsewhere)
	fixture.At(t, elsewhere).Put("setopt globdots", ".zshenv")
	if moved := p.decideCall(call); moved.Rule != effect.SecretProject {
		t.Errorf("with ZDOTDIR, got %s", moved.Reason)
	}
}
