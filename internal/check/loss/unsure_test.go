package loss_test

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/stile/stile/internal/effect"
)

func TestLossIsAssumedWhenLookingFails(t *testing.T) {
	for name, spoil := range map[string]func(t *testing.T, p project, timeOut func()){
		"time runs out":                    func(_ *testing.T, _ project, timeOut func()) { timeOut() },
		"git is missing":                   func(t *testing.T, p project, _ func()) { t.Helper(); t.Setenv("PATH", p.top) },
		"the index is corrupt":             func(_ *testing.T, p project, _ func()) { p.Put("rubbish", ".git/index") },
		"the configuration does not parse": func(_ *testing.T, p project, _ func()) { p.Put("[core", ".git/config") },
	} {
		t.Run(name, func(t *testing.T) {
			p := cleanProject(t, "src/a.go")
			commands := []string{"rm src/a.go", "rm -r src", "git reset --hard", "git clean -fd", "git checkout src/a.go", "git stash"}
			for _, command := range commands {
				p.expect(map[string]string{command: nothing})
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			spoil(t, p, cancel)
			for _, command := range commands {
				if !slices.ContainsFunc(p.assess(ctx, p.top, command), func(e effect.Effect) bool { return e.Loss != nil && describe(e.Loss) == unsure }) {
					t.Errorf("%s: loss is not assumed", command)
				}
			}
		})
	}
}

func TestHarmlessCallsStartNoGit(t *testing.T) {
	p := cleanProject(t, "src/a.go")
	p.Put("#!/bin/sh\n: > \"$HOME/started\"", "../bin/git")
	t.Setenv("PATH", p.system.Home+"/bin")
	started := func(command string) bool {
		p.assess(t.Context(), p.top, command)
		_, err := os.Stat(p.system.Home + "/started")
		return err == nil
	}
	for _, command := range []string{
		"cat src/a.go", "grep -r TODO .", "sed -i s/a/b/ src/a.go", "echo x > new.txt", "rm -f absent", "mv src/a.go src/b.go",
		"git status", "git commit -m x", "git pull", "git switch -c topic",
	} {
		if started(command) {
			t.Fatalf("%s starts git", command)
		}
	}
	if !started("rm src/a.go") {
		t.Error("the stand-in for git is never started")
	}
}
