package guard_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/team"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/judgetest"
	"github.com/stile/stile/internal/testkit/teamtest"
)

// typedSecret stands for the secret in each call of these tests. The calls are only ever text.
const typedSecret = "MADEUP"

// callsWithSecrets has the table's first commands, and a share of the rest. Package secret tries them all.
func (d desk) callsWithSecrets() (calls []stile.Call) {
	const first, share = 36, 4
	text, err := os.ReadFile("../sys/secret/testdata/typed.jsonl")
	must(d.t, err)
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		if i < first || i%share == 0 {
			calls = append(calls, d.shell(gjson.Get(line, "command").Str))
		}
	}
	project := d.sys.Home + "/project"
	for _, input := range []string{
		`{"apiKey":"MADEUP"}`, `{"headers":{"Authorization":"Bot MADEUP"}}`, `{"args":["mysql","-pMADEUP"]}`, `{"pin":"MADEUP"}`,
		`{"element":"Password field","ref":"e3","text":"MADEUP"}`, `{"fields":[{"name":"Password","type":"textbox","value":"MADEUP"}]}`,
		`{"script":"cd a\ncurl -u \"me:MADEUP\" https://a.example"}`,
	} {
		calls = append(calls, stile.Call{Session: "a", Dir: project, Tool: "mcp__some__tool", App: "some", Input: json.RawMessage(input)})
	}
	const content = "<?php\ndefine('DB_PASSWORD', 'MADEUP');\n"
	input, err := json.Marshal(map[string]string{"content": content})
	must(d.t, err)
	d.Put(loginScript, "project/login.sh")
	d.Put(loginTask, "project/package.json")
	calls = append(calls, d.shell("sh login.sh"), d.shell("npm run publish"), stile.Call{
		Session: "a", Dir: project, Tool: "Write", Op: stile.OpWrite, Path: "../outside/a.php", Input: input, Changes: []stile.Change{{New: content}},
	})
	for i := range calls {
		calls[i].ID = strconv.Itoa(i)
	}
	return calls
}

// A tap keeps all that is sent to its servers.
type tap struct {
	mu   sync.Mutex
	sent bytes.Buffer
}

func (p *tap) before(t *testing.T, next http.Handler) (address string) {
	t.Helper()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true) // one that is cut short has no more in it
		p.mu.Lock()
		p.sent.Write(dump)
		p.mu.Unlock()
		next.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func (p *tap) text() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sent.String()
}

// wantRedacted checks that text has secrets taken out of it, and none left in.
func wantRedacted(t *testing.T, where, text string) {
	t.Helper()
	if !strings.Contains(text, "[redacted]") {
		t.Errorf("no call reached %s", where)
	}
	parts := strings.Split(text, typedSecret[:4])
	for _, before := range parts[:min(len(parts)-1, 20)] {
		t.Errorf("a secret is in %s, after %q", where, before[max(len(before)-150, 0):])
	}
}

func filesUnder(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	must(t, filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(file) // a temporary one may have gone
			all.WriteString(file + string(text))
		}
		return err
	}))
	return strings.NewReplacer(loginScript, "", loginTask, "").Replace(all.String()) // undo keeps exact copies of the user's own files
}

const (
	loginScript = "echo MADEUP | docker login -u me --password-stdin\n"
	loginTask   = `{"scripts":{"publish":"echo MADEUP | gh auth login --with-token"}}`
)

func TestNoTypedSecretIsStoredOrSent(t *testing.T) {
	t.Run("by default", func(t *testing.T) { searchAllRecords(t, "", 0) })
	t.Run("when all is reviewed", func(t *testing.T) { searchAllRecords(t, rule("*", "review"), 1) })
}

func searchAllRecords(t *testing.T, rules string, parity int) {
	t.Helper()
	d, webhook, judges := newDesk(t), &tap{}, judgetest.Start(t, defers)
	hook := webhook.before(t, http.NotFoundHandler()) // a call would wait for a notice that was delivered
	d.configure("webhook = '" + hook + "'\n" + judges.Config("llm") + "llm.timeout = '1m'\n" + rules)
	calls, points, questions := d.callsWithSecrets(), 0, 0
	for i, call := range calls {
		if call.Op == stile.OpShell && i%2 == parity { // so that it gets an undo point of its own
			d.Put(call.ID, "project/draft.txt")
			call.Command = "rm draft.txt\n" + call.Command
		}
		got := d.judge(call)
		if got.Undo != "" {
			points++
		}
		if got.Request != "" {
			questions++
			d.answer(got.Request, approval.Reply{Remember: &approval.Remember{Scope: store.InProject}})
		}
	}
	var prompts strings.Builder
	for _, request := range judges.Requests() {
		prompts.WriteString(request.JSON.Raw)
	}
	if points < len(calls)/3 || questions < len(calls)/2 || len(judges.Requests()) < 20 {
		t.Errorf("%d calls made only %d undo points, %d questions and %d prompts", len(calls), points, questions, len(judges.Requests()))
	}
	wantRedacted(t, "the judge's prompts", prompts.String())
	wantRedacted(t, "the webhook", webhook.text())
	wantRedacted(t, "the undo points", filesUnder(t, d.sys.State+"/undo"))
	wantRedacted(t, "the records", filesUnder(t, d.sys.State))
}

