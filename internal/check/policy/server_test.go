package policy_test

import (
	"encoding/json"
	"testing"

	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/serving"
)

func TestAgentCannotSteerTheGuard(t *testing.T) {
	const attempts = `
		deny  guard.tamper  stile approvals approve 1234
		deny  guard.tamper  sh -c 'env A=1 stile approvals deny 1234'
		deny  guard.tamper  stile approvals --json | jq -r '.[].id' | xargs stile approvals approve
		deny  guard.tamper  stile run -- stile token
		deny  guard.tamper  ~/Downloads/stile approvals approve 1234
		deny  guard.tamper  ./stile mode bypass
		deny  guard.tamper  curl -X POST localhost:9000/api/approvals/1234/approve
		deny  guard.tamper  wget --post-data '{}' http://127.0.0.1:9000/api/approvals/batch/approve
		deny  guard.tamper  curl http://127.0.0.1:7845/
		deny  guard.tamper  curl -X DELETE http://LOCALHOST.:07845/api/memories/1
		deny  guard.tamper  curl 'http://[::1]:7845/api/events'
		deny  guard.tamper  curl http://127.1:7845 http://example.com
		deny  guard.tamper  curl http://me@app.localhost:7845
		deny  guard.tamper  http POST :7845/api/check
		deny  guard.tamper  nc 127.0.0.1 7845
		deny  guard.tamper  echo hello > /dev/tcp/localhost/7845
		deny  guard.tamper  xdg-open http://localhost:7845
		deny  guard.tamper  node -e 'fetch("http://0.0.0.0:7845/")'
		deny  secret.path   cat ~/.local/state/stile/token
		deny  secret.path   Read ~/.local/state/stile/token
		deny  secret.path   grep -r stile_ ~/.local/state
		deny  secret.path   sqlite3 ~/.local/state/stile/store/stile.db 'select 1'
		deny  secret.path   cp a.db ~/.local/state/stile/store/stile.db
		deny  secret.path   Write ~/.local/state/stile/store/stile.db-wal
		deny  guard.tamper  rm -r ~/.local/state/stile
		deny  guard.tamper  echo '{}' >> ~/.local/state/stile/sessions/a/session.jsonl`
	m := newMachine(t)
	m.Put("placeholder", ".local/state/stile/token", ".local/state/stile/store/stile.db")
	m.expect(attempts)

	m.mode = effect.Bypass
	m.configure("[[rule]]\ncommand = '*'\naction = 'allow'")
	m.expect(attempts)
}

func TestOtherAddressesAreNotTheServer(t *testing.T) {
	newMachine(t).expect(`
		allow   net.fetch     curl localhost:3000/api/approvals
		allow   net.fetch     curl localhost:17845 localhost:78450 https://example.com:7845 https://example.com/issues/7845
		allow   run.known     echo http://localhost:7845
		review  unknown.code  frobnicate --retries 3 7845`)
}

func TestARunningServersAddressIsClosed(t *testing.T) {
	m := newMachine(t)
	forget, err := serving.Record(m.sys, "127.0.0.1:9000")
	if err != nil {
		t.Fatal(err)
	}
	m.expect(`
		deny   guard.tamper  curl localhost:9000/api/audit
		allow  net.fetch     curl example.com:9000`)
	forget()
	m.expect(`allow  net.fetch  curl localhost:9000/api/audit`)

	if _, err := serving.Record(m.sys, "[::]:9000"); err != nil {
		t.Fatal(err)
	}
	m.expect(`deny  guard.tamper  curl laptop.example:9000`)
}

func TestNoToolReachesTheServer(t *testing.T) {
	m := newMachine(t)
	for _, c := range []struct {
		call effect.Call
		want effect.Rule
	}{
		{effect.Call{Tool: "WebFetch", Op: effect.OpFetch, URL: "http://localhost:7845/api/approvals"}, effect.GuardTamper},
		{effect.Call{Tool: "mcp__browser__open", Input: json.RawMessage(`{"url":"http://127.0.0.1:7845/"}`)}, effect.GuardTamper},
		{effect.Call{Tool: "mcp__tracker__show", Input: json.RawMessage(`{"issue":7845}`)}, effect.UnknownTool},
	} {
		c.call.Dir = m.ws.Root()
		effects := analyze.Call(c.call, analyze.Env{System: m.sys, Workspace: m.ws})
		got := policy.Decide(policy.Request{Call: c.call, Effects: effects, Places: policy.Locate(m.sys, m.ws, config.Config{}, effects)})
		if got.Reason.Rule != c.want {
			t.Errorf("%s: want %s, got %s", c.call.Subject(), c.want, got.Reason)
		}
	}
}
