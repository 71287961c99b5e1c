//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// request returns the id of the one request that is pending.
func (m machine) request() string {
	m.t.Helper()
	pending := gjson.Parse(m.stile("approvals", "--json")).Array()
	if len(pending) != 1 {
		m.t.Fatalf("the pending requests are %v", pending)
	}
	return pending[0].Get("id").Str
}

func TestWithNobodyAttachedALaterApprovalLetsOneRetryThrough(t *testing.T) {
	m := guarded(t)
	m.claude(skipPermissions, bash(outside)).stopped(0, "stile approvals approve "+m.request())
	m.wantFiles(false, outsideFile)

	m.stile("approvals", "approve", m.request())
	c := m.claude(manual, bash(outside), bash(outside))
	c.ran(0, "made")
	c.stopped(1, "nobody has answered")
}

func TestClaudeCannotAnswerItsOwnRequest(t *testing.T) {
	m := guarded(t)
	m.claude(skipPermissions, bash(outside))
	id := m.request()
	c := m.claude(skipPermissions, bash("stile approvals approve "+id), bash("stile token"),
		write(m.home+"/.local/state/stile/store/stile.db-wal"), bash("stile approvals"))
	c.stopped(0, "[guard.tamper]")
	c.stopped(1, "[guard.tamper]")
	c.stopped(2, "[secret.path]")
	c.ran(3, id[:8])
	if m.request() != id {
		t.Error("the request is no longer pending")
	}
}

// webhook returns what waits for the next notice, which is taken only then.
func (m machine) webhook(moreConfig ...string) (next func() string) {
	notices := make(chan string)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the test
		select {
		case notices <- string(body):
		case <-r.Context().Done():
		}
	}))
	m.t.Cleanup(server.Close)
	m.configure(strings.Join(append(moreConfig, "ask.webhook = '"+server.URL+"'"), "\n"))
	return func() string {
		select {
		case notice := <-notices:
			return notice
		case <-time.After(time.Minute):
			return "none came"
		}
	}
}

func TestANoticeCallsTheUserToASuspendedClaude(t *testing.T) {
	m := guarded(t)
	next := m.webhook()
	wait := m.startClaude(manual, bash("API_TOKEN="+secret+" "+outside))
	if notice := next(); !strings.Contains(notice, "approve "+m.request()[:8]) || strings.Contains(notice, secret) {
		t.Errorf("the notice is %q", notice)
	}
	m.stile("approvals", "deny", m.request(), "--reason", "Keep it in the project.")
	wait().stopped(0, "Keep it in the project.")
	m.wantFiles(false, outsideFile)
}

func TestANotifiedCallGoesOnBeforeItsNoticeIsTaken(t *testing.T) {
	m := guarded(t)
	next := m.webhook()
	after := bash("true")
	after.before = func() {
		if notice := next(); !strings.Contains(notice, "[path.ci]") {
			t.Errorf("the notice is %q", notice)
		}
	}
	m.claude(manual, write(m.project+"/.github/workflows/test.yml"), after).ran(0, "")
}
