package guard_test

import (
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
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
		"unknown code":           {"override.'unknown.code' = 'ask'", "", "described", stile.Ask},
		"a damaged copy":         {"preset = ", rule("ls", "allow"), "ls", stile.Ask},
		"a newer key":            {"forbid = 'ls'", "", "ls", stile.Ask},
		"a broken own file":      {rule("ls", "deny"), "preset = ", "ls", stile.Deny},
		"confined unknown code":  {"sandbox.confine = 'all'", "", "described", stile.Review},

		// In each of these a built-in rule explains the call, and the team's lies beneath it.
		"a start-up file outside":  {"paths.outside_write = 'deny'", "paths.allow = ['~/.bashrc']", "touch ~/.bashrc", stile.Deny},
		"a project secret outside": {"paths.outside_write = 'ask'", "override.'secret.project' = 'allow'", "rm ~/outside/.env", stile.Ask},
		"a secret outside":         {"paths.outside_read = 'ask'", "paths.allow = ['~/.ssh/config']", "cat ~/.ssh/config", stile.Ask},
		"a loss, of a secret":      {"override.'loss.files' = 'ask'", "override.'secret.project' = 'allow'", "rm keys/.env", stile.Ask},
		"a milder rule":            {"[[rule]]\ntext = 'git push'\naction = 'review'", "override.'git.push.force' = 'allow'", push + " --force", stile.Review},
		"a protected path within":  {"paths.protected = ['~/outside/.env']", "override.'path.outside.write' = 'allow'\noverride.'path.protected.shell' = 'allow'", "chmod -R u+w ~/outside", stile.Ask},
		"the policy's own copy":    {"", "paths.allow = ['~/.local/state/stile']", "rm ~/.local/state/stile/team.v1/policy.toml", stile.Deny},
		"a folder above that":      {"", rule("rm *", "allow") + "[override]\n'path.protected.shell' = 'allow'", "rm -r ~/.local/state", stile.Ask},

		"the team allows":            {rule("tracker *", "allow"), "", "tracker list", stile.Allow},
		"and the user tightens that": {rule("tracker *", "allow"), "override.'unknown.code' = 'deny'", "tracker list", stile.Deny},
		"the team is silent":         {rule("terraform *", "deny"), "paths.allow = ['~/outside']", outside, stile.Allow},
		"and on described programs":  {"", "", "described", stile.Allow},
		"the team's own exception":   {"paths.outside_write = 'deny'\npaths.allow = ['~/outside']", "", outside, stile.Allow},
		"with a default beneath it":  {"paths.outside_write = 'deny'\npaths.allow = ['~/outside']", "override.'secret.project' = 'allow'", "rm ~/outside/.env", stile.Allow},
		"no team opens a secret":     {"paths.allow = ['~/.ssh']", "", "cat ~/.ssh/config", stile.Deny},
	} {
		t.Run(name, func(t *testing.T) {
			sys := fixture.Home(t)
			home, call := fixture.At(t, sys.Home), shell(sys.Home+"/project", c.command)
			home.Put("program described\n  does run.known", ".config/stile/programs/own.txt")
			home.Put("A=1", "outside/.env", "project/keys/.env")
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

func TestATeamsJailKeepsItsSandbox(t *testing.T) {
	d := newDialog(t)
	d.Put("sandbox.confine = 'off'", ".config/stile/config.toml")
	must(t, textfile.Replace(config.TeamPolicyPath(d.sys), []byte("preset = 'jail'")))
	if cfg := config.Load(d.sys, effect.Workspace{}); cfg.Sandbox.Confine != config.ConfineUnknown {
		t.Errorf("confine is %s", cfg.Sandbox.Confine)
	}
}

func TestNoMemoryLetsCodeOutOfATeamsJail(t *testing.T) {
	d, p := newDialog(t), &person{answer: stile.Answer{Approve: true, Always: true}}
	must(t, textfile.Replace(config.TeamPolicyPath(d.sys), []byte("preset = 'jail'")))
	for range 2 {
		settled(t, d.judge(p.watching(d.shell("tracker list"))), stile.Allow, effect.ByPerson, "")
	}
}
