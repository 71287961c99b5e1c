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
	effects := analyze.Call(call, analyze.Env{System: m.sys, Workspace: m.ws, GuardsNames: policy.GuardsNames(config.Load(m.sys, m.ws))})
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
		ask    path.outside.read  ls /etc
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

func TestOutsideReadsCoverListingAndEntering(t *testing.T) {
	m := newMachine(t)
	m.configure("[paths]\noutside_read = 'deny'\nallow = ['~/Documents/old']")
	m.expect(`
		deny   path.outside.read  find /
		deny   path.outside.read  ls ..
		deny   path.outside.read  cd ~/other
		deny   path.outside.read  pushd /etc
		deny   path.outside.read  echo ~/Documents/*
		deny   path.outside.read  for f in /etc/*.conf; do echo $f; done
		deny   path.outside.read  git -C ~/other log
		deny   path.outside.read  git --git-dir ~/other/.git log
		deny   path.outside.read  find -L .
		deny   path.outside.read  ls docs-link/
		deny   path.outside.read  frob ~/not-there-yet
		review unknown.code       frob --route /api/users
		allow  path.list          find . /tmp/a
		allow  path.list          cd src && git log
		allow  user.path.allow    ls ~/Documents/old/*`)
}

func TestOutsidePathsAreFoundThroughVariablesAndDirectories(t *testing.T) {
	m := newMachine(t)
	m.configure(`preset = "focused"`)
	m.expect(`
		ask    path.outside.read   cat src/../../a
		ask    path.outside.read   cat ~root/a
		ask    path.outside.read   echo "$(cat /etc/hosts)"
		ask    path.outside.read   cd missing; cat ../a
		ask    path.outside.read   cd src || cat ../a
		ask    path.outside.read   cd src & cat ../a
		ask    path.outside.read   (cd src) && cat ../a
		ask    path.outside.read   base=../other; f="$base/a"; cat "${f}.txt"
		ask    path.outside.read   CDPATH=/etc; cd ssl && cat a
		allow  path.read           { cd src; } && cat ../a
		allow  path.read           cd -- src && cd -L .. && cd - && cat ../a
		allow  path.read           f=a; f=../a cat "$f"
		allow  path.scratch        cat /dev/null /tmp/a > /dev/stdout
		allow  git.local           git commit -m "Read /etc/hosts"`)
}

func TestAWalkListsNothingInTheUsersClosedFolders(t *testing.T) {
	m := newMachine(t)
	m.configure("[paths]\ndeny = ['~/Documents', '~/project/LICENSE']\nsecret = ['~/Pictures']\nallow = ['~/Documents/old']")
	m.expect(`
		deny   user.path.deny     find ~
		deny   user.path.deny     find ~ -name '*.txt'
		deny   user.path.deny     find ~ -name '*.go' -o -ls
		deny   user.path.deny     find -L . -name '*.txt'
		deny   user.path.deny     ls -R ~
		deny   user.path.deny     tree ~
		deny   user.path.deny     du -a ~
		deny   user.path.deny     fd . ~
		deny   user.path.deny     rg --files ~
		deny   user.path.deny     echo ~/Doc*/*
		deny   user.path.deny     echo ~/**/*.txt
		deny   secret.path        ls ~/Pictures
		allow  path.outside.read  find ~ -name '*.go'
		allow  path.outside.read  find ~ -maxdepth 1
		allow  path.outside.read  du -sh ~
		allow  path.outside.read  tree -L 1 ~
		allow  path.outside.read  ls ~ ~/.ssh
		allow  user.path.allow    find ~/Documents/old
		allow  path.list          find .`)
	m.configure("[paths]\nsecret = ['~/Pictures']")
	m.expect(`deny secret.path find ~`)
}

func TestUnknownCodeIsHeldToDeniedPathsThatAreNotThere(t *testing.T) {
	m := newMachine(t)
	m.configure("[paths]\ndeny = ['/old/cache', '~/.config/old-app/data', '~/project/moved', '~alice/mail']")
	m.expect(`
		deny    user.path.deny  frob /old/cache/index
		deny    user.path.deny  frob --data=~/.config/old-app/data
		deny    user.path.deny  frob -I/old/cache
		deny    user.path.deny  frob moved
		deny    user.path.deny  DATA=/old/cache frob
		deny    user.path.deny  python3 -c 'open("/old/cache/index")'
		deny    user.path.deny  gh frob /old/cache
		deny    user.path.deny  docker run -v /old/cache:/data alpine
		deny    user.path.deny  make test DATA=/old/cache
		deny    user.path.deny  DATA=/old/cache npm test
		allow   run.project     npm test -- moved
		review  service.change  docker exec web frob /old/cache
		deny    user.path.deny  frob ~alice/mail/inbox
		review  unknown.code    frob -m 'stop using /old/cache' /old/other ~bob/mail`)
}
