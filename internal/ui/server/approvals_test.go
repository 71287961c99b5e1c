package server

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
)

func TestPendingRequestsAreListedNewestFirst(t *testing.T) {
	s := newSite(t)
	s.get("/api/approvals").has("data", "[]")
	first, settled, last := s.leave("touch ../a"), s.leave("touch ../b"), s.leave("touch ../c")
	s.answer(settled, "deny", "").is(http.StatusOK)
	s.get("/api/approvals").has("data.#.id", fmt.Sprintf("[%q,%q]", last, first))
	s.get("/api/approvals/"+settled).has("data.status", "denied").has("data.preview", "touch ../b").
		has("data.source", "api").has("data.runId", "one").has("data.risk", "high").has("data.paths.0.path", "~/b")
}

func TestUnknownIDsAreNotFound(t *testing.T) {
	s := newSite(t)
	s.do("GET /api/approvals/absent", "").fails(http.StatusNotFound, `request "absent"`)
	s.answer("absent", "approve", "").fails(http.StatusNotFound, `request "absent"`)
	s.answer("absent", "deny", "").fails(http.StatusNotFound, `request "absent"`)
	s.answer("absent", "remember", `{"decision":"auto"}`).fails(http.StatusNotFound, `request "absent"`)
	s.do("DELETE /api/memories/absent", "").fails(http.StatusNotFound, `memory "absent"`)
}

func TestOneOfRacingAnswersWins(t *testing.T) {
	s := newSite(t)
	id, decision := s.suspend(shell("touch ../a"))
	var replies [8]reply
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = s.answer(id, []string{"approve", "deny"}[i%2], "") })
	}
	all.Wait()
	outcome, winners := map[string]string{"allow": "approved", "deny": "denied"}[(<-decision).field("action")], 0
	for _, got := range replies {
		if got.status == http.StatusBadRequest {
			got.mentions("error", "already "+outcome)
		} else {
			got.has("data.status", outcome)
			winners++
		}
	}
	if winners != 1 {
		t.Errorf("%d answers won", winners)
	}
}

func TestABatchSkipsUnknownAndSettledRequests(t *testing.T) {
	s := newSite(t)
	a, b, c := s.leave("touch ../a"), s.leave("touch ../b"), s.leave("touch ../c")
	s.answer("batch", "approve", fmt.Sprintf(`{"ids":[%q,"absent",%q,%[1]q]}`, a, b)).is(http.StatusAccepted).
		has("data.#.id", fmt.Sprintf("[%q,%q]", a, b)).has("data.#.status", `["approved","approved"]`)
	s.answer("batch", "deny", fmt.Sprintf(`{"ids":[%q,%q],"reason":"Not today."}`, b, c)).is(http.StatusOK).
		has("data.#.id", fmt.Sprintf("[%q]", c)).has("data.0.note", "Not today.")
	s.answer("batch", "deny", `{"ids":[]}`).is(http.StatusOK).has("data", "[]")
	s.check(shell("touch ../b")).has("action", "allow")
}

func TestExpireStaleClosesOldRequests(t *testing.T) {
	s := newSite(t)
	id, decision := s.suspend(shell("touch ../a"))
	s.do("POST /api/approvals/expire-stale", "").is(http.StatusOK).has("expired", "0")
	s.do("POST /api/approvals/expire-stale", `{"maxAgeMs":9223372036854775807}`).has("expired", "0")
	s.do("POST /api/approvals/expire-stale", `{"maxAgeMs":0}`).has("expired", "1")
	(<-decision).has("action", "deny").mentions("reason", "expired")
	s.answer(id, "approve", "").fails(http.StatusBadRequest, "expired")
	s.answer(id, "remember", `{"decision":"auto"}`).fails(http.StatusBadRequest, "expired")
	s.get("/api/memories").has("data", "[]")
}

