package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// A crew is a team's server, with a site for each token. No replica ever hears
// a notice here, so all that passes shows that the sweep is enough.
type crew struct{ agent, other, approver, auditor, admin *site }

func newCrew(t *testing.T, changes ...func(*Team)) crew {
	t.Helper()
	s := &site{t: t, sys: fixture.Empty(t)}
	st := storetest.Open(t, s.sys)
	s.config = Config{
		Store: st, Translate: claude.Host.Call, Identify: TeamTokens(st), Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Team: &Team{
			Listen: func(ctx context.Context, _ func()) error { <-ctx.Done(); return nil },
			Sweep:  20 * time.Millisecond, Rate: 1000, Retention: time.Hour,
			Observe: func(h http.Handler) http.Handler { return h }, Metrics: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}),
		},
	}
	for _, change := range changes {
		change(s.config.Team)
	}
	s.start()
	as := func(name, role string) *site {
		own := *s
		var err error
		own.token, err = Admin{st, "test"}.Issue(t.Context(), name, role)
		must(t, err)
		return &own
	}
	return crew{as("ci", "agent"), as("laptop", "agent"), as("dana", "approver"), as("ola", "auditor"), as("root", "admin")}
}

// put submits a request for one call, as a machine does, and returns the id of the one that stands.
func (s *site) put(changes ...func(*store.Request)) string {
	s.t.Helper()
	r := store.Request{
		ID: uuid.NewString(), Session: "one", Digest: "digest", Status: store.Approved, ExpiresAt: 60_000, Approver: "forged",
		Question: store.Question{Risk: effect.High, Args: []byte("{}"), Effects: []effect.Verdict{}, Paths: []store.PathQuestion{}},
	}
	for _, change := range changes {
		change(&r)
	}
	body, err := json.Marshal(r)
	must(s.t, err)
	return s.do("POST /api/approvals", string(body)).is(http.StatusOK).field("data.id")
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	const all, people = "agent approver auditor admin", "approver auditor admin"
	allowed := map[string]string{
		"GET /api/me": all, "GET /api/policy": all, "GET /api/openapi.yaml": all, "GET /api/approvals": all, "GET /api/approvals/{id}": all,
		"GET /api/memories": people, "GET /api/audit": people, "GET /api/audit/deciders": people, "GET /api/undo/{id}": people,
		"GET /api/memories/forgotten": people, "GET /api/audit/summary": people, "GET /api/events": people, "GET /metrics": people,
		"POST /api/approvals/{id}/approve": "approver", "POST /api/approvals/{id}/deny": "approver", "POST /api/approvals/{id}/remember": "approver",
		"POST /api/approvals/batch/approve": "approver", "POST /api/approvals/batch/deny": "approver", "POST /api/approvals/expire-stale": "approver",
		"POST /api/memories/{id}/restore": "approver", "DELETE /api/memories/{id}": "approver", "DELETE /api/sessions/{id}/memories": "approver agent",
		"POST /api/approvals": "agent", "POST /api/approvals/{id}/claim": "agent", "POST /api/approvals/{id}/heard": "agent",
		"POST /api/approvals/{id}/changed": "agent",
		"GET /api/recall":                  "agent", "POST /api/journal": "agent", "POST /api/check": "agent", "POST /api/results": "agent",
		"PUT /api/policy": "admin", "GET /api/tokens": "admin", "POST /api/tokens": "admin", "DELETE /api/tokens/{id}": "admin",
	}
	c := newCrew(t)
	id := c.agent.put()
	c.admin.do("DELETE /api/tokens/laptop", "").is(http.StatusOK)
	for role, s := range map[string]*site{"agent": c.agent, "approver": c.approver, "auditor": c.auditor, "admin": c.admin, "revoked": c.other} {
		for _, route := range (&server{Config: s.config}).routes() {
			response, err := http.DefaultClient.Do(s.request(strings.Replace(route.pattern, "{id}", id, 1), ""))
			must(t, err)
			must(t, response.Body.Close())
			switch got, roles := response.StatusCode, strings.Fields(allowed[route.pattern]); {
			case len(roles) == 0:
				t.Errorf("%s is not in the table", route.pattern)
			case role == "revoked" && got == http.StatusUnauthorized:
			case slices.Contains(roles, role) && got != http.StatusUnauthorized && got != http.StatusForbidden && got < http.StatusInternalServerError:
			case !slices.Contains(roles, role) && role != "revoked" && got == http.StatusForbidden:
			default:
				t.Errorf("%s as %s gave %d", route.pattern, role, got)
			}
		}
	}
}

