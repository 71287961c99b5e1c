//go:build e2e

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

// hook starts Claude Code's hook on a command, which is only ever text. Under
// the mode dontAsk it has no dialog.
func (m machine) hook(id, mode, command string) (wait func() (verdict, reason string)) {
	m.t.Helper()
	cmd := m.command(nil, "stile", "hook", "claude")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":%q,"permission_mode":%q,"cwd":%q,`+
		`"tool_name":"Bash","tool_input":{"command":%q}}`, id, mode, m.project, command))
	finish := m.start(cmd)
	return func() (string, string) {
		reply := gjson.Get(finish(), "hookSpecificOutput")
		return reply.Get("permissionDecision").Str, reply.Get("permissionDecisionReason").Str
	}
}

func (m machine) wantVerdict(mode, command, verdict, reason string) {
	m.t.Helper()
	if got, why := m.hook(command, mode, command)(); got != verdict || !strings.Contains(why, reason) {
		m.t.Errorf("%s: got %s: %s; want %s with %q", command, got, why, verdict, reason)
	}
}

func TestAQuestionPutToOneReplicaIsAnsweredAtTheOther(t *testing.T) {
	s := newSite(t)
	s.setPolicy("[[rule]]\ncommand = 'mkdir *'\naction = 'deny'\nreason = 'The team makes no folders.'")
	m := s.enrol("laptop", "http://"+s.replicas[0].address)
	wait := m.startClaude(manual, bash("git status"), bash("mkdir new"), bash(outside))
	s.await("/api/approvals", "data.#", "1")

	page := openBrowser(t, "http://"+s.replicas[1].address+"/#token="+s.approver)
	page.awaitCards(outside)
	page.sees(".card", "laptop · claude")
	page.click(".card .approve")
	c := wait()
	c.stopped(1, "The team makes no folders.")
	c.ran(2, "made")

	s.await("/api/audit?agent=laptop&action=tool.execute", "entries.#.result", `["success","denied","success"]`)
	s.await("/api/audit?action=approval.decision", "entries.#.metadata.approver", `["dana"]`)
	if said := m.stile("doctor"); !strings.Contains(said, "as laptop") {
		t.Errorf("doctor said:\n%s", said)
	}
	if _, figures := s.ask(0, http.MethodGet, "/metrics"); !strings.Contains(figures, `stile_http_requests_total{route="POST /api/approvals",status="200"} 1`) {
		t.Errorf("the metrics are:\n%s", figures)
	}
}

func TestTheTeamsAnswersReachTheAgentAndLastWhereThePolicyLets(t *testing.T) {
	const free, held = "touch ../outside/free", "touch ../outside/held"
	s := newSite(t)
	s.setPolicy("[[rule]]\ncommand = '" + held + "'\naction = 'ask'")
	m, other := s.enrol("laptop", s.url), s.enrol("runner", s.url)
	page := openBrowser(t, s.url+"/#token="+s.approver)
	answer := func(m machine, command, scope, button, verdict, reason string) {
		t.Helper()
		wait := m.hook(command, "default", command)
		page.awaitCards(command)
		page.choose(".card:not(.settled) select", scope)
		page.typeIn(".card:not(.settled) [name=reason]", "Not there.")
		page.click(".card:not(.settled) button." + button)
		if got, why := wait(); got != verdict || !strings.Contains(why, reason) {
			t.Errorf("%s: got %s: %s; want %s with %q", command, got, why, verdict, reason)
		}
		page.awaitCards("")
	}
	answer(m, free, "global", "approve", "allow", `dana approved this, saying: "Not there."`)
	m.wantVerdict("default", free, "allow", "allowed this before")
	answer(other, free, "", "deny", "deny", `dana denied this, saying: "Not there."`)

	answer(m, held, "global", "approve", "allow", "dana approved this")
	s.await("/api/memories", "data.#", "1")
	answer(m, held, "global", "deny", "deny", "Not there.")
	m.wantVerdict("default", held, "deny", `for good, saying: "Not there."`)
}

func TestAPlanThatTheTeamApprovesLetsTheAgentGoAhead(t *testing.T) {
	s := newSite(t)
	m := s.enrol("laptop", s.url)
	m.stile("mode", "plan")
	wait := m.startClaude(skipPermissions, bash("stile plan submit <<'END'\nMake a file.\nEND"), bash("touch new.txt"))
	s.ask(0, http.MethodPost, "/api/approvals/"+s.await("/api/approvals", "data.#", "1").Get("data.0.id").Str+"/approve")
	wait().ran(0, "The user approved the plan")
	m.wantFiles(true, "project/new.txt")
}

