package server

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
)

// busySite has five entries, which its tests know by these letters.
func busySite(t *testing.T) (s *site, letters map[string]string) {
	t.Helper()
	s = newSite(t)
	s.config.Guard.Judge(t.Context(), effect.Call{
		Host: "claude", Session: "two", ID: "a", Dir: s.expand("~/project"), Tool: "Read", Op: effect.OpRead, Path: "README.md",
	}, effect.Caller{})
	s.check(shell("touch 100%") + `,"id":"b"`)
	s.do("POST /api/results", `{"session":"one","id":"b","success":false}`).is(http.StatusOK)
	s.check(shell("cat ../.ssh/id_rsa"))
	s.get("/api/audit") // so that the answer is entered after them
	id, decision := s.suspend(shell("touch ../new") + `,"id":"e"`)
	s.answer(id, "approve", "")
	<-decision
	s.do("POST /api/results", `{"session":"one","id":"e","success":true}`).is(http.StatusOK)

	letters = map[string]string{}
	for i, id := range gjson.Parse(s.get("/api/audit").has("total", "5").field("entries.#.id")).Array() {
		letters[id.Raw] = string(rune('e' - i))
	}
	return s, letters
}

func TestAuditFilters(t *testing.T) {
	s, letters := busySite(t)
	soon := time.Now().Add(time.Minute).UTC().Format(time.RFC3339)
	for query, want := range map[string]string{
		"actor=ai": "a", "actor=rest-api": "ecb", "actor=user": "d", "actor=nobody": "",
		"action=tool.execute": "ecba", "action=approval.decision": "d",
		"riskLevel=low": "ba", "riskLevel=high": "ed", "riskLevel=critical": "c",
		"permissionDecision=allow": "eba", "permissionDecision=deny": "c", "permissionDecision=approve": "d",
		"result=success": "e", "result=failure": "b", "result=denied": "c", "result=approved": "d",
		"decidedBy=person": "ed", "decidedBy=rule": "cba",
		"rule=secret.path": "c", "host=claude": "a", "session=one": "edcb", "tool=Read": "a",
		"q=TOUCH+new": "ed", "q=secret.PATH": "c", "q=user+approved": "e", "project=" + s.expand("~/project"): "edcba", "project=" + s.expand("~/proj"): "", "q=%25": "b", "q=_": "c", "q=%27%20OR%201%3D1--": "", "q=%00": "", "q=%FF": "",
		"since=2020-01-01": "edcba", "since=2020-01-01T00:00:00+02:00": "edcba", "since=" + soon: "", "since=9999-01-01": "",
		"until=2020-01-01": "", "until=" + soon: "edcba",
		"actor=rest-api&action=tool.execute&riskLevel=high&since=2020-01-01T00:00:00Z&limit=50": "e",
	} {
		got := s.get("/api/audit?"+query).has("total", strconv.Itoa(len(want))).has("count", strconv.Itoa(len(want)))
		var found strings.Builder
		for _, id := range gjson.Get(got.body, "entries.#.id").Array() {
			found.WriteString(letters[id.Raw])
		}
		if found.String() != want {
			t.Errorf("%s finds %q, want %q", query, found.String(), want)
		}
	}
}

func TestAuditPages(t *testing.T) {
	s, _ := busySite(t)
	s.get("/api/audit?limit=2&offset=2").has("total", "5").has("count", "2").
		has("entries.#.metadata.subject", `["cat ../.ssh/id_rsa","touch 100%"]`)
	s.get("/api/audit?offset=9").has("total", "5").has("entries", "[]")
	s.get("/api/audit?limit=1&before=3").has("total", "5").has("entries.#.id", "[2]")
	s.get("/api/audit?q=touch+new&total=0").has("total", "").has("count", "2")
	newest := s.get("/api/audit?limit=1").has("entries.0.resource", "tool:Bash").has("entries.0.confirmedByUser", "true")
	s.get("/api/audit?since="+newest.field("entries.0.createdAt")).has("entries.0.id", newest.field("entries.0.id"))
	s.get("/api/approvals/"+newest.field("entries.0.metadata.request")).has("data.status", "succeeded")
}

func TestDecidersCountCalls(t *testing.T) {
	s, _ := busySite(t)
	since := time.Now().Add(-36 * time.Hour).UTC().Format(time.RFC3339)
	s.get("/api/audit/deciders?stepHours=24&since="+since).has("data.#", "2").
		has("data.0.counts", "{}").has("data.1.counts", `{"person":1,"rule":3}`)
	s.get("/api/audit/deciders").mentions("data.#.counts", `"person":1`)
	s.get("/api/audit/deciders?since=9999-01-01").has("data", "[]")
}

func TestTheSummarySaysWhatRanWasStoppedAndWasAsked(t *testing.T) {
	s, _ := busySite(t)
	s.get("/api/audit/summary?session=one").has("data.[calls,ran,unasked]", "[3,2,1]").
		has("data.stopped", `[{"rule":"secret.path","calls":1,"latest":"cat ../.ssh/id_rsa"}]`).
		has("data.asked.#.[rule,calls,latest]", `[["path.outside.write",1,"touch ../new"]]`)
	s.get("/api/audit/summary?since=9999-01-01").has("data", `{"calls":0,"ran":0,"unasked":0,"stopped":[],"asked":[]}`)
}

func TestAFoldThatNeverEndsHoldsUpNoAnswer(t *testing.T) {
	s := newSite(t, func(c *Config) {
		c.Fold = func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}
	})
	id := s.leave("touch ../new")
	s.listen().next("pending").has("0.id", id)
	s.answer(id, "approve", "").is(http.StatusAccepted)
	s.get("/api/audit").has("entries.#.action", `["approval.decision"]`)
}