func TestAnAgentMeetsOnlyWhatIsItsOwn(t *testing.T) {
	c := newCrew(t)
	id := c.agent.put()
	c.agent.get("/api/approvals").has("data.#.status", `["pending"]`).has("data.0.agent", "ci").has("data.0.approver", "")
	c.other.get("/api/approvals").has("data", "[]")
	c.other.do("GET /api/approvals/"+id, "").fails(http.StatusNotFound, "not found")

	c.approver.answer(id, "remember", `{"decision":"allow","scope":"session"}`).is(http.StatusOK)
	c.other.answer(id, "claim", `{"ticket":"a"}`).has("data", "false")
	if c.other.put() == id || c.agent.put() != id {
		t.Error("an approval should stand for its own agent alone")
	}
	const recall = "/api/recall?actionDigest=digest&runId=one"
	c.other.get(recall).has("data", "[]")
	c.other.do("DELETE /api/sessions/one/memories", "").is(http.StatusOK)
	c.agent.get(recall).has("data.#.action", `["allow"]`)
	c.agent.do("DELETE /api/sessions/one/memories", "").is(http.StatusOK)
	c.agent.get(recall).has("data", "[]")
}

func TestAnApprovalEndsTheWaitNamesItsApproverAndIsUsedOnce(t *testing.T) {
	c := newCrew(t)
	id := c.agent.put()
	waited := make(chan reply)
	go func() { waited <- c.agent.do("GET /api/approvals/"+id+"?waitMs=60000", "") }()
	c.agent.answer(id, "claim", `{"ticket":"early"}`).has("data", "false")
	c.approver.answer(id, "approve", "").is(http.StatusAccepted)
	(<-waited).has("data.status", "approved").has("data.approver", "dana")

	for _, try := range [][2]string{{"a", "true"}, {"b", "false"}, {"a", "true"}} {
		c.agent.answer(id, "claim", `{"ticket":"`+try[0]+`"}`).has("data", try[1])
	}
	c.auditor.get("/api/audit?agent=ci").has("total", "1").has("entries.0.metadata.approver", "dana")
}

func TestAJournalArrivesOnceUnderItsSendersName(t *testing.T) {
	c := newCrew(t)
	const (
		call   = `{"v":1,"time":"2999-01-01T00:00:00Z","session":"s\u0000","call":"1","action":"allow","risk":"low","agent":"laptop","approver":"dana"}` + "\n"
		result = `{"v":1,"time":"2999-01-01T00:00:00Z","session":"s\u0000","call":"1","succeeded":true}` + "\n"
	)
	ship := func(s *site, id string, from, to int, lines string) reply {
		return s.do(fmt.Sprintf("POST /api/journal?id=2999-01-01%s&from=%d&to=%d", id, from, to), lines)
	}
	ship(c.agent, "a", 0, 10, call+"damaged\n").has("data", "10")
	ship(c.agent, "a", 0, 20, call+result).has("data", "10")
	ship(c.other, "b", 0, 10, result).has("data", "10")
	page := c.auditor.get("/api/audit?action=tool.execute").has("total", "1").has("entries.0.result", "").
		has("entries.0.metadata.agent", "ci").has("entries.0.metadata.approver", "")
	if strings.HasPrefix(page.field("entries.0.createdAt"), "2999") {
		t.Error("an entry lies in the future")
	}
	ship(c.agent, "a", 10, 20, result).has("data", "20")
	c.auditor.get("/api/audit?action=tool.execute").has("entries.#.result", `["success"]`)
	ship(c.agent, "a", 20, 30, `{"v":2}`+"\n").fails(http.StatusBadRequest, "newer stile")
}

