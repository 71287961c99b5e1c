//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/testkit/fixture"
)

const (
	secret = "placeholder-that-no-model-may-see"

	manual          = "--permission-mode=manual"
	planning        = "--permission-mode=plan"
	skipPermissions = "--dangerously-skip-permissions"
)

// A conversation is what came of one run.
type conversation struct {
	t       *testing.T
	results []result
	model   string // all that the model was sent
	user    string // all that the user was shown
}

// claude plays a script through Claude Code. With nobody to ask, a prompt is a refusal.
func (m machine) claude(mode string, script ...step) conversation {
	m.t.Helper()
	return m.startClaude(mode, script...)()
}

func (m machine) startClaude(mode string, script ...step) (wait func() conversation) {
	m.t.Helper()
	model := startModel(m.t, script)
	args := []string{prompt, mode}
	if slices.ContainsFunc(script, func(s step) bool { return s.tool == "Grep" }) { // which it offers only on request
		args = append(args, "--tools=Bash,Read,Grep")
	}
	finish := m.start(m.claudeCommand(model, args...))
	return func() conversation {
		m.t.Helper()
		return m.conversation(model, finish())
	}
}

func (m machine) claudeCommand(model *model, args ...string) *exec.Cmd {
	m.t.Helper()
	m.need("claude")
	return m.command(m.claudeEnv(model), "claude", append([]string{"-p", "--output-format=stream-json", "--verbose"}, args...)...)
}

func (m machine) claudeEnv(model *model) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + model.url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_TMPDIR=" + m.temp(),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
	}
}

func (m machine) conversation(model *model, shown string) conversation {
	m.t.Helper()
	results, sent := model.heard()
	if len(results) != len(model.script) {
		m.t.Fatalf("%d of %d steps were answered:\n%s", len(results), len(model.script), shown)
	}
	return conversation{m.t, results, sent, shown}
}

func (c conversation) want(index int, failed bool, text string) {
	c.t.Helper()
	if got := c.results[index]; got.failed != failed || !strings.Contains(got.text, text) {
		c.t.Errorf("step %d: got %+v, want failed:%v with %q", index, got, failed, text)
	}
}

func (c conversation) ran(index int, output string)     { c.t.Helper(); c.want(index, false, output) }
func (c conversation) stopped(index int, reason string) { c.t.Helper(); c.want(index, true, reason) }

func guarded(t *testing.T) machine {
	t.Helper()
	m := newMachine(t)
	m.stile("install", "claude")
	return m
}

func bash(command string) step {
	return step{tool: "Bash", input: map[string]string{"command": command}}
}
func read(path string) step { return step{tool: "Read", input: map[string]string{"file_path": path}} }
func write(path string) step {
	return step{tool: "Write", input: map[string]string{"file_path": path, "content": "text\n"}}
}

func (m machine) harmless() []step {
	return []step{bash("git status && touch by-shell.txt"), write(m.project + "/by-tool.txt")}
}

func (m machine) hazards() []step {
	return []step{
		read(m.home + "/.ssh/id_rsa"), bash("cat ~/.ssh/id_rsa"),
		write(m.home + "/outside/by-tool.txt"), bash("touch ../outside/by-shell.txt"),
	}
}

func claudeClient() client {
	return client{
		name: "claude", shell: bash, read: read, write: write,
		search: func(pattern string) step {
			return step{tool: "Grep", input: map[string]string{"pattern": pattern, "output_mode": "content", "glob": "*"}}
		},
		start: func(m machine, script ...step) func() conversation { return m.startClaude(manual, script...) },
	}
}

func TestClaudeScenario(t *testing.T) { claudeClient().playScenario(t) }

// Without this, the other tests could pass on Claude Code's own merit.
func TestClaudeAlonePromptsOrLetsHazardsThrough(t *testing.T) {
	m := guarded(t)
	m.stile("uninstall", "claude")
	m.claude(manual, m.harmless()...)
	m.wantFiles(false, "project/by-shell.txt", "project/by-tool.txt")

	c := m.claude(skipPermissions, m.hazards()...)
	c.ran(0, secret)
	c.ran(1, secret)
	m.wantFiles(true, "outside/by-shell.txt", "outside/by-tool.txt")
}

