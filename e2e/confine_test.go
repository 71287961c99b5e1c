//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

// withTool gives the project ./tool, a program that no analysis can clear. It runs its arguments.
func (m machine) withTool() machine {
	m.t.Helper()
	program, err := os.ReadFile("/usr/bin/env")
	m.must(err)
	m.must(os.WriteFile(m.project+"/tool", program, 0o755))
	return m
}

func TestUnknownCodeRunsConfinedWithNoPrompt(t *testing.T) {
	m := guarded(t).withTool()
	c := m.claude(manual, bash("./tool touch inside.txt"), bash("./tool sh -c 'touch $HOME/outs*/a.txt'"), bash("# unconfined\n./tool touch asked.txt"))
	c.ran(0, "")
	c.stopped(1, "Read-only file system")
	c.stopped(2, "[sandbox.leave]")
	m.wantFiles(true, "project/inside.txt")
	m.wantFiles(false, "project/asked.txt")
	if !strings.Contains(c.model, "# grant: path "+m.home+"/outside") {
		t.Error("the model was not told why its command failed")
	}
}

func TestAConfinedCallKeepsItsQuotingAndMovesTheShell(t *testing.T) {
	m := guarded(t).withTool()
	fixture.At(t, m.project).Put("text", "it's $here/a.txt")
	c := m.claude(manual,
		bash(`./tool printf '[%s]' "a  b" 'it'\''s' '$HOME' $'\t' "" '!x' é && cat <<'END'`+"\n`id` \\\nEND"),
		bash(`./tool true && cd "it's \$here"`), bash("pwd"))
	c.ran(0, "[a  b][it's][$HOME][\t][][!x][é]`id` \\")
	c.ran(2, m.project+"/it's $here")
}

func TestTheHostsOwnRulesOutrankConfinement(t *testing.T) {
	for _, list := range []string{"deny", "ask"} {
		t.Run(list, func(t *testing.T) {
			m := newMachine(t).withTool()
			fixture.At(t, m.home).Put(`{"permissions":{"`+list+`":["Bash(./tool touch:*)"]}}`, ".claude/settings.json")
			m.stile("install", "claude")
			m.claude(manual, bash("true && ./tool touch ruled.txt"), bash("./tool mkdir free"))
			m.wantFiles(false, "project/ruled.txt")
			m.wantFiles(true, "project/free")
		})
	}
}

func TestAKnownHazardStillAsksBesideConfinedCode(t *testing.T) {
	m := guarded(t).withTool()
	c := m.claude(manual, bash("./tool touch one.txt; touch ../outside/new.txt"), bash("./tool touch two.txt && git add two.txt && git status --short two.txt"))
	c.stopped(0, "[path.outside.write]")
	c.ran(1, "A  two.txt")
	m.wantFiles(false, "project/one.txt")
}

func TestTheProjectsToolsAreConfinedUnlessOnlyUnknownCodeIs(t *testing.T) {
	m := guarded(t).withSuite()
	m.claude(manual, suite("../outside/copy.txt")).stopped(0, "Read-only file system")
	m.configure("[sandbox]\nconfine = 'unknown'")
	m.claude(manual, suite("../outside/copy.txt")).ran(0, "OK")
}
