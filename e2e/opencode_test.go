//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"testing"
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
