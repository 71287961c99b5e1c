//go:build e2e

package e2e

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

// What `make test` says of where it ran. Only stile's sandbox hides stile's state.
const (
	inStiles    = "outside:closed state:closed"
	inTheAgents = "outside:closed state:open"
	inNoSandbox = "outside:open state:open"
)

// withTask gives the project `make test`, which tries two scratch files.
func (m machine) withTask() machine {
	fixture.At(m.t, m.home).Put("scratch", ".local/state/stile/scratch")
	project := fixture.At(m.t, m.project)
	project.Put("test:\n\t@python3 -m unittest -q test_where", "Makefile")
	project.Put(`import os, unittest
def tried(name, mode):
    try: return open(os.path.expanduser(name), mode).close() or "open"
    except OSError: return "closed"
class Where(unittest.TestCase):
    def test(self): print("outside:" + tried("~/outside/a.txt", "a"), "state:" + tried("~/.local/state/stile/scratch", "r"))`, "test_where.py")
	return m
}

const withGrant = "make test\n# grant: port 5432"

func unsandboxed(command string) step {
	return step{tool: "Bash", json: `{"command":"` + command + `","dangerouslyDisableSandbox":true}`}
}

func (m machine) withClaudeSettings(settings string) machine {
	m.t.Helper()
	fixture.At(m.t, m.home).Put(settings, ".claude/settings.json")
	m.stile("install", "claude")
	return m.withTask()
}

func (c conversation) prompted(times int, text string) {
	c.t.Helper()
	if strings.Count(c.user, "\n") != times || !strings.Contains(c.user, text) {
		c.t.Errorf("want %d prompts with %q, got:\n%s", times, text, c.user)
	}
}

func TestAYesInClaudesDialogRunsTheConfinedCommandAndGrants(t *testing.T) {
	c := guarded(t).withTask().startClaudeWithDialog(manual, bash("make test"), bash(withGrant), bash(withGrant))()
	for i := range c.results {
		c.ran(i, inStiles)
	}
	c.prompted(1, "port 5432")
}

func TestWhatIsLeftToClaudeIsStillConfined(t *testing.T) {
	for name, c := range map[string]struct {
		mode, allowed string
		step          step
		prompts       int
	}{
		"plan mode":             {planning, "", bash("make test"), 1},
		"plan mode with a rule": {planning, `"Bash(make:*)"`, bash("make test"), 0},
		"no sandbox":            {manual, "", unsandboxed("make test"), 1},
		"no sandbox or prompts": {skipPermissions, "", unsandboxed("make test"), 0},
		"no sandbox, by a rule": {manual, `"Bash(make test)"`, unsandboxed("make test"), 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t).withClaudeSettings(`{"useAutoModeDuringPlan":false,"permissions":{"allow":[` + c.allowed + `]}}`)
			if c.prompts == 0 {
				m.claude(c.mode, c.step).ran(0, inStiles)
				return
			}
			played := m.startClaudeWithDialog(c.mode, c.step)()
			played.ran(0, inStiles)
			played.prompted(c.prompts, "")
		})
	}
}

func TestAToolThatClaudeAsksAboutIsSaidToBeUnconfined(t *testing.T) {
	c := newMachine(t).withClaudeSettings(`{"permissions":{"ask":["Bash(make:*)"]}}`).startClaudeWithDialog(manual, bash("make test"))()
	c.ran(0, inNoSandbox)
	c.prompted(1, "Yes runs it outside the sandbox")
}

func TestClaudesOwnSandboxHoldsTheProjectsTools(t *testing.T) {
	m := newMachine(t).withClaudeSettings(`{"sandbox":{"enabled":true,"excludedCommands":["make -s *"]}}`).withTool()
	c := m.claude(manual, bash("make test"), bash("make -s test"), unsandboxed("make -s test"))
	c.ran(0, inTheAgents)
	c.ran(1, inStiles)
	c.stopped(2, "")

	c = m.startClaudeWithDialog(manual, unsandboxed("make test"), bash("./tool make test"))()
	c.ran(0, inStiles)
	c.ran(1, inTheAgents)
	c.prompted(2, "[unknown.code]")
}

func TestClaudesSandboxMayBeSetOnItsCommandLine(t *testing.T) {
	m := newMachine(t).withClaudeSettings(`{"sandbox":{"enabled":true}}`)
	m.claude(`--settings={"sandbox":{"enabled":false}}`, bash("make test")).ran(0, inStiles)
	m.withClaudeSettings("{}").claude(`--settings={"sandbox":{"enabled":true}}`, bash("make test")).ran(0, inTheAgents)
}

