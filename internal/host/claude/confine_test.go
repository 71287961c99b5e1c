//go:build unix

package claude

import (
	"os/exec"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// The launcher here only drops its flags, so the commands must stay harmless.
func TestAWrappedCommandDoesWhatTheOriginalDoes(t *testing.T) {
	sys := fixture.Empty(t)
	fixture.At(t, sys.Home).Put("#!/bin/sh\nshift 2\nexec \"$@\"", "launcher", "it's $a/file")
	outcome := func(command string) string {
		// Claude Code takes the directory only from a command that succeeds.
		shell := exec.CommandContext(t.Context(), "bash", "-c", `eval "set --; $1" && pwd; echo "status $?"`, "bash", command)
		shell.Dir = sys.Home
		output, err := shell.CombinedOutput()
		must(t, err)
		return string(output)
	}
	for _, command := range []string{
		`printf '[%s]' "a  b" 'it'\''s' '$HOME' $'\t\x27' "" '!x' é "$#" "$(echo "in 'side")"`,
		"cat <<'END'\n`echo no` \\\nfi; echo no\nEND",
		"echo one # fi; echo no",
		`'fi' 2>/dev/null; "a=b" 2>/dev/null; echo }`,
		`cd "it's \$a" && ls`,
		`cd "it's \$a"; (exit 7)`,
		"echo out; echo error >&2; for word in a b; do echo $word; done",
	} {
		wrapped, ok := wrapper{sys: sys, call: effect.Call{Dir: sys.Home, Command: command}}.Wrap([]string{sys.Home + "/launcher"})
		if got, want := outcome(wrapped), outcome(command); !ok || got != want {
			t.Errorf("%q gives %q, and wrapped (%v) %q", command, want, ok, got)
		}
	}
}

func TestACallThatMeetsAHostRuleIsNotWrapped(t *testing.T) {
	sys := fixture.Empty(t)
	for _, c := range []struct {
		settings, command string
		wrapped           bool
	}{
		{`{"permissions":{"deny":["Bash(tool sync:*)"]}}`, "tool list", true},
		{`{"permissions":{"deny":["Bash(tool sync:*)"]}}`, "tool sync", false},
		{`{"permissions":{"deny":["Bash(tool sync:*)"]}}`, `cd a && timeout 5 "tool" sync --all`, false},
		{`{"permissions":{"ask":["Bash(tool * --all)"]}}`, "echo $(tool sync --all)", false},
		{`{"permissions":{"ask":["Bash"]}}`, "tool list", false},
		{`{"permissions":{"deny":["Read(./a)"],"allow":["Bash(tool:*)"]}}`, "tool list", true},
		{`{"permissions":`, "tool list", false},
	} {
		fixture.At(t, sys.Home).Put(c.settings, "project/.claude/settings.local.json")
		if _, ok := (wrapper{sys: sys, call: effect.Call{Dir: sys.Home + "/project", Command: c.command}}).Wrap([]string{"stile"}); ok != c.wrapped {
			t.Errorf("under %s, %q is wrapped: %v", c.settings, c.command, ok)
		}
	}
}

func TestWhichCallsClaudesOwnSandboxHolds(t *testing.T) {
	sys := fixture.Empty(t)
	sys.OS = paths.MacOS // where it needs no other program
	t.Setenv("CLAUDE_PID", "")
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CLAUDE_PROJECT_DIR", sys.Home+"/project")
	const stays, leaves = `{"command":"timeout 9 make test"}`, `{"command":"make test","dangerouslyDisableSandbox":true}`
	fixture.At(t, sys.Home).Put(`{"sandbox":{"enabled":true}}`, ".claude/settings.json")
	for _, c := range []struct {
		local, input string
		holds        bool
	}{
		{`{}`, stays, true},
		{`{}`, leaves, false},
		{`{"sandbox":{"allowUnsandboxedCommands":false}}`, leaves, true},
		{`{"sandbox":{"enabled":false}}`, stays, false},
		{`{"sandbox":{"excludedCommands":["make *"]}}`, stays, false},
		{`{"sandbox":{"excludedCommands":["docker"]}}`, stays, true},
		{`{"sandbox":`, stays, false},
	} {
		fixture.At(t, sys.Home).Put(c.local, "project/.claude/settings.local.json")
		e := Host.Read([]byte(`{"tool_input":` + c.input + `}`))
		if e.System = sys; ownSandboxOf(e).holds != c.holds {
			t.Errorf("under %s, %s is held: %v", c.local, c.input, !c.holds)
		}
	}
}
