package sandbox_test

import (
	"testing"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/testkit/fixture"
)

// The commands are only text.
func TestWhatTheSandboxSettles(t *testing.T) {
	const (
		no, offline, online = "not confined", "confined", "confined with the network"

		all     = "[sandbox]\nconfine = 'all'"
		network = "[sandbox]\nnetwork = true"
	)
	sys := fixture.Home(t)
	project := sys.Home + "/project"
	guard := guard.Guard{System: sys}
	for _, c := range []struct{ config, command, want string }{
		{"", "frobnicate", offline},
		{"", "python3 -c 'print(1)' > out.txt", offline},
		{"", "cd src && frobnicate | head; git status", offline},
		{"", "npm test && frobnicate", offline},
		{"", "frobnicate && git add -A", no},
		{"", "frobnicate; rm notes/design-ideas.md", no},
		{"", "frobnicate; git push", no},
		{"", "curl https://example.com/a.json | frobnicate", no},
		{"", "npm install && frobnicate", no},
		{"", "# unconfined\nfrobnicate", no},
		{"", "frobnicate  # unconfined", no},
		{"[sandbox]\nconfine = 'off'", "frobnicate", no},
		{"preset = 'focused'", "frobnicate", no},
		{network, "frobnicate", online},
		{network, "npm install && frobnicate", online},
		{all, "npm test", offline},
		{all, "npm install", online},
		{all, "go test ./...", online},
		{all, "go test ./... && frobnicate", offline},
	} {
		fixture.At(t, sys.Config).Put(c.config, "config.toml")
		call := effect.Call{Dir: project, Op: effect.OpShell, Command: c.command}
		decision, got := guard.Check(t.Context(), call), no
		if decision.Action.Runs() {
			t.Errorf("%q needs no settling", c.command)
		}
		switch network, fits := sandbox.Fits(call, decision.Verdicts, config.Load(sys, session.Discover(sys, project))); {
		case fits && network:
			got = online
		case fits:
			got = offline
		}
		if got != c.want {
			t.Errorf("%q with %q is %s, want %s", c.command, c.config, got, c.want)
		}
	}
}