func TestAnApproverLearnsThatAnApprovalHadNoEffect(t *testing.T) {
	c := newCrew(t)
	id := c.agent.put()
	c.approver.answer(id, "approve", "")
	c.other.answer(id, "changed", "")
	c.approver.get("/api/approvals/"+id).has("data.obsolete", "")
	c.agent.answer(id, "changed", "")
	c.approver.get("/api/approvals/"+id).mentions("data.obsolete", "had changed")

	id = c.other.put()
	c.admin.do("DELETE /api/tokens/laptop", "")
	c.approver.answer(id, "approve", "").mentions("data.obsolete", "revoked")
	c.admin.do("POST /api/tokens", `{"name":"laptop","role":"agent"}`)
	c.approver.get("/api/approvals/"+id).has("data.obsolete", "")
}

// noise is long text that no database can compress.
func noise() string {
	var text strings.Builder
	for range 400 {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestARequestWithLongNamesCanStillBeAnswered(t *testing.T) {
	c, long := newCrew(t), noise()
	submitted := c.agent.put(func(r *store.Request) { r.Session, r.Call, r.Host, r.ToolID, r.Project = long, long, long, long, long })
	c.approver.answer(submitted, "approve", "").is(http.StatusAccepted)
	// Only PostgreSQL minds, and it would at every try.
	if got := c.approver.answer(submitted, "remember", `{"decision":"allow","scope":"project"}`); got.status != http.StatusOK {
		got.fails(http.StatusBadRequest, "too long")
	}

	ids := fmt.Sprintf(`"session":%q,"id":%[1]q`, long)
	checked, decision := c.agent.suspend(fmt.Sprintf(`"tool":%q,"cwd":"/",%s`, long, ids))
	c.approver.answer(checked, "approve", "").is(http.StatusAccepted)
	(<-decision).has("action", "allow")
	c.agent.do("POST /api/results", `{"success":true,`+ids+`}`).is(http.StatusOK)
	c.agent.get("/api/approvals/"+checked).has("data.status", "succeeded")
}

func TestNoShippedLineSpoilsTheAuditForItsReaders(t *testing.T) {
	c := newCrew(t)
	line := fmt.Sprintf(`{"v":1,"time":"0000-01-01T00:00:00+10:00","action":"allow","risk":"low","subject":%q,"tool":%[1]q,`+
		`"judgments":[{"judge":"quick","verdict":"allow","answers":{}}]}`+"\n", noise())
	c.agent.do("POST /api/journal?id=2999-01-01&from=0&to=1", line).has("data", "1")
	c.agent.do("POST /api/journal?id=2999-01-01&from=1&to=1", line).fails(http.StatusBadRequest, "after from")
	page := c.auditor.get("/api/audit?agent=ci").has("total", "1").has("entries.0.metadata.judgments.0.answers.hazards", "[]")
	if size := len(page.field("entries.0.metadata.subject")); size > journal.MaxText+len("…") {
		t.Errorf("the subject has %d bytes", size)
	}
}

func TestTheAuditNamesWhoRemembersAnothersAnswer(t *testing.T) {
	c := newCrew(t)
	id, kim := c.agent.put(), *c.approver
	kim.token = c.admin.do("POST /api/tokens", `{"name":"kim","role":"approver"}`).field("data.token")
	c.approver.answer(id, "approve", "")
	kim.answer(id, "remember", `{"decision":"allow"}`).is(http.StatusOK)
	c.auditor.get("/api/audit?agent=ci").has("entries.#.metadata.approver", `["kim","dana"]`)
}

func TestAPolicyIsCheckedBeforeItIsInForce(t *testing.T) {
	c := newCrew(t)
	c.admin.do("PUT /api/policy", "\ufeffpreset = 'jail'\r\n").has("data.version", "1")
	for text, cause := range map[string]string{
		" \n":                                    "empty",
		"preset = ":                              "team policy:1",
		"\nprest = 'jail'":                       "team policy:2: unknown key",
		"ask.webhook = 'https://a.example'":      "ask.webhook is each machine's own",
		"judge.mode = 'llm'":                     "each machine's own",
		"audit.retention = '1s'":                 "each machine's own",
		"[[rule]]\nregex = '('\naction = 'deny'": "regex",
	} {
		c.admin.do("PUT /api/policy", text).fails(http.StatusBadRequest, cause)
	}
	c.admin.do("PUT /api/policy", strings.Repeat("#", maxPolicy+1)).fails(http.StatusRequestEntityTooLarge, "256 KB")
	c.agent.get("/api/policy").has("data.text", "preset = 'jail'\r\n")
	c.auditor.get("/api/audit?action=policy.update").has("entries.#.metadata.approver", `["root"]`)
}

func TestTokensAreMadeAndRevokedByName(t *testing.T) {
	c := newCrew(t)
	const kim = `{"name":"kim","role":"auditor"}`
	first := *c.admin
	first.token = c.admin.do("POST /api/tokens", kim).is(http.StatusCreated).field("data.token")
	first.get("/api/me").has("data.name", "kim")
	c.admin.do("POST /api/tokens", kim).fails(http.StatusConflict, "in use")
	c.admin.do("POST /api/tokens", `{"name":"a b","role":"agent"}`).fails(http.StatusBadRequest, "not a name")
	c.admin.do("POST /api/tokens", `{"name":"ab","role":"owner"}`).fails(http.StatusBadRequest, "not a role")
	if strings.Contains(c.admin.get("/api/tokens").body+c.admin.get("/api/audit").body, first.token) {
		t.Error("the secret can be read back")
	}
	c.admin.do("DELETE /api/tokens/kim", "").is(http.StatusOK)
	c.admin.do("POST /api/tokens", kim).is(http.StatusCreated)
	first.do("GET /api/me", "").fails(http.StatusUnauthorized, "replaced")
}

func TestLimitsAreClearAndEachTokensOwn(t *testing.T) {
	c := newCrew(t, func(team *Team) { team.Rate = 1 })
	c.other.do("POST /api/journal?id=2999-01-01&to=1", strings.Repeat("\n", maxBody+1)).fails(http.StatusRequestEntityTooLarge, "4 MB")
	got := c.agent.get("/api/me")
	for i := 0; i < 1000 && got.status == http.StatusOK; i++ {
		got = c.agent.do("GET /api/me", "")
	}
	got.fails(http.StatusTooManyRequests, "1 requests a second")
	if got.header.Get("Retry-After") == "" {
		t.Error("the refusal does not say when to try again")
	}
	c.other.get("/api/me")
}

// The commands are only ever text.
func TestATeamsServerClearsNothingThatItCannotSee(t *testing.T) {
	c := newCrew(t)
	fixture.At(t, c.agent.sys.Home).Put("the server's own", "project/a.txt")
	c.admin.do("PUT /api/policy", "override.'unknown.tool' = 'ask'\n[[rule]]\ncommand = 'terraform *'\naction = 'deny'\n[[rule]]\ncommand = 'make *'\naction = 'allow'").is(http.StatusOK)
	c.agent.check(shell("terraform destroy")).has("action", "deny").has("request", "")
	c.agent.check(`"tool":"find_order","risk":"low","cwd":"/"`).has("action", "allow")
	c.agent.leave("make; rm -rf /")
	c.agent.check(`"command":"ls","risk":"low","cwd":"/"`).mentions("reason", "nobody has answered")
	written := c.agent.check(`"tool":"Write","input":{"file_path":"~/project/a.txt","content":"new"},"cwd":"/"`).field("request")
	c.agent.get("/api/approvals/"+written).has("data.operationPayload.diff", "@@ overwrites all that the file holds, which is not shown\n@@ -0,0 +1,1 @@\n+new\n")

	id, decision := c.agent.suspend(shell("ls") + `,"id":"7"`)
	c.approver.answer(id, "approve", "")
	(<-decision).has("action", "allow").has("reason", "dana approved this.")
	c.agent.do("POST /api/results", `{"session":"one","id":"7","success":true}`).is(http.StatusOK)
	c.agent.get("/api/approvals/"+id).has("data.status", "succeeded")
}

func TestAReplicaIsReadyOnlyWithItsDatabase(t *testing.T) {
	s := newCrew(t).agent
	s.get("/readyz")
	must(t, s.config.Store.Close())
	s.get("/healthz")
	s.do("GET /readyz", "").fails(http.StatusServiceUnavailable, "database")
	s.do("GET /api/me", "").fails(http.StatusServiceUnavailable, "try again")
}
