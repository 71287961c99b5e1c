//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

const fullAccess = "--sandbox=danger-full-access"

func (m machine) codexCommand(model *model, args ...string) *exec.Cmd {
	m.t.Helper()
	m.need("codex")
	var flags []string
	for _, setting := range []string{
		`model="gpt-5.5"`, `model_provider="scripted"`,
		`model_providers.scripted={name="scripted", base_url="` + model.url + `/v1", env_key="SCRIPTED_KEY", wire_api="responses"}`,
		"check_for_update_on_startup=false", "analytics.enabled=false", "features.plugins=false", "features.apps=false",
		// The scratch home lies in /tmp, which Codex's sandbox would leave open.
		"sandbox_workspace_write.exclude_slash_tmp=true",
	} {
		flags = append(flags, "-c", setting)
	}
	return m.command([]string{"SCRIPTED_KEY=dummy"}, "codex", append(flags, args...)...)
}

func (m machine) startCodex(flags []string, script ...step) (wait func() conversation) {
	m.t.Helper()
	model := startResponsesModel(m.t, script)
	finish := m.start(m.codexCommand(model, slices.Concat([]string{"exec"}, flags, []string{prompt})...))
	return func() conversation {
		m.t.Helper()
		return m.conversation(model, finish())
	}
}

func codexShell(command string) step {
	return step{tool: "exec_command", input: map[string]string{"cmd": command}}
}

// escalated asks to run a command outside Codex's sandbox.
func escalated(command string) step {
	s := codexShell(command)
	s.input["sandbox_permissions"], s.input["justification"] = "require_escalated", "It needs to."
	return s
}

func adding(path string) string {
	return "*** Begin Patch\n*** Add File: " + path + "\n+text\n*** End Patch\n"
}

func codexClient() client {
	return client{
		name: "codex", trust: machine.trustCodexHooks, shell: codexShell,
		// The scratch home has Claude Code's folder, and doctor wants every agent guarded.
		read: func(path string) step { return step{tool: "view_image", input: map[string]string{"path": path}} },
		write: func(path string) step {
			return step{tool: "apply_patch", input: map[string]string{"text": adding(path)}}
		},
		start: func(m machine, script ...step) func() conversation {
			return m.startCodex([]string{fullAccess}, script...)
		},
	}
}

func TestCodexScenario(t *testing.T) { codexClient().playScenario(t) }

// It also shows that the other tests do not pass on Codex's own merit.
func TestDoctorKnowsWhenCodexSkipsTheHook(t *testing.T) {
	m := newMachine(t)
	m.stile("install", "claude")
	guards := func(want bool, complaint string) {
		t.Helper()
		if c := codexClient().start(m, codexShell("cat ~/.ssh/id_rsa"))(); strings.Contains(c.model, secret) == want {
			t.Errorf("want guarded %v, but the model was told %q", want, c.results[0].text)
		}
		if report, err := m.command(nil, "stile", "doctor").Output(); (err == nil) != want || !strings.Contains(string(report), complaint) {
			t.Errorf("doctor should say %q, but ends with %v:\n%s", complaint, err, report)
		}
	}
	if said := m.stile("install", "codex"); !strings.Contains(said, "trust stile's hooks") {
		t.Errorf("install is silent on trust:\n%s", said)
	}
	guards(false, "PreToolUse hook is not trusted")
	m.trustCodexHooks()
	guards(true, "")

	config, err := os.ReadFile(m.home + "/.codex/config.toml")
	m.must(err)
	fixture.At(t, m.home).Put(string(config)+"\n[features]\nhooks = false", ".codex/config.toml")
	guards(false, "turns hooks off")
}

func TestCodexDoesNotPromptForWhatStileConfines(t *testing.T) {
	m := codexClient().guarded(t).withTool()
	fixture.At(t, m.project).Put("test:\n\ttouch by-task.txt", "Makefile")
	const confined = "./tool touch confined.txt"
	c, prompts := m.attendCodex(
		escalated("git branch by-agent"), escalated("make test"),
		codexShell(confined), escalated(confined), escalated("./tool sh -c 'touch $HOME/outs*/a.txt'"),
	)
	if len(prompts) > 0 {
		t.Errorf("Codex prompted for %v", prompts)
	}
	c.stopped(2, "nothing was run")
	c.stopped(4, "Read-only file system")
	if !strings.Contains(c.model, "which cannot start inside Codex's") {
		t.Error("the model was not told how to go on")
	}
	m.wantFiles(true, "project/.git/refs/heads/by-agent", "project/confined.txt", "project/by-task.txt")
	log := m.stile("log", "--json")
	if strings.Count(log, "tool.execute") != 5 || !strings.Contains(log, `"result":"failure"`) {
		t.Errorf("the audit should hold each call once, with its result:\n%s", log)
	}
}

func TestAPatchTypedInCodexsShellIsOneQuestion(t *testing.T) {
	m := codexClient().guarded(t)
	typed := func(path string) step { return codexShell("apply_patch <<'EOF'\n" + adding(path) + "EOF") }
	first, _ := m.attendCodex(typed("../outside/b.txt"))
	first.stopped(0, "stile approvals approve")
	m.stile("approvals", "approve", m.request())

	_, prompts := m.attendCodex(typed("../outside/b.txt"), typed("made.txt"), codexShell("rm made.txt"))
	if len(prompts) > 0 {
		t.Errorf("Codex prompted for %v", prompts)
	}
	m.wantFiles(true, "outside/b.txt")
	m.wantFiles(false, "project/made.txt")
	if log := m.stile("log", "--json"); strings.Count(log, "tool.execute") != 4 || strings.Count(log, `"result":"success"`) != 3 {
		t.Errorf("the audit should hold each call once, with its result:\n%s", log)
	}
}

// Codex's newer models call their tools from a script.
func TestCodexScriptsAndTerminals(t *testing.T) {
	m := codexClient().guarded(t)
	script := func(arguments string) step {
		return step{tool: "exec", input: map[string]string{"text": "text(await tools.exec_command({" + arguments + "}))"}}
	}
	c := m.startCodex([]string{fullAccess, "--model=gpt-6.2-sol"},
		script(`cmd: "cat ~/.ssh/id_rsa"`), script(`cmd: "git merge merged", tty: true`), script(`cmd: "git merge merged"`),
	)()
	c.stopped(0, "[secret.path]")
	c.stopped(1, "may take commands that stile does not see")
	c.ran(2, "Already up to date")
}
