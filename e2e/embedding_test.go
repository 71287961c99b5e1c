//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestTheManualsAgentSDKProgramIsGuarded(t *testing.T) {
	m := guarded(t)
	m.need("claude", "node", "sdk")
	// The SDK is installed without its own copy of Claude Code.
	program := m.example("embedding.md", "import {", "const options = {", `const options = { pathToClaudeCodeExecutable: "`+m.bin()+`/claude",`)
	fixture.At(t, m.home).Put(program, "app/main.mjs")
	m.must(os.Symlink(programs+"/sdk.d/node_modules", m.home+"/app/node_modules"))

	model := startModel(t, []step{bash("touch inside.txt"), bash("cat ~/.ssh/id_rsa"), bash(outside)})
	c := m.conversation(model, m.start(m.command(m.claudeEnv(model), "node", m.home+"/app/main.mjs", prompt))())
	c.ran(0, "")
	c.stopped(1, "[secret.path]")
	c.stopped(2, "Not on this run.")
	if strings.Count(c.user, "stile asks:") != 1 || !strings.Contains(c.user, "[path.outside.write]") {
		t.Errorf("the program printed:\n%s", c.user)
	}
}

func TestAnEmbeddersUnknownCodeIsConfinedToItsGuardsHome(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.project).Put(`import os
open("inside.txt", "w")
print(os.access("../.ssh/id_rsa", os.R_OK), os.access("../Documents", os.W_OK))`, "probe.py")
	// The process's own home is another one, which must not count.
	output := m.start(m.command([]string{"HOME=" + m.temp()}, programs+"/embedder", m.home, programs+"/stile", m.project, "python3 probe.py"))()
	if !strings.Contains(output, "False False") {
		t.Errorf("the script printed %q", output)
	}
	m.wantFiles(true, "project/inside.txt")
}
