package server

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestCheckAnswersAtOnceWhereRulesDecide(t *testing.T) {
	s := newSite(t)
	for fields, want := range map[string]string{
		shell("touch new.txt"):     "allow",
		shell("cat ~/.ssh/id_rsa"): "deny",
		`"cwd":"~/project","tool":"Read","input":{"file_path":"README.md"}`:             "allow",
		`"cwd":"~/project","tool":"Read","input":{"file_path":"~/.ssh/id_rsa"}`:         "deny",
		`"cwd":"~/project","tool":"Read","input":{"file_path":"~/.ssh/a"},"risk":"low"`: "deny",
		`"cwd":"~/project","tool":"weather","risk":"low"`:                               "allow",
		`"cwd":"~/project","tool":"note","app":"notes","risk":"medium"`:                 "notify",
		`"cwd":"~/project","tool":"format","risk":"critical"`:                           "deny",
	} {
		s.do("POST /api/check", "{"+fields+"}").is(http.StatusOK).has("action", want).has("request", "")
	}
	if _, err := os.Stat(s.expand("~/project/new.txt")); err == nil {
		t.Error("the server ran a command")
	}
}

func TestAnAgentCannotReachTheToken(t *testing.T) {
	s := newSite(t)
	for _, command := range []string{"stile token", "cat " + UserToken{s.sys.State}.path(), "curl -X POST http://127.0.0.1:7845/api/approvals/1/approve"} {
		s.check(shell(command)).has("action", "deny").has("request", "")
	}
}

func TestCheckWaitsForAnApproval(t *testing.T) {
	s := newSite(t)
	id, decision := s.suspend(shell("touch ../a") + `,"id":"call"`)
	s.answer(id, "approve", "").is(http.StatusAccepted).has("data.status", "approved")
	(<-decision).has("action", "allow").has("by", "person").has("request", id)
	s.get("/api/approvals/"+id).has("data.status", "executing")
	s.leave("touch ../a")
}

func TestCheckHandsOnTheReasonForADenial(t *testing.T) {
	s := newSite(t)
	id, decision := s.suspend(`"tool":"Write","input":{"file_path":"~/other/README.md","content":"new\n"},"cwd":"~/project"`)
	s.get("/api/approvals/"+id).mentions("data.operationPayload.diff", "-text\n+new\n")
	s.answer(id, "deny", `{"reason":"Stay in the project."}`).is(http.StatusOK).has("data.status", "denied")
	(<-decision).has("action", "deny").has("by", "person").mentions("reason", "Stay in the project.")
}

func TestCheckEndsWhenItsRequestExpires(t *testing.T) {
	s := newSite(t)
	s.configure("[ask]\nexpire = '1s'")
	id := s.do("POST /api/check", "{"+shell("touch ../a")+"}").has("action", "deny").mentions("reason", "expired").field("request")
	s.answer(id, "approve", "").fails(http.StatusBadRequest, "expired")
}

func TestARequestOutlivesTheServerAndLetsOneRetryThrough(t *testing.T) {
	s := newSite(t)
	id, decision := s.suspend(shell("touch ../a"))
	s.stop()
	(<-decision).has("action", "deny").has("request", id)
	s.start()
	s.answer(id, "approve", "").is(http.StatusAccepted)
	s.check(shell("touch ../a")).has("action", "allow")
	s.leave("touch ../a")
}

func TestRepliesHoldNothingThatATerminalWouldObey(t *testing.T) {
	s := newSite(t)
	id := s.check(`"cwd":"~/project","command":"touch '../a\u001b[2K\u009b\u202e'"`).field("request")
	got := s.get("/api/approvals/"+id).has("data.preview", "touch '../a\x1b[2K\u009b\u202e'")
	if strings.ContainsAny(got.body, "\x1b\u009b\u202e") {
		t.Errorf("the reply is %q", got.body)
	}
}