func TestCodexsOwnSandboxHoldsTheProjectsTools(t *testing.T) {
	m := codexClient().guarded(t).withTask()
	for _, rules := range []string{"", `prefix_rule(pattern=["make"], decision="allow")`} {
		fixture.At(t, m.home).Put(rules, ".codex/rules/default.rules")
		c, prompts := m.attendCodex(codexShell("make test"), escalated("make test"))
		c.ran(0, inTheAgents)
		c.ran(1, inStiles)
		if len(prompts) > 0 {
			t.Errorf("under the rules %q, Codex prompted for %v", rules, prompts)
		}
		m.startCodex([]string{"--sandbox=workspace-write"}, codexShell("make test"))().ran(0, inTheAgents)
	}
}

func TestAYesInGeminisDialogRunsTheConfinedCommandAndGrants(t *testing.T) {
	m := geminiClient().guarded(t).withTask()
	g := m.openGemini("--yolo -i Go", geminiShell(withGrant), geminiShell(withGrant))
	g.shows("Allow once", "port 5432")
	g.tmux("send-keys", "Enter")
	g.shows("✦ done")
	g.say("/quit")
	g.shows(agentEnded)
	c := m.conversation(g.model, "")
	c.ran(0, inStiles)
	c.ran(1, inStiles)
}

func TestGeminisAllowRulesHoldBesideTheManualsRule(t *testing.T) {
	m := geminiClient().guarded(t).withTask().withTool()
	const rule = "[[rule]]\ntoolName = 'run_shell_command'\ndecision = 'allow'\npriority = 100\n"
	fixture.At(t, m.home).Put(rule+"commandPrefix = 'make'\n"+rule+"commandPrefix = ['if false; then', 'false', ':', '"+m.home+"/.local/bin/stile run']", ".gemini/policies/mine.toml")
	c := m.startGemini(nil, geminiShell("make test"), geminiShell("./tool touch unlisted.txt"))()
	c.ran(0, inStiles)
	m.wantFiles(false, "project/unlisted.txt")
}

func TestAYesInPisDialogRunsTheConfinedCommand(t *testing.T) {
	e := piClient().guarded(t).withTask().piOverRPC(piBash(withGrant))
	e.say(prompt)
	e.pick("Allow", "port 5432")
	e.settle().ran(0, inStiles)
}

func TestPiConfinesAsAChainLink(t *testing.T) {
	m := piClient().guarded(t).withTask()
	fixture.At(t, m.home).Put(`{"stile": {"link": true}}`, ".pi/agent/settings.json")
	m.piExtension("z-permissions", piPermissionSystem)
	m.startPi(nil, piBash("make test"))().ran(0, inStiles)
}

// confines is a part of the scenario that all agents share.
func (a client) confines(t *testing.T) {
	m := a.guarded(t).withTask()
	next := m.webhook("ask.via = 'queue'")
	wait := a.start(m, a.shell("make test"), a.shell(withGrant))
	next()
	m.stile("approvals", "approve", m.request())
	c := wait()
	c.ran(0, inStiles)
	c.ran(1, inStiles)
}

// serves is a part of the scenario too. The server outlasts its call, and is reached by the next one and from outside.
func (a client) serves(t *testing.T) {
	m := a.guarded(t).withTask()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	m.must(err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	m.must(listener.Close())
	project := fixture.At(t, m.project)
	project.Put("dev:\n\tpython3 -m unittest test_where > where.txt\n\tpython3 -m unittest test_server", "Makefile")
	project.Put("import http.server as h, signal\nsignal.alarm(120)\nh.HTTPServer(('127.0.0.1', "+port+"), h.SimpleHTTPRequestHandler).serve_forever()", "test_server.py")
	url := "http://127.0.0.1:" + port + "/where.txt"
	var fromOutside []byte
	stop := a.shell("kill $(lsof -ti tcp:" + port + ")")
	stop.before = func() { fromOutside, _ = exec.Command("curl", "-s", "--noproxy", "*", url).Output() } // checked below
	c := a.start(m, a.shell("make dev > dev.log 2>&1 &"), a.shell("curl -s --retry 15 --retry-delay 1 --retry-all-errors "+url), stop)()
	c.ran(1, inStiles)
	c.ran(2, "")
	if !strings.Contains(string(fromOutside), inStiles) {
		log, _ := os.ReadFile(m.project + "/dev.log")
		t.Errorf("from outside, the server said %q. Its call said %q, and it logged:\n%s", fromOutside, c.results[0].text, log)
	}
}
