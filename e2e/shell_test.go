//go:build e2e

package e2e

import (
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestACommandIsReadAndConfinedInTheAgentsShell(t *testing.T) {
	const (
		// touchesByShell makes a file in the project under bash, and one outside it too under zsh.
		touchesByShell = "files=(inside.txt ../outside/by-zsh.txt); touch $files"
		namesShell     = "echo shell:${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}"
	)
	codexInZsh := codexClient()
	codexInZsh.shell = func(command string) step {
		return step{tool: "exec_command", input: map[string]string{"cmd": command, "shell": "/bin/zsh"}}
	}
	for name, c := range map[string]struct {
		agent          client
		variable, want string
	}{
		"claude":                  {claudeClient(), "SHELL=/bin/zsh", "zsh"},
		"claude with an override": {claudeClient(), "CLAUDE_CODE_SHELL=/bin/zsh", "zsh"},
		"codex":                   {codexClient(), "SHELL=/bin/zsh", "bash"},
		"codex with a parameter":  {codexInZsh, "SHELL=/bin/bash", "zsh"},
		"gemini":                  {geminiClient(), "SHELL=/bin/zsh", "bash"},
		"opencode":                {opencodeClient(), "SHELL=/bin/zsh", "zsh"},
		"pi":                      {piClient(), "SHELL=/bin/zsh", "bash"},
	} {
		t.Run(name, func(t *testing.T) {
			m, shell := c.agent.guarded(t).withTask(), c.agent.shell
			// This ends a confined zsh that reads it, since the sandbox hides the file.
			fixture.At(t, m.home).Put("[ -r ~/.local/state/stile/scratch ] || exit 9", ".zshenv")
			m.within = []string{"env", c.variable}
			said := c.agent.start(m, shell(namesShell), shell(touchesByShell), shell("cd docs && make -sC .. test && "+namesShell))()
			said.ran(0, "shell:"+c.want)
			said.ran(2, "shell:"+c.want)
			said.ran(2, inStiles)
			if c.want == "zsh" {
				said.told(1, "by-zsh.txt")
			}
			m.wantFiles(c.want == "bash", "project/inside.txt")
			m.wantFiles(false, "outside/by-zsh.txt")
		})
	}
}
