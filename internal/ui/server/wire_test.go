package server

import (
	"net/http"
	"strings"
	"testing"
)

func TestMalformedRequestsNameTheCause(t *testing.T) {
	s := newSite(t)
	id := s.leave("touch ../a")
	approve, remember := "POST /api/approvals/"+id+"/approve", "POST /api/approvals/"+id+"/remember"
	const batch, check, audit = "POST /api/approvals/batch/approve", "POST /api/check", "GET /api/audit"
	for _, c := range []struct{ line, body, cause string }{
		{approve, `{"reason":`, "not JSON"},
		{approve, `{} {}`, "not JSON"},
		{approve, `{"paths":` + strings.Repeat("[", 20_000), "not JSON"},
		{approve, `null`, "not a JSON object"},
		{approve, "{\"reason\":\"\xff\"}", "not UTF-8"},
		{approve, `{"path":[]}`, `unknown field "path"`},
		{approve, `{"reason":1}`, "reason takes text"},
		{approve, `{"paths":{}}`, "paths takes a list"},
		{approve, `{"paths":["a"]}`, "takes an object"},
		{approve, `{"reason":"` + strings.Repeat("a", 2001) + `"}`, "longer than 2000 bytes"},
		{approve, `{"paths":[{"path":"~/b","answer":"always-allow"}]}`, "does not ask about the path"},
		{approve, `{"paths":[{"path":"~/a","answer":"yes"}]}`, `"yes" is not an answer`},
		{remember, ``, "use auto, allow, confirm or deny"},
		{remember, `{"decision":"deny","decision":"auto"}`, `"decision" twice`},
		{remember, `{"decision":"auto","scope":"world"}`, `"world" is not a scope`},
		{remember, `{"decision":"auto","runId":"one"}`, "need a scope"},
		{remember, `{"decision":"auto","projectId":"~"}`, "need a scope"},
		{remember, `{"decision":"auto","wholeTool":"yes"}`, "wholeTool takes true or false"},
		{batch, ``, "no ids"},
		{batch, `{"ids":[` + strings.Repeat(`"a",`, maxBatch) + `"` + id + `"]}`, "more than 1000"},
		{"POST /api/approvals/expire-stale", `{"maxAgeMs":-1}`, "maxAgeMs is negative"},
		{"POST /api/approvals/expire-stale", `{"maxAgeMs":0.5}`, "maxAgeMs takes a whole number"},
		{check, `{"cwd":"~"}`, "neither a command nor a tool"},
		{check, `{"cwd":"~","command":"ls","tool":"Read"}`, "both a command and a tool"},
		{check, `{"cwd":"project","command":"ls"}`, "cwd takes the absolute path"},
		{check, `{"cwd":"~","command":"ls","risk":"none"}`, `"none" is not a risk`},
		{check, `{"cwd":"~","command":"ls","waitMs":-1}`, "waitMs is negative"},
		{check, `{"cwd":"~","command":"touch a","command":"ls"}`, `"command" twice`},
		{check, `{"cwd":"~","command":"touch a","Command":"ls"}`, `"Command" twice`},
		{check, `{"cwd":"~","tool":"Bash","input":{"command":"ls","command":"touch a"}}`, `"command" twice`},
		{check, `{"cwd":"~","tool":"Bash","input":{}}`, "command"},
		{check, `{"cwd":"~","tool":"Bash","input":"ls"}`, "input takes an object"},
		{check, `{"cwd":"~","tool":"TodoWrite","input":[]}`, "input takes an object"},
		{"POST /api/results", `{"success":true}`, "no id"},
		{"POST /api/results", `{"id":"call"}`, "no success"},
		{audit + "?limit=0", "", "limit takes a whole number from 1 to 1000"},
		{audit + "?limit=1001", "", "limit takes"},
		{audit + "?offset=-1", "", "offset takes"},
		{audit + "?since=yesterday", "", "since takes a time"},
		{audit + "?riskLevel=grave", "", `"grave" is not a risk`},
		{audit + "?actor=ai&actor=user", "", "actor is given more than once"},
		{audit + "?risk=high", "", `"risk" is not a parameter`},
		{audit + "?q=%zz", "", "query does not parse"},
		{audit + "/deciders?stepHours=0", "", "stepHours takes"},
		{audit + "/deciders?since=0001-01-02", "", "raise stepHours"},
		{audit + "/deciders?since=0001-01-02&stepHours=8784", "", "raise stepHours"},
		{"GET /api/approvals?status=denied", "", `"status" is not a parameter`},
		{approve + "?paths=none", "", `"paths" is not a parameter`},
	} {
		s.do(c.line, c.body).fails(http.StatusBadRequest, c.cause)
	}
	s.get("/api/approvals").has("data.#.id", `["`+id+`"]`)
	s.get("/api/memories").has("data", "[]")
}

func TestOversizedBodiesAreRefused(t *testing.T) {
	s := newSite(t)
	id, body := s.leave("touch ../a"), strings.Repeat(" ", maxBody+1)
	for _, r := range new(server).routes() {
		if strings.HasPrefix(r.pattern, "POST") {
			s.do(strings.Replace(r.pattern, "{id}", id, 1), body).fails(http.StatusRequestEntityTooLarge, "larger than 4 MB")
		}
	}
	s.get("/api/approvals/"+id).has("data.status", "pending")
}

func TestWrongRoutesAndMethodsAreNamed(t *testing.T) {
	s := newSite(t)
	s.do("GET /api/absent", "").fails(http.StatusNotFound, "/api/absent is not a route")
	s.do("GET /api/approvals/1/approve", "").fails(http.StatusMethodNotAllowed, "takes POST, not GET")
	s.do("DELETE /api/audit", "").fails(http.StatusMethodNotAllowed, "takes GET, not DELETE")
}

func TestABodyWithABOMAndCRLFReadsLikeACleanOne(t *testing.T) {
	var body struct{ Reason string }
	must(t, decode([]byte("\ufeff{\r\n\"reason\": \"No.\"\r\n}\r\n"), &body))
	if body.Reason != "No." {
		t.Errorf("the reason is %q", body.Reason)
	}
}
