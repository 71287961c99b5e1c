//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

const grantQuestion = "comment on pull requests and issues in team/project?"

// withForge gives the machine a gh that only notes its arguments.
func (m machine) withForge() machine {
	fixture.At(m.t, m.bin()).Put("#!/bin/sh\necho \"$*\" >>"+m.temp()+"/gh.log", "gh")
	return m
}

func (m machine) wantForgeCalls(want string) {
	m.t.Helper()
	log, err := os.ReadFile(m.temp() + "/gh.log")
	m.must(err)
	var got string
	for line := range strings.Lines(string(log)) {
		if strings.HasPrefix(line, "pr comment") || strings.HasPrefix(line, "pr merge") { // an agent may use gh for its status line
			got += line
		}
	}
	if got != want {
		m.t.Errorf("gh was called with:\n%swant:\n%s", got, want)
	}
}

func (m machine) openClaude(script ...step) agentTerminal {
	m.t.Helper()
	m.need("claude")
	const setUp = `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["dummy"]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`
	fixture.At(m.t, m.home).Put(fmt.Sprintf(setUp, m.project), ".claude.json")
	model := startModel(m.t, script)
	return m.openAgent("claude "+manual+" Go", model, m.claudeEnv(model))
}

func TestInClaudesDialogOnlyAYesCoversTheNextCommentAndNeverAMerge(t *testing.T) {
	m := guarded(t).withForge()
	c := m.openClaude(
		bash("gh pr comment 1 -b no"), bash("gh pr comment 1 -b esc"), bash("gh pr comment 1 -b yes"),
		bash("gh pr comment 2 -b covered"), bash("gh pr merge 2"),
	)
	refuse := func(key string) {
		c.press(key)
		c.showsNo("Do you want to proceed?")
	}
	c.shows("-b no", grantQuestion, "Yes allows that for this session.", "2. No")
	refuse("2")
	c.say("Go on")
	c.shows("-b esc", grantQuestion)
	refuse("Escape")
	c.say("Once more")
	c.shows("-b yes", grantQuestion)
	c.press("Enter")
	c.shows("would merge a pull request")
	refuse("Escape")
	m.wantForgeCalls("pr comment 1 -b yes\npr comment 2 -b covered\n")

	c.say("/exit") // so that nothing writes in the home as it is removed
	c.shows(agentEnded)
}

func TestInGeminisDialogOnlyAYesCoversTheNextCommentAndNeverAMerge(t *testing.T) {
	m := geminiClient().guarded(t).withForge()
	g := m.openGemini("--yolo -i Go", geminiShell("gh pr comment 1 -b yes"), geminiShell("gh pr comment 2 -b covered"), geminiShell("gh pr merge 2"))
	g.shows("Allow once", grantQuestion)
	g.press("Escape")
	g.shows("Request cancelled")
	g.say("Go on") // Gemini forgets a call that was cancelled, so the model sends it again
	g.shows("Allow once", "-b yes")
	g.press("Enter")
	g.shows("Allow once", "would merge a pull request")
	g.press("Escape")
	g.showsNo("Allow once")
	m.wantForgeCalls("pr comment 1 -b yes\npr comment 2 -b covered\n")

	g.say("/quit")
	g.shows(agentEnded)
}