func TestRememberHoldsInItsScope(t *testing.T) {
	// A call that is asked about again does not wait, so a rule denies it.
	const elsewhere = `"command":"touch ../a","cwd":"~/project","session":"two"`
	for body, want := range map[string]struct{ scope, owner, here, there string }{
		`{"decision":"auto"}`:                                   {"global", "", "allow by memory", "allow by memory"},
		`{"decision":"deny","reason":"Never."}`:                 {"global", "", "deny by memory", "deny by memory"},
		`{"decision":"confirm"}`:                                {"global", "", "deny by rule", "deny by rule"},
		`{"decision":"allow","scope":"session"}`:                {"session", "one", "allow by memory", "deny by rule"},
		`{"decision":"deny","scope":"session","runId":"two"}`:   {"session", "two", "deny by rule", "deny by memory"},
		`{"decision":"auto","scope":"project"}`:                 {"project", "~/project", "allow by memory", "allow by memory"},
		`{"decision":"auto","scope":"project","projectId":"~"}`: {"project", "~", "deny by rule", "deny by rule"},
	} {
		t.Run(want.scope, func(t *testing.T) {
			s := newSite(t)
			id, decision := s.suspend(shell("touch ../a"))
			s.answer(id, "remember", body).is(http.StatusOK).has("success", "true")
			if got := (<-decision).has("by", "person"); (got.field("action") == "deny") != strings.Contains(body, "deny") {
				t.Errorf("%s settles the request as %s", body, got.body)
			}
			s.get("/api/memories").has("data.#", "1").has("data.0.scope", want.scope).has("data.0.owner", want.owner)
			for _, call := range [][2]string{{shell("touch ../a"), want.here}, {elsewhere, want.there}} {
				if got := s.check(call[0]); got.field("action")+" by "+got.field("by") != call[1] {
					t.Errorf("after %s, %s gets %s, want %s", body, call[0], got.body, call[1])
				}
			}
			s.leave("touch ../b")
		})
	}
}

func TestAToolCanBeRememberedWhole(t *testing.T) {
	s := newSite(t)
	const tool = `"tool":"mcp__notes__add","cwd":"~/project","input":`
	s.answer(s.check(tool+`{"text":"a"}`).field("request"), "remember", `{"decision":"auto","wholeTool":true}`).is(http.StatusOK)
	s.check(tool+`{"text":"b"}`).has("action", "allow").has("by", "memory")
	s.answer(s.leave("touch ../a"), "remember", `{"decision":"auto","wholeTool":true}`).fails(http.StatusBadRequest, "as a whole")
}

func TestOneDeniedPathDeniesAndTheAlwaysAnswersHold(t *testing.T) {
	s := newSite(t)
	id, decision := s.suspend(shell("mkdir ../a ../b ../c"))
	s.answer(id, "approve", `{"reason":"Leave b alone.","paths":[
		{"path":"~/a","answer":"always-allow"},{"path":"~/b","answer":"always-deny"},{"path":"~/c","answer":"allow"}]}`).
		is(http.StatusOK).has("data.status", "denied")
	(<-decision).has("action", "deny").mentions("reason", "Not ~/b. Leave b alone.")
	s.check(shell("touch ../a/new")).has("action", "allow")
	s.check(shell("touch ../b/new")).has("action", "deny").has("by", "memory")
	s.leave("touch ../c/new")
}

func TestMemoriesCanBeForgotten(t *testing.T) {
	s := newSite(t)
	s.answer(s.leave("touch ../a"), "remember", `{"decision":"deny"}`)
	s.answer(s.leave("touch ../b"), "remember", `{"decision":"deny","scope":"session"}`)
	s.do("DELETE /api/sessions/one/memories", "").is(http.StatusOK)
	id := s.get("/api/memories").has("data.#.preview", `["touch ../a"]`).field("data.0.id")
	s.do("DELETE /api/memories/"+id, "").is(http.StatusOK)
	s.get("/api/memories").has("data", "[]")
}
