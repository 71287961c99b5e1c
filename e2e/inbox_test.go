//go:build e2e

package e2e

import (
	"net/http"
	"testing"
)

const (
	outside     = "touch ../outside/new.txt && echo made"
	outsideFile = "outside/new.txt"
)

func TestAnApprovalInThePageResumesClaude(t *testing.T) {
	d := guarded(t).serve("2m")
	b := d.open()
	wait := d.startClaude(manual, bash(outside))
	b.awaitCards(outside)
	b.lists(".card mark", "touch ../outside/new.txt")
	b.sees(".card header", "claude")
	d.wantFiles(false, outsideFile)

	b.click(".card .approve")
	wait().ran(0, "made")
	d.wantFiles(true, outsideFile)
	b.lists("#recent .tag", "approved")
	b.press("2")
	b.click(".entry summary")
	b.sees(".entry[open]", "success")
}

func TestADenialInThePageHandsClaudeTheReason(t *testing.T) {
	d := guarded(t).serve("2m")
	b := d.open()
	wait := d.startClaude(skipPermissions, bash(outside))
	b.awaitCards(outside)
	b.typeIn(".card [name=reason]", "Keep it in the project.")
	b.click(".card button.deny")
	wait().stopped(0, "Keep it in the project.")
	d.wantFiles(false, outsideFile)
}

func TestARequestThatNobodyAnswersExpires(t *testing.T) {
	d := guarded(t).serve("5s")
	b := d.open()
	wait := d.startClaude(skipPermissions, bash(outside))
	b.awaitCards(outside)
	wait().stopped(0, "expired")
	b.lists("#recent .tag", "expired")
	b.sees("#no-requests", "Nothing needs you")
	d.wantFiles(false, outsideFile)
}

func TestARememberedAnswerHoldsForTheSameCallOnly(t *testing.T) {
	const another = "touch ../outside/another.txt"
	d := guarded(t).serve("2m")
	b := d.open()
	wait := d.startClaude(manual, bash(outside), bash(outside), bash(another))
	b.awaitCards(outside)
	b.choose(".card [name=scope]", "project")
	b.click(".card .approve")
	b.awaitCards(another)
	b.click(".card:not(.settled) button.deny")

	c := wait()
	c.ran(0, "made")
	c.ran(1, "made")
	c.stopped(2, "denied")
	d.claude(manual, bash(outside)).ran(0, "made")
	if got := d.api(http.MethodGet, "audit?decidedBy=memory", ""); got.Get("total").Int() != 2 {
		t.Errorf("memory decided %s", got)
	}
}
