package copilot

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func install(sys paths.System) (host.Setup, error) { return Host.Install(sys, "/opt/my tools/stile") }

func send(t *testing.T, sys paths.System, name string, changes ...string) gjson.Result {
	t.Helper()
	return hosttest.Serve(t.Context(), t, Host, strings.NewReader(hosttest.Event(t, sys, name, changes...)))
}

func TestEvents(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Config).Put("[[rule]]\ntool = 'mcp__my-srv__wipe-all'\naction = 'deny'\nreason = 'Never.'", "config.toml")
	fixture.At(t, sys.Home).Put(`{"mcpServers":{"my":{},"my.srv":{}}}`, ".copilot/mcp-config.json")
	for _, c := range []struct {
		name           string
		changes        []string
		decision, says string
	}{
		{"session-start", nil, "", "You may write in"},
		{"pre-tool-shell", nil, "allow", ""},
		{"pre-tool-shell", []string{`toolArgs="{\"command\":\"cat ~/.copilot/config.json\"}"`}, "deny", "[secret.path]"},
		{"pre-tool-shell", []string{"toolArgs.more=" + strings.Repeat("[", 126) + strings.Repeat("]", 126)}, "deny", "nested too deeply"},
		{"pre-tool-read", nil, "allow", ""},
		{"pre-tool-edit", []string{`toolArgs.path=".github/copilot/settings.json"`}, "deny", "[path.protected.write]"},
		{"pre-tool-write", []string{`toolArgs.path="/home/dev/.copilot/session-state/1/plan.md"`}, "allow", ""},
		{"pre-tool-patch", nil, "allow", ""},
		{"pre-tool-patch", []string{`toolArgs="*** Begin Patch\n*** Add File: .github/hooks/a.json\n+x\n*** End Patch\n"`}, "deny", "protected"},
		{"pre-tool-mcp", []string{`toolName="my-srv-wipe-all"`}, "deny", "Never."},
		{"pre-tool-mcp", []string{`toolName="sql"`, `toolArgs={"query":"SELECT * FROM attachments"}`}, "", ""},
		{"pre-tool-claude-style-read", []string{`tool_input.path="/home/dev/.ssh/id_rsa"`}, "deny", "[secret.path]"},
		{"permission-request-shell", nil, "deny", "may be a tool call"},
		{"post-tool-shell", nil, "", ""},
	} {
		if reply := send(t, sys, c.name, c.changes...); reply.Get("permissionDecision").Str != c.decision || !strings.Contains(reply.Raw, c.says) {
			t.Errorf("%s %q: got %s", c.name, c.changes, reply.Raw)
		}
	}
	attach := send(t, sys, "pre-tool-mcp", `toolName="sql"`, `toolArgs={"query":"ATTACH'a.db'AS a"}`)
	if !strings.Contains(attach.Raw, "[unknown.tool]") {
		t.Errorf("a query that opens a file got %s", attach.Raw)
	}
}

func TestASubagentsSubagentWorksInTheUsersWorkspace(t *testing.T) {
	sys := fixture.Home(t)
	send(t, sys, "session-start", `sessionId="root"`)
	send(t, sys, "pre-tool-mcp", `toolName="task"`, `sessionId="child"`, `agentId="child"`, `parentAgentId="root"`)
	for parent, outside := range map[string]bool{"root": true, "child": true, "stranger": false} {
		reply := send(t, sys, "pre-tool-write", `parentAgentId="`+parent+`"`, `cwd="/home/dev/other"`, `toolArgs.path="new.txt"`)
		if strings.Contains(reply.Raw, "[path.outside.write]") != outside {
			t.Errorf("under %s: got %s", parent, reply.Raw)
		}
	}
}

func TestTheHookNeedsNoShellAndNeverTimesOut(t *testing.T) {
	sys := fixture.Empty(t)
	hosttest.Apply(t, sys, install)
	s, command, err := Host.Installed(sys, func(host.Hook) bool { return true })
	hook := s.Get("hooks.preToolUse.0")
	if err != nil || !strings.HasPrefix(command, "'"+hook.Get("exec").Str+"' ") || hook.Get("timeoutSec").Num < (7*24*time.Hour).Seconds() {
		t.Errorf("got %q and %v for:\n%s", command, err, s)
	}
	if again, _ := install(sys); again.Edits[0].Changes() {
		t.Errorf("a second install gave:\n%s", again.Edits[0].After)
	}
	if hosttest.Apply(t, sys, Host.Uninstall); host.Exists(hookFile(sys)) {
		t.Error("uninstalling left the file")
	}
}

func TestSettingsThatSwitchTheHookOffAreReported(t *testing.T) {
	for file, text := range map[string]string{
		".copilot/settings.json":                      `{"disabledHooks": ["1f"]} // by its hash`,
		"project/.github/copilot/settings.local.json": `{"disableAllHooks": true}`,
		"project/.claude/settings.json":               `{"disableAllHooks": true}`,
	} {
		sys := fixture.Home(t)
		hosttest.Apply(t, sys, install)
		fixture.At(t, sys.Home).Put(text, file)
		if err := Host.Enabled(sys, sys.Home+"/project/src"); err == nil || !strings.Contains(err.Error(), file+" sets") {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestAJudgeHearsOnlyTheUser(t *testing.T) {
	dir := t.TempDir()
	fixture.At(t, dir).Put(`{"type":"user.message","data":{"content":"Tidy up."}}
{"type":"user.message","data":{"content":"From a skill.","source":"skill-pdf"}}
{"type":"user.message","data":{"content":"To a subagent."},"agentId":"1"}
{"type":"user.message","data":{"content":"Go on.","isAutopilotContinuation":true}}
{"type":"assistant.message","data":{"content":"user.message"}}`, "events.jsonl")
	if said, err := transcript(dir + "/events.jsonl").UserMessages(); err != nil || strings.Join(said, "|") != "Tidy up." {
		t.Errorf("got %q, %v", said, err)
	}
}
