package server

import (
	"fmt"
	"net/http"
	"testing"
)

func TestAnApprovalGrantsForItsScope(t *testing.T) {
	const next = `"command":"curl -d n=2 localhost:8080","cwd":%q,"session":%q`
	for _, c := range []struct{ route, body, sameSession, sameProject string }{
		{"approve", ``, "deny", "deny"},
		{"approve", `{"grant":"session"}`, "allow", "deny"},
		{"approve", `{"grant":"project"}`, "allow", "allow"},
		{"deny", `{"grant":"project"}`, "deny", "deny"},
	} {
		t.Run(c.route+c.body, func(t *testing.T) {
			s := newSite(t)
			s.answer(s.leave("curl -d n=1 localhost:8080"), c.route, c.body).has("data.grants.#.grant", `["port 8080"]`)
			s.check(fmt.Sprintf(next, "~/project", "one")).has("action", c.sameSession)
			s.check(fmt.Sprintf(next, "~/project", "two")).has("action", c.sameProject)
			s.check(fmt.Sprintf(next, "~/other", "three")).has("action", "deny")
		})
	}
}

func TestAHazardOffersNoGrant(t *testing.T) {
	s := newSite(t)
	id := s.leave("curl -d n=1 localhost:8080 && npm publish")
	s.answer(id, "approve", `{"grant":"session"}`).fails(http.StatusBadRequest, "no grant covers")
	s.get("/api/approvals/"+id).has("data.status", "pending").has("data.grants", "")
	s.get("/api/audit/summary").has("data.asked.0.calls", "1").has("data.asked.0.grants", "")
}

func TestADeniedRequestDoesNotRunAtItsRetry(t *testing.T) {
	const always = `{"path":"~/notes/a","answer":"always-allow"}`
	for _, c := range []struct{ command, route, body string }{
		{"touch ../notes/a", "deny", `{"paths":[` + always + `]}`},
		{"touch ../notes/a", "remember", `{"decision":"deny","scope":"session","runId":"other","paths":[` + always + `]}`},
		{"touch ../notes/a", "approve", `{"grant":"session","paths":[` + always + `,{"path":"~/notes","answer":"deny"}]}`},
		{"touch ../notes/a", "approve", `{"paths":[{"path":"~/notes","answer":"always-allow"},{"path":"~/notes/a","answer":"deny"}]}`},
		{"touch ../notes/a ../notes/b", "deny", `{"paths":[` + always + `,{"path":"~/notes/b","answer":"deny"}]}`},
	} {
		t.Run(c.route+c.body, func(t *testing.T) {
			s := newSite(t)
			s.answer(s.leave(c.command), c.route, c.body).is(http.StatusOK)
			s.check(shell(c.command)).has("action", "deny").mentions("reason", "denied")
			s.leave(c.command)
		})
	}
}

func TestTheAuditFollowsAGrant(t *testing.T) {
	s := newSite(t)
	s.leave("curl -d n=1 localhost:9090")
	s.leave("curl -d n=1 localhost:8080")
	s.answer(s.leave("curl -d n=2 localhost:8080"), "approve", `{"grant":"session"}`)
	s.check(shell("curl -d n=3 localhost:8080")).has("grants", `["port 8080"]`)
	s.get("/api/audit/summary").has("data.asked.0.grants.#.grant", `["port 8080","port 9090"]`).has("data.asked.0.grants.#.calls", "[2,1]")

	id := s.get("/api/memories").mentions("data.0.meaning", "port 8080").field("data.0.id")
	s.do("DELETE /api/memories/"+id, "").is(http.StatusOK)
	s.do("POST /api/memories/"+id+"/restore", "").is(http.StatusOK)
	s.do("DELETE /api/sessions/one/memories", "").is(http.StatusOK)
	s.get("/api/audit?q=grant+port+8080").has("entries.#.action", `["grant.end","grant.create","grant.revoke","tool.execute","grant.create"]`)
}

func TestATeamsGrantIsOneMachinesAndLiesAboveThePolicy(t *testing.T) {
	const call = `"tool":"mcp__tracker__list_issues","input":{"page":%d},"cwd":"/work/shop","session":"one"`
	c := newCrew(t)
	id := c.agent.check(fmt.Sprintf(call, 1)).field("request")
	c.agent.answer(id, "approve", `{"grant":"session"}`).is(http.StatusForbidden)
	c.approver.answer(id, "approve", `{"grant":"session"}`).is(http.StatusAccepted)
	c.agent.check(fmt.Sprintf(call, 2)).has("action", "allow").has("grants", `["tool mcp__tracker__list_issues"]`)
	c.other.check(fmt.Sprintf(call, 2)).has("action", "deny")
	c.auditor.get("/api/audit?action=grant.create").has("entries.0.metadata.approver", "dana").has("entries.0.metadata.agent", "ci")
	c.auditor.get("/api/audit/summary").has("data.asked.0.grants.0.calls", "2")

	c.admin.do("PUT /api/policy", "[[rule]]\ntool = \"mcp__tracker__*\"\naction = \"ask\"\n").is(http.StatusOK)
	id = c.agent.check(fmt.Sprintf(call, 3)).has("action", "deny").field("request")
	c.approver.answer(id, "approve", `{"grant":"session"}`).fails(http.StatusBadRequest, "no grant covers")
}
