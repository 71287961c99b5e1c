package policy_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

const rounds = 80

// A generator makes random layers and effects, from so few paths and rules that they often meet.
type generator struct {
	*rand.Rand
	t   *testing.T
	sys paths.System
	ws  effect.Workspace

	choices config.Choices
}

func newGenerator(t *testing.T) generator {
	t.Helper()
	sys := fixture.Empty(t)
	return generator{Rand: rand.New(rand.NewPCG(1, 2)), t: t, sys: sys, ws: effect.Workspace{Roots: []string{sys.Home + "/project"}}}
}

func pick[T any](g generator, values ...T) T { return values[g.IntN(len(values))] }

func (g generator) path() string {
	return g.sys.Home + pick(g, "/outside", "/outside/a", "/.ssh/config", "/.bashrc", "/project/docs", "/project/docs/a")
}

func (g generator) layer() string {
	keys := map[string]string{}
	for range 1 + g.IntN(6) {
		action := pick(g, "'allow'", "'allow'", "'notify'", "'review'", "'ask'", "'deny'")
		rule := pick(g, effect.OutsideRead, effect.OutsideWrite, effect.UnknownCode, effect.RunProject, effect.LossFiles, effect.SecretProject, effect.ProtectedShell)
		setting := pick(g,
			[2]string{"preset", pick(g, "'balanced'", "'focused'", "'jail'")},
			[2]string{fmt.Sprintf("override.%q", rule), action},
			[2]string{"paths." + pick(g, "outside_read", "outside_write"), action},
			[2]string{"paths." + pick(g, "allow", "allow", "deny", "secret", "protected"), config.Quote(g.path())},
			[2]string{"paths.tools", pick(g, "['shell']", "['read', 'write']")},
			[2]string{"rule", "[{command = 'tool *', action = " + action + "}]"},
			[2]string{"sandbox.confine", pick(g, "'off'", "'all'")})
		keys[setting[0]] = setting[1]
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		text.WriteString(key + " = " + keys[key] + "\n")
	}
	return text.String()
}

func (g generator) effect() effect.Effect {
	e := effect.Effect{Kind: pick(g, effect.Read, effect.Write, effect.Delete), Path: g.path()}
	switch g.IntN(6) {
	case 0:
		e = effect.Of(pick(g, effect.UnknownCode, effect.RunProject), "")
		e.Path = g.ws.Root()
	case 1:
		e.Loss = &effect.Loss{Files: 1}
	case 2:
		e.Secrets = []string{".env"}
	}
	e.Commands = []effect.Command{{Program: "tool", Text: pick(g, "tool a", "other")}}
	return e
}

// load writes the files, and leaves out one whose text is empty.
func (g generator) load(team, user, project string) config.Config {
	for file, text := range map[string]string{config.TeamPolicyPath(g.sys): team, g.sys.Config + "/config.toml": user, g.ws.Root() + "/.stile.toml": project} {
		if text != "" {
			fixture.At(g.t, path.Dir(file)).Put(text, path.Base(file))
		} else if err := os.RemoveAll(file); err != nil {
			g.t.Fatal(err)
		}
	}
	cfg := g.choices.Load(g.sys, g.ws)
	if cfg.Broken != "" || len(cfg.Warnings) > 0 {
		g.t.Fatal(cfg.Broken, cfg.Warnings)
	}
	return cfg
}

func (g generator) verdict(cfg config.Config, mode effect.Mode, e effect.Effect) effect.Verdict {
	env := check.Env{System: g.sys, Workspace: g.ws, Config: cfg, Mode: mode}
	return check.Decide(env, effect.Call{Op: effect.OpShell}, []effect.Effect{e}).Verdicts[0]
}

