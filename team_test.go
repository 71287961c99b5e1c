package stile_test

import (
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/fixture"
	"github.com/stile/stile/internal/session"
	"github.com/stile/stile/internal/textfile"
)

func rule(command, action string) string {
	return "[[rule]]\ncommand = '" + command + "'\naction = '" + action + "'\n"
}

// The commands are only ever text.
func TestATeamsPolicyIsAFloor(t *testing.T) {
	const push = "git push origin feature"
	for name, c := range map[string]struct {
		team, own, command string
		action             stile.Action
	}{
		"a rule":                 {rule("git push *", "ask"), rule("git push origin *", "allow"), push, stile.Ask},
		"a rule, by an override": {rule("git push *", "deny"), "override.'git.push.branch' = 'allow'", push, stile.Deny},
		"an override":            {"override.'git.push.branch' = 'ask'", rule("git *", "allow"), push, stile.Ask},
		"a default, restated":    {"paths.outside_write = 'ask'", "paths.allow = ['~/outside']", outside, stile.Ask},
		"an exempt tool":         {"paths.outside_write = 'ask'", "paths.tools = ['read']", outside, stile.Ask},
		"a preset":               {"preset = 'jail'", "preset = 'balanced'\npaths.allow = ['~/outside']", outside, stile.Deny},
		"a denied path":          {"paths.deny = ['~/outside']", "paths.allow = ['~/outside/new.txt']", outside, stile.Deny},
		"a secret, restated":     {"paths.secret = ['~/.ssh']", "paths.allow = ['~/.ssh/config']", "cat ~/.ssh/config", stile.Deny},
		"confinement":            {"sandbox.confine = 'all'", "sandbox.confine = 'off'\n" + rule("go *", "allow"), "go vet", stile.Review},
		"unknown code":           {"override.'unknown.code' = 'ask'", "", "described", stile.Ask},
		"a damaged copy":         {"preset = ", rule("ls", "allow"), "ls", stile.Ask},
		"a newer key":            {"forbid = 'ls'", "", "ls", stile.Ask},
		"a broken own file":      {rule("ls", "deny"), "preset = ", "ls", stile.Deny},

		"the team allows":            {rule("tracker *", "allow"), "", "tracker list", stile.Allow},
		"and the user tightens that": {rule("tracker *", "allow"), "override.'unknown.code' = 'deny'", "tracker list", stile.Deny},
		"the team is silent":         {rule("terraform *", "deny"), "paths.allow = ['~/outside']", outside, stile.Allow},
		"and on described programs":  {"", "", "described", stile.Allow},
		"no team opens a secret":     {"paths.allow = ['~/.ssh']", "", "cat ~/.ssh/config", stile.Deny},
	} {
		t.Run(name, func(t *testing.T) {
			sys := fixture.Home(t)
			home, call := fixture.At(t, sys.Home), shell(sys.Home+"/project", c.command)
			home.Put("program described\n  does run.known", ".config/stile/programs/own.txt")
			home.Put(c.own, ".config/stile/config.toml")
			must(t, textfile.Replace(config.TeamPolicyPath(sys), []byte(c.team)))
			want(t, newGuard(t).Check(t.Context(), call), c.action, "")

			s, err := session.Open(sys, call.Session, call.Dir)
			must(t, err)
			must(t, s.SetMode(effect.Bypass))
			want(t, newGuard(t).Check(t.Context(), call), c.action, "")
		})
	}
}

func TestNoMemoryAnswersForTheTeam(t *testing.T) {
	d, p := newDialog(t), &person{answer: stile.Answer{Approve: true, Always: true}}
	call := p.watching(d.shell(outside))
	d.judge(call)
	must(t, textfile.Replace(config.TeamPolicyPath(d.sys), []byte(rule("git *", "ask"))))
	settled(t, d.judge(call), stile.Allow, effect.ByMemory, "")

	must(t, textfile.Replace(config.TeamPolicyPath(d.sys), []byte("paths.outside_write = 'ask'")))
	settled(t, d.judge(call), stile.Allow, effect.ByPerson, "")
	if !strings.Contains(p.asked[1].Reason, "The team's policy requires this.") {
		t.Errorf("the question was %q", p.asked[1].Reason)
	}
}

func TestATeamKeepsItsHoldOnTheJudgeTheSandboxAndTheDialog(t *testing.T) {
	d := newDialog(t)
	d.Put("judge.mode = 'llm'\njudge.llm.api = 'host'\nsandbox.network = true\nask.via = 'auto'", ".config/stile/config.toml")
	must(t, textfile.Replace(config.TeamPolicyPath(d.sys), []byte("judge.mode = 'off'\nsandbox.network = false\nask.via = 'queue'")))
	if cfg := (config.Choices{"judge.mode": "llm"}).Load(d.sys, effect.Workspace{}); cfg.Judges.Mode != config.JudgeOff || cfg.Sandbox.Network {
		t.Errorf("the judge is %s, and the network %v", cfg.Judges.Mode, cfg.Sandbox.Network)
	}
	p := &person{answer: stile.Answer{Approve: true}}
	settled(t, d.judge(p.watching(d.shell(outside))), stile.Deny, effect.ByRule, "the team's server cannot be asked")
}
