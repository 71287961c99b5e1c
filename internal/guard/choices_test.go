package guard_test

import (
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

func choose(t *testing.T, sys paths.System, choices config.Choices) *session.Session {
	t.Helper()
	s, err := session.Open(sys, "a", sys.Home+"/project")
	must(t, err)
	must(t, s.Choose(choices))
	return s
}

// The commands are only ever text.
func TestTheOutsideSettingOfASession(t *testing.T) {
	const write, read = "touch ../outside/new.txt", "cat /etc/hostname"
	for _, c := range []struct {
		user, project, outside, command string
		action                          stile.Action
	}{
		{"", "", "allow", write, stile.Allow},
		{"", "", "allow", "rm ~/papers/a.txt", stile.Allow},
		{"", "", "deny", write, stile.Deny},
		{"", "", "deny", read, stile.Allow},
		{"", "", "deny", `touch "$(./name)"`, stile.Deny},
		{"paths.outside_write = 'allow'", "", "prompt", write, stile.Ask},
		{"preset = 'focused'", "", "allow", read, stile.Allow},
		{"preset = 'focused'", "", "deny", read, stile.Deny},
		{"paths.allow = ['~/outside']", "", "deny", write, stile.Allow},
		{"", "paths.secret = ['private']", "allow", write, stile.Allow},

		{"", "", "allow", `touch "$(./name)"`, stile.Ask},
		{"", "", "allow", "cat ~/.ssh/id_ed25519", stile.Deny},
		{"", "", "allow", "echo a >> ~/.bashrc", stile.Ask},
		{"", "", "allow", "rm -r ~/.config", stile.Ask},
		{"", "", "allow", "rm -r ~/.local", stile.Ask},
		{"", "", "allow", "rm -r ~/papers", stile.Ask},
		{"", "", "allow", "touch ~/.local/state/stile/sessions/a", stile.Deny},
		{"paths.protected = ['~/papers/a.txt']", "", "allow", "chmod -R a+w ~/papers", stile.Ask},
		{"paths.outside_write = 'allow'", "", "allow", "rm -r ~/.config", stile.Ask},
		{"paths.outside_write = 'deny'", "", "allow", "rm -r ~/.config", stile.Deny},
		{"paths.deny = ['~/outside']", "", "allow", write, stile.Deny},
		{"paths.outside_write = 'deny'", "", "allow", write, stile.Deny},
		{"preset = 'jail'", "", "prompt", write, stile.Deny},
		{"[[rule]]\ncommand = 'touch *'\naction = 'deny'", "", "allow", write, stile.Deny},
		{"", "paths.outside_write = 'ask'", "allow", write, stile.Ask},
		{"", "preset = 'focused'", "allow", read, stile.Ask},
		{"", "preset = 'jail'", "allow", write, stile.Deny},
	} {
		t.Run(c.outside+" "+c.command, func(t *testing.T) {
			sys := fixture.Home(t)
			home := fixture.At(t, sys.Home)
			home.Put("a", "papers/a.txt", "papers/b.txt")
			home.Put(c.user, ".config/stile/config.toml")
			home.Put(c.project, "project/.stile.toml")
			choose(t, sys, config.Choices{config.Outside: c.outside})
			want(t, newGuard(t).Check(t.Context(), shell(sys.Home+"/project", c.command)), c.action, "")
		})
	}
}

func TestAChoiceHoldsForOneSessionUntilItIsTakenBack(t *testing.T) {
	sys := fixture.Home(t)
	guard, call := newGuard(t), shell(sys.Home+"/project", "touch ../outside/new.txt")
	s := choose(t, sys, config.Choices{config.Outside: config.OutsideAllow})
	want(t, guard.Judge(t.Context(), call), stile.Allow, "")
	other := call
	other.Session = "another"
	want(t, guard.Judge(t.Context(), other), stile.Ask, effect.OutsideWrite)
	must(t, s.Unchoose())
	want(t, guard.Judge(t.Context(), call), stile.Ask, effect.OutsideWrite)
}

func TestASessionChoosesItsOwnJudge(t *testing.T) {
	c := newCourt(t, "off", "", allows)
	c.hear("frobnicate", stile.Review)
	s := choose(t, c.sys, config.Choices{"judge.mode": "llm", "judge.llm.model": "other"})
	if d := c.hear("frobnicate", stile.Allow); d.Judgments[0].Model != "other" {
		t.Errorf("it was judged by %+v", d.Judgments)
	}
	must(t, s.Unchoose("judge.mode"))
	c.hear("frobnicate", stile.Review)
	c.wantRequests(1)
}
