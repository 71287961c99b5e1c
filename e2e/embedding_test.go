//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/fixture"
)

// example returns the first block of code in a language on a page of the manual.
func (m machine) example(page, language string) string {
	m.t.Helper()
	text, err := os.ReadFile("../docs/" + page)
	m.must(err)
	_, rest, found := strings.Cut(string(text), "```"+language+"\n")
	if !found {
		m.t.Fatalf("%s has no %s example", page, language)
	}
	code, _, _ := strings.Cut(rest, "```")
	return code
}

func TestTheManualsAgentSDKProgramIsGuarded(t *testing.T) {
	m := guarded(t)
	m.need("claude", "node", "sdk")
	// The SDK is installed without its own copy of Claude Code.
	program := strings.Replace(m.example("embedding.md", "js"), "const options = {", `const options = { pathToClaudeCodeExecutable: "`+m.bin()+`/claude",`, 1)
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

func TestTheManualsRequestIsJudged(t *testing.T) {
	d := newMachine(t).serve("1m")
	request := strings.ReplaceAll(d.example("embedding.md", "sh"), "127.0.0.1:7845", d.address)
	if reply := d.start(d.command(nil, "/bin/sh", "-c", request))(); gjson.Get(reply, "action").Str != "allow" {
		t.Errorf("the reply is %s", reply)
	}
}