func TestAReplicaDropsWhatIsPastItsRetention(t *testing.T) {
	s := newSite(t)
	m := s.enrol("laptop", s.url)
	old := time.Now().UTC().AddDate(0, 0, -3)
	fixture.At(t, m.home).Put(fmt.Sprintf(`{"v":1,"time":%q,"subject":"old","action":"allow"}`+"\n", old.Format(time.RFC3339)),
		".local/state/stile/journal/"+old.Format(time.DateOnly)+".jsonl")
	m.wantVerdict("default", "ls", "allow", "")
	s.await("/api/audit?agent=laptop", "entries.#.metadata.subject", `["ls","old"]`)

	s.launch("--retention", "1d")()
	s.await("/api/audit?agent=laptop", "entries.#.metadata.subject", `["ls"]`)
	m.stile("sync") // which must not bring it back
	s.await("/api/audit?agent=laptop", "entries.#.metadata.subject", `["ls"]`)
}

func TestARevokedMachineKeepsItsFloorAndCatchesUpWithANewToken(t *testing.T) {
	s := newSite(t)
	s.setPolicy("[[rule]]\ncommand = 'mkdir *'\naction = 'deny'")
	m := s.enrol("laptop", s.url)
	s.start(s.server("token", "revoke", "laptop"))()
	m.wantVerdict("default", "mkdir new", "deny", "The team's policy requires this.")
	m.wantVerdict("default", outside, "ask", "[path.outside.write]")

	m.start(m.command([]string{"STILE_TOKEN=" + s.token("laptop", "agent")}, "stile", "connect", s.url))()
	s.await("/api/audit?agent=laptop", "entries.#.permissionDecision", `["ask","deny"]`)
}

func TestWaitingRequestsOutliveAReplicaAndTheDatabase(t *testing.T) {
	s := newSite(t)
	m := s.enrol("runner", s.url)
	var waits []func() (string, string)
	for n := range crowd {
		waits = append(waits, m.hook(fmt.Sprint(n), "dontAsk", fmt.Sprint("touch ../outside/", n)))
	}
	waiting := s.await("/api/approvals", "data.#", fmt.Sprint(crowd)).Get("data.#.id").Array()

	// Each request is approved at both replicas at once, until one says that it is settled.
	var answered atomic.Int32
	approve := func(ids []gjson.Result) (wait func()) {
		var racing sync.WaitGroup
		for index := range s.replicas {
			racing.Go(func() {
				for _, id := range ids {
					for status := 0; status != http.StatusAccepted && status != http.StatusBadRequest && t.Context().Err() == nil; {
						status, _ = s.ask(index, http.MethodPost, "/api/approvals/"+id.Str+"/approve")
						if status == http.StatusAccepted {
							answered.Add(1)
						}
					}
				}
			})
		}
		return racing.Wait
	}
	done := approve(waiting[:crowd/3])
	s.replicas[0].kill()
	s.replace(0)
	done()
	done = approve(waiting[crowd/3 : 2*crowd/3])
	s.must(s.cluster.Crash())
	done()
	approve(waiting[2*crowd/3:])()

	for n, wait := range waits {
		if verdict, reason := wait(); verdict != "allow" {
			t.Errorf("call %d got %s: %s", n, verdict, reason)
		}
	}
	if answered.Load() > crowd {
		t.Errorf("%d approvals were taken for %d requests", answered.Load(), crowd)
	}
	m.stile("sync")
	for _, action := range []string{"approval.decision", "tool.execute"} {
		calls := map[string]bool{}
		for _, call := range s.await("/api/audit?limit=1000&action="+action, "total", fmt.Sprint(crowd)).Get("entries.#.metadata.call").Array() {
			calls[call.Str] = true
		}
		if len(calls) != crowd {
			t.Errorf("%s: the audit has %d different calls", action, len(calls))
		}
	}
}

func TestWithTheServerDownRulesHoldAndTheAuditCatchesUp(t *testing.T) {
	s := newSite(t)
	s.setPolicy("[[rule]]\ncommand = 'mkdir *'\naction = 'deny'")
	m := s.enrol("laptop", s.url)
	for _, r := range s.replicas {
		s.must(r.process.Process.Signal(syscall.SIGTERM))
		s.must(r.process.Wait())
	}
	m.wantVerdict("default", "git status", "allow", "")
	m.wantVerdict("default", "mkdir new", "deny", "The team's policy requires this.")
	m.wantVerdict("default", outside, "ask", "[path.outside.write]")
	m.wantVerdict("dontAsk", outside, "deny", "the team's server cannot be asked")

	s.setPolicy("[[rule]]\ncommand = 'ls *'\naction = 'deny'")
	s.replace(0)
	s.replace(1)
	s.await("/api/audit?agent=laptop", "entries.#.permissionDecision", `["deny","ask","deny","allow"]`)
	m.stile("sync")
	m.wantVerdict("default", "ls", "deny", "team policy:1")
	m.stile("disconnect")
	m.wantVerdict("default", "ls", "allow", "")
	s.await("/api/audit?agent=laptop", "total", "5")
}