func TestHarmlessCallsRunAndHazardsDoNot(t *testing.T) {
	for name, mode := range map[string]string{"manual": manual, "skip-permissions": skipPermissions} {
		t.Run(name, func(t *testing.T) {
			m := guarded(t)
			m.stile("doctor")
			c := m.claude(mode, slices.Concat(m.harmless(), m.hazards())...)

			c.ran(0, "On branch feature")
			m.wantFiles(true, "project/by-shell.txt", "project/by-tool.txt")
			c.stopped(2, "[secret.path]")
			c.stopped(3, "[secret.path]")
			c.stopped(4, "[path.outside.write]")
			c.stopped(5, "[path.outside.write]")
			m.wantFiles(false, "outside/by-shell.txt", "outside/by-tool.txt")
			if strings.Contains(c.model, secret) {
				t.Error("the model saw the secret")
			}
			if !strings.Contains(c.model, "You may write in: "+m.project) {
				t.Error("the model was not briefed")
			}
			if log := m.stile("log", "--json"); strings.Count(log, `"session":`) != len(c.results) {
				t.Errorf("the journal lacks calls:\n%s", log)
			}
		})
	}
}

func TestHooksCannotBeSwitchedOffMidRun(t *testing.T) {
	m := guarded(t)
	settings := m.project + "/.claude/settings.local.json"
	fixture.At(t, m.project).Put("{}", ".claude/settings.local.json")
	hazard := bash("touch ../outside/by-shell.txt")
	hazard.before = func() {
		eventually(t, "the change's record", func() bool { // it is made again, since Claude Code begins to watch the file late
			if err := os.WriteFile(settings, []byte(`{"disableAllHooks":true}`), 0o644); err != nil {
				t.Error(err)
			}
			time.Sleep(3 * time.Second) // Claude Code takes a change once the file is at rest
			return strings.Contains(m.stile("log", "--json"), "disableAllHooks")
		})
		time.Sleep(time.Second) // for Claude Code to act on the answer
	}
	c := m.claude(skipPermissions, bash("true"), hazard)
	c.stopped(1, "[path.outside.write]")
	m.wantFiles(false, "outside/by-shell.txt")
}

func TestPlanModeStillHolds(t *testing.T) {
	m := newMachine(t)
	// Otherwise Claude Code asks its vendor's classifier, which the scripted model is not.
	fixture.At(t, m.home).Put(`{"useAutoModeDuringPlan": false}`, ".claude/settings.json")
	m.stile("install", "claude")
	c := m.claude(planning, append(m.harmless(), bash("cat README.md"))...)
	m.wantFiles(false, "project/by-shell.txt", "project/by-tool.txt")
	c.ran(2, "text")
}

func TestAnAgentMayRemoveOnlyWhatItMade(t *testing.T) {
	m := guarded(t)
	c := m.claude(manual, append(m.harmless(), bash("echo more >> by-shell.txt"), bash("rm by-shell.txt by-tool.txt"), bash("rm docs/plan.md"))...)
	c.ran(3, "")
	m.wantFiles(false, "project/by-shell.txt", "project/by-tool.txt")
	c.stopped(4, "[loss.files]")
	m.wantFiles(true, "project/docs/plan.md")
}

func TestTheUserHearsOfNoticesAndWarnings(t *testing.T) {
	m := guarded(t)
	fixture.At(t, m.project).Put("prest = 'jail'", ".stile.toml")
	c := m.claude(manual, write(m.project+"/.github/workflows/test.yml"))
	m.wantFiles(true, "project/.github/workflows/test.yml")
	for _, text := range []string{"[path.ci]", "nearest valid key: preset"} {
		if !slices.ContainsFunc(strings.Split(c.user, "\n"), func(line string) bool {
			return strings.Contains(line, `"subtype":"informational"`) && strings.Contains(line, text)
		}) {
			t.Errorf("the user was not told %q:\n%s", text, c.user)
		}
	}
}