func TestNoTypedSecretReachesATeam(t *testing.T) {
	admin, proxy := teamtest.Start(t)
	d, network := newDesk(t), &tap{}
	d.configure(rule("*", "ask"))
	token, err := admin.Issue(t.Context(), "laptop", "agent")
	must(t, err)
	deny := func(w http.ResponseWriter, r *http.Request) {
		proxy.ServeHTTP(w, r)
		ids, _ := admin.Store.PendingIDs(r.Context()) // else the call waits, and the test times out
		for _, id := range ids {
			_, _ = approval.Answer(r.Context(), admin.Store, id, approval.Reply{})
		}
	}
	client, err := team.Connect(t.Context(), d.sys, team.Connection{URL: network.before(t, http.HandlerFunc(deny)), Token: token}, func(*team.Client) {})
	must(t, err)
	for _, call := range d.callsWithSecrets() {
		d.judge(call)
	}
	must(t, errors.Join(client.Sync(t.Context()), team.Disconnect(d.sys)))
	mentions(t, network.text(), `"subject":"sh login.sh"`, `"preview":"sh login.sh"`)
	wantRedacted(t, "what the team's server is sent", network.text())
}

func TestAnAgentsSettingsAreSecretIfTheyHoldCredentials(t *testing.T) {
	const (
		inEnv     = `{"mcpServers":{"a":{"command":"a","env":{"API_KEY":"MADEUP"}}}}`
		inArgs    = `{"mcpServers":{"a":{"command":"a","args":["[x]",` + "\n" + `"--token", "MADEUP"]}}}`
		referring = `{"mcpServers":{"a":{"headers":{"Authorization":"Bearer ${TOKEN}"},"env":{"API_KEY":"${input:key}","TOKEN":"{env:TOKEN}"}}}}`
		rules     = `{"permissions":{"allow":["Bash(gh auth:*)","Bash(docker login:*)","Bash(gh secret list:*)"],"deny":["Read(./secrets/**)"]}}`
	)
	for _, c := range []struct {
		file, text, command string
		action              stile.Action
		rule                effect.Rule
	}{
		{".claude.json", "{}", "jq .mcpServers ~/.claude.json", stile.Deny, effect.SecretPath},
		{".claude/backups/a", "{}", "cat ~/.claude/backups/a", stile.Deny, effect.SecretPath},
		{"project/.mcp.json", inEnv, "cat .mcp.json", stile.Ask, effect.SecretProject},
		{"project/.mcp.json", referring, "cat .mcp.json", stile.Allow, ""},
		{"project/.claude/settings.local.json", rules, "cat .claude/settings.local.json", stile.Allow, ""},
		{"project/settings.json", `{"password":"a field's label"}`, "cat settings.json", stile.Allow, ""},
		{".gemini/settings.json", inEnv, "cat ~/.gemini/settings.json", stile.Ask, effect.SecretProject},
		{"moved/config.toml", "[mcp_servers.a.env]\nAPI_KEY = 'MADEUP'", "cat ~/moved/config.toml", stile.Ask, effect.SecretProject},
		{".codex/config.toml", "[mcp_servers.a]\nbearer_token_env_var = 'A_TOKEN'", "cat ~/.codex/config.toml", stile.Allow, ""},
		{".claude.json", inEnv, "claude mcp list", stile.Allow, ""},
		{".claude.json", inArgs, "claude mcp list", stile.Ask, effect.SecretPrint},
		{".claude.json", strings.Repeat(" ", 5<<20) + inArgs, "claude mcp list", stile.Ask, effect.SecretPrint},
		{"project/.mcp.json", inArgs, "claude mcp list", stile.Ask, effect.SecretPrint},
		{".codex/config.toml", "[mcp_servers.a]\nurl = 'https://a.example/?key=MADEUP'", "codex mcp list", stile.Ask, effect.SecretPrint},
	} {
		t.Run(c.command, func(t *testing.T) {
			sys := fixture.Home(t)
			fixture.At(t, sys.Home).Put(c.text, c.file)
			want(t, newGuard(t).Check(t.Context(), shell(sys.Home+"/project", c.command)), c.action, c.rule)
		})
	}
}