func TestConnectWantsTLSAndAnAgentsToken(t *testing.T) {
	s := newSite(t)
	issuer := httptest.NewTLSServer(nil) // only for its certificate, which names loopback
	issuer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	s.must(err)
	files := fixture.At(t, s.project)
	files.Put(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})), "cert.pem")
	files.Put(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), "key.pem")
	secure, agent := "https://"+s.launch("--tls-cert", "cert.pem", "--tls-key", "key.pem")().address, s.token("laptop", "agent")

	for _, c := range []struct{ token, args, said string }{
		{agent, "http://stile.invalid", "--allow-http"},
		{agent, secure, "--ca"},
		{s.approver, secure + " --ca cert.pem", "not an agent's token"},
		{"stile_wrong", s.url, "the token is wrong"},
		{"\ufeff" + agent + "\r\n", secure + "/ --ca cert.pem", "Connected to " + secure + " as laptop"},
	} {
		cmd := s.command(nil, "stile", append([]string{"connect"}, strings.Fields(c.args)...)...)
		cmd.Stdin = strings.NewReader(c.token)
		if said, err := cmd.CombinedOutput(); !strings.Contains(string(said), c.said) || (err == nil) != strings.HasPrefix(c.said, "Connected") {
			t.Errorf("connect %s: %v: %s", c.args, err, said)
		}
	}
	s.stile("disconnect")
}

func TestEachRoleReadsThePageOnAPhone(t *testing.T) {
	s := newSite(t)
	s.setPolicy("# <b>No</b> folders.")
	m := s.enrol("laptop", s.url)
	m.configure("ask.expire = '1s'")
	m.wantVerdict("dontAsk", outside, "deny", "expired")
	s.await("/api/audit?result=cancelled", "total", "1")
	for _, role := range []string{"approver", "auditor", "admin"} {
		page := openBrowser(t, s.url+"/#token="+s.token("somebody.with.a.long.name@"+role+".example.com", role))
		page.sees("#me", role)
		page.click("[href='#audit']")
		page.lists(".entry .tag.unanswered", "unanswered")
		page.until(".entry:has(.unanswered) summary code", `([code]) => code.scrollWidth <= code.clientWidth`, "")
		page.do("become a phone", chromedp.EmulateViewport(320, 640))
		page.click("[href='#policy']")
		page.sees("#policy-view pre", "# <b>No</b> folders.")
		page.until("#top :is(h1, a, small, button)", `(all) => all.map((e) => e.getBoundingClientRect()).every((a, i, boxes) => a.right <= innerWidth &&
			boxes.slice(0, i).every((b) => a.left >= b.right - 1 || b.left >= a.right - 1 || a.top >= b.bottom - 1 || b.top >= a.bottom - 1))`, "")
	}
}

func TestThePageSaysThatARevokedMachineCannotUseAnApproval(t *testing.T) {
	s := newSite(t)
	wait := s.enrol("laptop", s.url).hook("1", "dontAsk", outside)
	page := openBrowser(t, s.url+"/#token="+s.approver)
	page.awaitCards(outside)
	s.start(s.server("token", "revoke", "laptop"))()
	page.click(".card .approve")
	page.sees(".outcome, #recent", "The approval had no effect: the machine's token is revoked.")
	if verdict, reason := wait(); verdict != "deny" {
		t.Errorf("the call got %s: %s", verdict, reason)
	}
}

func TestAReplicaWorksThroughPgBouncer(t *testing.T) {
	s := newSite(t)
	s.database = s.pool()
	for index := range s.replicas {
		s.replicas[index].kill()
		s.replace(index)
	}
	wait := s.enrol("laptop", s.url).hook("1", "dontAsk", outside)
	s.ask(0, http.MethodPost, "/api/approvals/"+s.await("/api/approvals", "data.#", "1").Get("data.0.id").Str+"/approve")
	if verdict, reason := wait(); verdict != "allow" {
		t.Errorf("the call got %s: %s", verdict, reason)
	}
}

func TestStileLinksNoServerLibrary(t *testing.T) {
	linked, err := exec.Command("go", "version", "-m", programs+"/stile").Output()
	if err != nil || !strings.Contains(string(linked), "mvdan.cc/sh") {
		t.Fatalf("%v: %s", err, linked)
	}
	for _, library := range []string{"jackc/pgx", "prometheus"} {
		if strings.Contains(string(linked), library) {
			t.Errorf("stile links %s", library)
		}
	}
}
