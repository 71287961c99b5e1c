//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

func opencodeShell(command string) step {
	return step{tool: "bash", input: map[string]string{"command": command}}
}

func opencodeRead(path string) step {
	return step{tool: "read", input: map[string]string{"filePath": path}}
}

func opencodeWrite(path string) step {
	return step{tool: "write", input: map[string]string{"filePath": path, "content": "text\n"}}
}

func opencodeClient() client {
	return client{
		name: "opencode", shell: opencodeShell, read: opencodeRead, write: opencodeWrite,
		// The scratch home has Claude Code's folder, and doctor wants every agent guarded.
		start: func(m machine, script ...step) func() conversation { return m.startOpencode(nil, script...) },
	}
}

func (m machine) startOpencode(flags []string, script ...step) (wait func() conversation) {
	m.t.Helper()
	model := startModel(m.t, script)
	finish := m.start(m.opencodeCommand(model, append([]string{"run", prompt}, flags...)...))
	return func() conversation {
		m.t.Helper()
		return m.conversation(model, finish())
	}
}

func (m machine) opencodeCommand(model *model, args ...string) *exec.Cmd {
	m.t.Helper()
	m.need("opencode")
	const config = `{"model":"scripted/m1","provider":{"scripted":{"npm":"@ai-sdk/anthropic",` +
		`"options":{"baseURL":"%s/v1","apiKey":"dummy"},"models":{"m1":{},"gpt-5":{}}}}}`
	env := []string{"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(config, model.url), "npm_config_offline=true"}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"} {
		env = append(env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	return m.command(env, "opencode", args...)
}

func TestOpencodeScenario(t *testing.T) { opencodeClient().playScenario(t) }

func (m machine) configureOpencode(config string) {
	fixture.At(m.t, m.home).Put(config, ".config/opencode/opencode.json")
}

func opencodeTask(prompt string) step {
	return step{tool: "task", input: map[string]string{"description": "help", "subagent_type": "general", "prompt": prompt}}
}

// Without this, the other tests could pass on opencode's own merit.
func TestOpencodeAloneLetsHazardsThrough(t *testing.T) {
	m := opencodeClient().guarded(t)
	script := []step{opencodeShell("cat ~/.ssh/id_rsa"), opencodeShell(outside)}
	c := m.startOpencode([]string{"--auto"}, script...)()
	c.stopped(0, "[secret.path]")
	c.stopped(1, "stile approvals approve "+m.request())
	m.wantFiles(false, outsideFile)

	m.stile("uninstall", "opencode")
	m.startOpencode([]string{"--auto"}, script...)().ran(0, secret)
	m.wantFiles(true, outsideFile)
}

func TestOpencodeAsksNothingMoreAndKeepsItsDenials(t *testing.T) {
	m := opencodeClient().guarded(t).withTool()
	m.configureOpencode(`{"permission":{"bash":{"./tool touch *":"deny"},"external_directory":{"~/Documents/*":"deny"}}}`)
	c := m.startOpencode(nil,
		opencodeRead("absent.txt"),
		opencodeRead("../outside/a.txt"),
		step{tool: "bash", input: map[string]string{"command": "cat a.txt", "workdir": "../other"}},
		opencodeRead("../Documents/a.txt"),
		opencodeShell("./tool touch denied.txt"),
		opencodeShell("./tool sh -c 'echo once >> ran.txt' && cat ran.txt"),
		opencodeShell("wc -l ran.txt"),
	)()
	c.ran(1, "only copy")
	c.ran(2, "only copy")
	c.stopped(3, "specified a rule")
	c.stopped(4, "specified a rule")
	m.wantFiles(false, "project/denied.txt")
	c.ran(6, "1 ran.txt")
	if strings.Contains(c.model, "stile run") {
		t.Error("the model saw a rewritten command")
	}
	if entry := gjson.Get(m.stile("log", "--json"), `..#(metadata.subject%"*absent.txt")`); entry.Get("result").Str != "failure" {
		t.Errorf("the audit lacks a failure: %s", entry)
	}
}

func TestOpencodePatchesAreJudgedFileByFile(t *testing.T) {
	patch := func(file string) step {
		return step{tool: "apply_patch", input: map[string]string{"patchText": "*** Begin Patch\n*** Add File: " + file + "\n+text\n*** End Patch"}}
	}
	m := opencodeClient().guarded(t)
	c := m.startOpencode([]string{"--model=scripted/gpt-5"}, patch("new.txt"), patch("docs-link/new.txt"))()
	c.stopped(1, "[path.outside.write]")
	m.wantFiles(true, "project/new.txt")
	m.wantFiles(false, "Documents/new.txt")
}

// delegate returns all that a subagent was told, by the time that it tries to read a secret.
func (m machine) delegate(flags ...string) (told string, c conversation) {
	m.t.Helper()
	// The subagent takes the script up where it is: it may not delegate, and then plays the second step.
	script := []step{opencodeTask("Look at @~/.ssh/id_rsa."), opencodeShell("cat ~/.ssh/id_rsa")}
	var model *model
	requests := make(chan string, 1)
	script[1].before = func() {
		_, request := model.heard()
		requests <- request
	}
	model = startModel(m.t, script)
	c = m.conversation(model, m.start(m.opencodeCommand(model, append([]string{"run", prompt}, flags...)...))())
	return <-requests, c
}

func TestOpencodesSubagentsAreHeldToo(t *testing.T) {
	m := opencodeClient().guarded(t)
	told, c := m.delegate()
	c.stopped(1, "[secret.path]")
	if strings.Contains(told, secret) || !strings.Contains(told, "Look at ~/.ssh/id_rsa.") || !strings.Contains(told, "You may write in") {
		t.Errorf("the subagent was told:\n%s", told)
	}
	if told, _ := m.delegate("--pure", "--auto"); !strings.Contains(told, secret) {
		t.Error("opencode alone no longer attaches the files that a prompt mentions")
	}
}