func TestAnUntrustedProjectNeverLoosens(t *testing.T) {
	g, tightened := newGenerator(t), 0
	for range rounds {
		team, user, project := pick(g, "", g.layer()), g.layer(), g.layer()
		g.choices = pick(g, nil, config.Choices{config.Outside: pick(g, config.OutsidePrompt, config.OutsideDeny, config.OutsideAllow)})
		without, with := g.load(team, user, ""), g.load(team, user, project)
		for range 5 {
			e, mode := g.effect(), pick(g, effect.Normal, effect.Normal, effect.Bypass)
			before, after := g.verdict(without, mode, e).Action, g.verdict(with, mode, e).Action
			if after > before {
				t.Fatalf("%+v went from %s to %s\nteam:\n%suser:\n%sproject:\n%s", e, before, after, team, user, project)
			}
			if after < before {
				tightened++
			}
		}
		p := g.path()
		if policy.Bound(g.sys, g.ws, with, policy.HoldUnknown).At(p) > policy.Bound(g.sys, g.ws, without, policy.HoldUnknown).At(p) {
			t.Fatalf("confined code gained access to %s\nteam:\n%suser:\n%sproject:\n%s", p, team, user, project)
		}
	}
	if tightened < rounds/5 {
		t.Errorf("the projects tightened only %d effects, so they are hardly tried", tightened)
	}
}

func TestATeamsFloorAlwaysHolds(t *testing.T) {
	g, held := newGenerator(t), 0
	for range rounds {
		team, user, project := g.layer(), g.layer(), g.layer()
		alone := g.load(team, "", "")
		g.load(team, user, project)
		if _, _, err := config.Trust(g.sys, g.ws); err != nil {
			t.Fatal(err)
		}
		all := config.Choices{config.Outside: config.OutsideAllow}.Load(g.sys, g.ws)
		for range 5 {
			e := g.effect()
			// Bypass lifts every question but the team's.
			floor := g.verdict(alone, effect.Bypass, e)
			if !floor.Held {
				continue
			}
			held++
			if got := g.verdict(all, pick(g, effect.Modes()...), e); got.Action.Runs() || !got.Held {
				t.Fatalf("%+v went from %s to %s\nteam:\n%suser:\n%sproject:\n%s", e, floor.Action, got.Action, team, user, project)
			}
		}
	}
	if held < rounds/2 {
		t.Errorf("the teams held only %d effects, so they are hardly tried", held)
	}
}

func TestAnUntrustedProjectDoesNotCancelASessionsChoice(t *testing.T) {
	g := newGenerator(t)
	g.choices = config.Choices{config.Outside: config.OutsidePrompt}
	cfg := g.load("", "paths.outside_write = 'allow'", "paths = {outside_write = 'deny', allow = '~/outside'}")
	for file, want := range map[string]effect.Action{"/outside/a": effect.Ask, "/elsewhere/a": effect.Deny} {
		if got := g.verdict(cfg, effect.Normal, effect.Effect{Kind: effect.Write, Path: g.sys.Home + file}); got.Action != want {
			t.Errorf("writing %s: got %s, want %s", file, got.Action, want)
		}
	}
}

func TestATeamsAllowedPathYieldsToTheUsersKeysInTheSandbox(t *testing.T) {
	g := newGenerator(t)
	for user, want := range map[string]policy.Access{
		"":                              policy.Writable,
		"paths.outside_write = 'allow'": policy.Writable,
		"paths.outside_write = 'ask'":   policy.ReadOnly,
		"preset = 'jail'":               policy.ReadOnly,
		"paths.deny = '~/outside'":      policy.Hidden,
	} {
		cfg := g.load("paths.allow = '~/outside/a'", user, "")
		if got := policy.Bound(g.sys, g.ws, cfg, policy.HoldUnknown).At(g.sys.Home + "/outside/a"); got != want {
			t.Errorf("with %q: got access %d, want %d", user, got, want)
		}
	}
}

func TestATeamsExemptionLeavesTheUsersReadsGuardedFromConfinedCode(t *testing.T) {
	g := newGenerator(t)
	for user, want := range map[string]bool{"": false, "paths.outside_read = 'ask'": true} {
		if got := sandbox.GuardsReads(g.load("paths.tools = ['read', 'write']", user, "")); got != want {
			t.Errorf("with %q: got %v, want %v", user, got, want)
		}
	}
}
