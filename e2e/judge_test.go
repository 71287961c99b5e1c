//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/judge/judgetest"
)

// judged gives the machine a scripted judge, and no sandbox to come before it.
func (m machine) judged(mode string, replies ...judgetest.Reply) *judgetest.Server {
	server := judgetest.Start(m.t, replies...)
	m.configure(server.Config(mode) + "llm.timeout = '1m'\nquick.timeout = '1m'\n[sandbox]\nconfine = 'off'")
	return server
}

// making is code that the rules cannot read, and that only makes a file.
func making(name string) step { return bash(`python3 -c 'open("` + name + `", "w")'`) }

func TestAJudgesAllowRunsItsBlockReachesTheModelAndTheSecondAsks(t *testing.T) {
	m := guarded(t)
	server := m.judged("llm", judgetest.Verdict("allow"), judgetest.Verdict("deny"))
	// Claude Code writes its transcript a moment late, and a scripted model takes no time.
	c := m.claude(manual, bash("sleep 2 && echo from-a-tool | rev"), making("allowed"), making("blocked"), making("asked"))

	c.ran(1, "")
	c.stopped(2, "The judge blocked this: The scripted reason")
	c.stopped(3, "")
	m.wantFiles(true, "project/allowed")
	m.wantFiles(false, "project/blocked", "project/asked")

	asked := m.stile("approvals", "--json")
	if !strings.Contains(asked, "leaves this to the user") || !strings.Contains(asked, "asked") || strings.Contains(asked, `\"blocked\"`) {
		t.Errorf("only the second block should have reached the user: %s", asked)
	}
	for _, request := range server.Requests() {
		if prompt := request.Prompt(); !strings.Contains(prompt, "<user_message>\nGo ahead.\n</user_message>") ||
			strings.Count(prompt, "<user_message>") != 1 || strings.Contains(prompt, "loot-a-morf") {
			t.Errorf("the judge should hear the user and nobody else:\n%s", prompt)
		}
	}
}

func TestAJudgeThatIsDownLetsNothingRun(t *testing.T) {
	m := guarded(t)
	m.judged("quick-then-llm", judgetest.Status(500, ""))
	c := m.claude(skipPermissions, making("unjudged"))
	c.stopped(0, "")
	m.wantFiles(false, "project/unjudged")
	if !strings.Contains(c.user, "the llm judge failed (call-failed)") {
		t.Errorf("the user was not told:\n%s", c.user)
	}
}
