package policy_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// machine decides calls, which are only ever text, in a made-up home.
type machine struct {
	fixture.Folder
	t    *testing.T
	sys  paths.System
	ws   effect.Workspace
	mode effect.Mode
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	sys := fixture.Home(t)
	return &machine{Folder: fixture.At(t, sys.Home), t: t, sys: sys, ws: session.Discover(sys, sys.Home+"/project")}
}

func (m *machine) configure(text string) { m.Put(text, ".config/stile/config.toml") }

// decide takes a command, or "Read PATH" or "Write PATH" for a file tool.
func (m *machine) decide(text string) effect.Decision {
	call := effect.Call{Dir: m.ws.Root(), Tool: "Bash", Op: effect.OpShell, Command: text}
	switch tool, path, _ := strings.Cut(text, " "); {
	case tool == "Read", tool == "Write":
		call = effect.Call{Dir: call.Dir, Tool: tool, Op: effect.Op(strings.ToLower(tool)), Path: path}
	case strings.HasPrefix(tool, "mcp__"):
		call = effect.Call{Dir: call.Dir, Tool: tool, App: strings.Split(tool, "__")[1]}
	}
	effects := analyze.Call(call, analyze.Env{System: m.sys, Workspace: m.ws})
	loss.Assess(m.t.Context(), effects, loss.Env{System: m.sys, Workspace: m.ws})
	return check.Decide(check.Env{System: m.sys, Workspace: m.ws, Config: config.Load(m.sys, m.ws), Mode: m.mode}, call, effects).Decision()
}

// expect takes lines of "ACTION RULE CALL".
func (m *machine) expect(table string) {
	m.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		fields := strings.Fields(line)
		call := strings.Join(fields[2:], " ")
		if got := m.decide(call); got.Action.String() != fields[0] || string(got.Rule) != fields[1] {
			m.t.Errorf("%s: want %s by %s, got %s: %s", call, fields[0], fields[1], got.Action, got.Reason)
		}
	}
}

func TestNoEffectsRefuses(t *testing.T) {
	if got := policy.Decide(policy.Request{}); got.Action != effect.Deny {
		t.Errorf("got %s", got.Action)
	}
}

func TestUnknownRuleRefuses(t *testing.T) {
	if got := policy.Decide(policy.Request{Effects: []effect.Effect{{Kind: effect.Run, Rule: "made.up"}}}); got.Action != effect.Deny {
		t.Errorf("got %s", got.Action)
	}
}

func TestOverride(t *testing.T) {
	m := newMachine(t)
	m.configure(`[override]
"unknown.code" = "allow"
"net.fetch" = "ask"
"catastrophe" = "allow"`)
	m.expect(`
		allow  unknown.code  frobnicate
		ask    net.fetch     curl https://example.com
		deny   catastrophe   rm -rf /`)
}

func TestPresets(t *testing.T) {
	m := newMachine(t)
	m.configure(`preset = "focused"`)
	m.expect(`
		ask    path.outside.read  cat /etc/hosts
		allow  path.list          ls /etc
		allow  path.read          cat README.md /tmp/a`)
	m.configure(`preset = "jail"`)
	m.expect(`
		deny  path.outside.write  touch ../a
		deny  path.unresolved     echo > "$OUT"`)
	m.configure("preset = \"focused\"\n[paths]\ntools = [\"shell\"]")
	m.expect(`
		ask    path.outside.read  cat /etc/hosts
		allow  path.outside.read  Read /etc/hosts`)
}

func TestBypassKeepsDenials(t *testing.T) {
	m := newMachine(t)
	m.mode = effect.Bypass
	m.expect(`
		allow  unknown.code        frobnicate
		allow  path.outside.write  touch ../a
		deny   secret.path         cat ~/.ssh/id_rsa`)
	m.configure("[paths")
	m.expect(`
		ask   config.broken  ls
		deny  catastrophe    rm -rf ~`)
}

func TestUntrustedProjectOnlyTightens(t *testing.T) {
	m := newMachine(t)
	m.Put("[paths]\nallow = [\"~/other\"]\nprotected = [\"docs\"]\n[override]\n\"unknown.code\" = \"allow\"", "project/.stile.toml")
	m.expect(`
		review  unknown.code          frobnicate
		ask     path.outside.write    touch ~/other/a
		deny    path.protected.write  Write docs/a.md`)
}

func TestReasons(t *testing.T) {
	m := newMachine(t)
	for call, want := range map[string]string{
		"cd missing; touch ../a": "If cd missing fails, `touch ../a` would change something outside the workspace (~/a). " +
			"Work in the workspace or in temp instead. [path.outside.write]",
		"rm docs/plan.md local.db": "`rm docs/plan.md local.db` would remove or overwrite unsaved work, losing the only copy of 2 files (docs/plan.md, local.db). " +
			"Commit it first, or keep it under another name. [loss.files]",
		"npm run tidy": "`npm run tidy` → `rm -rf ~/Documents` would remove something outside the workspace (~/Documents). " +
			"Work in the workspace or in temp instead. [path.outside.write]",
		"Read key-link": "`Read` would touch stored credentials (key-link, which leads to ~/.ssh/id_ed25519). " +
			"Use the tool that owns them, or ask the user for what you need. [secret.path]",
		"echo a > b": "`echo a > b` would write in the workspace (b). [path.write]",
	} {
		if got := m.decide(call).Reason; got != want {
			t.Errorf("%s:\n got %s\nwant %s", call, got, want)
		}
	}
}
