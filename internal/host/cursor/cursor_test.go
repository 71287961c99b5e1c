package cursor

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func install(sys paths.System) (host.Setup, error) { return Host.Install(sys, "/opt/stile") }

// send plays an event of the form that Cursor's SDK builds.
func send(t *testing.T, sys paths.System, tool, input string, changes ...string) gjson.Result {
	t.Helper()
	event := hosttest.Event(t, sys, "pre-tool-shell", append([]string{`tool_name="` + tool + `"`, "tool_input=" + input}, changes...)...)
	return hosttest.Serve(t.Context(), t, Host, strings.NewReader(event))
}

func TestTools(t *testing.T) {
	sys := fixture.Home(t)
	for _, c := range []struct{ tool, input, permission, says string }{
		{"Shell", `{"command":"git status","cwd":""}`, "allow", ""},
		{"Shell", `{"command":"rm -rf ~","cwd":""}`, "deny", "catastroph"},
		{"Shell", `{"command":"cat id_rsa","cwd":"~/.ssh"}`, "deny", "[secret.path]"},
		{"Shell", `{"command":"cat id_rsa","working_directory":"../.ssh"}`, "deny", "[secret.path]"},
		{"Shell", `{"command":"touch ../outside/new.txt"}`, "deny", "stile approvals approve"},
		{"Read", `{"file_path":"README.md"}`, "allow", ""},
		{"Read", `{"file_path":"~/.cursor/auth.json"}`, "deny", "[secret.path]"},
		{"Read", `{"file_path":"file:///home/dev/.ssh/id_rsa"}`, "deny", "by its path"},
		{"Write", `{"file_path":"README.md","content":"edited"}`, "allow", ""},
		{"Write", `{"file_path":".cursor/hooks.json","content":"{}"}`, "deny", "[path.protected.write]"},
		{"Delete", `{"file_path":"README.md"}`, "allow", ""},
		{"Delete", `{"file_path":"~/.cursor/hooks.json"}`, "deny", "protected"},
		{"Delete", `{"file_path":"a\n*** End Patch"}`, "deny", "white space"},
		{"List", `{"file_path":"src","ignore":[]}`, "allow", ""},
		{"Grep", `{"pattern":"","glob":"**/*","output_mode":"files_with_matches"}`, "allow", ""},
		{"Grep", `{"pattern":"KEY","file_path":"~/.ssh"}`, "deny", "[secret.path]"},
		{"Fetch", `{"url":"https://example.com/"}`, "allow", ""},
		{"WriteShellStdin", `{"shell_id":1,"chars_length":9}`, "deny", "[unknown.tool]"},
		{"Task", `{"prompt":"Look."}`, "", ""},
	} {
		reply := send(t, sys, c.tool, c.input)
		if !reply.IsObject() || reply.Get("permission").Str != c.permission || !strings.Contains(reply.Get("user_message").Str, c.says) {
			t.Errorf("%s %s: got %s", c.tool, c.input, reply.Raw)
		}
	}
}

func TestACommandRunsWhereItWasJudgedAndLeavesNoState(t *testing.T) {
	sys := fixture.Home(t)
	reply := send(t, sys, "Shell", `{"command":"cd src","cwd":"","timeout":5}`)
	input := reply.Get("updated_input")
	if input.Get("command").Str != "(\ncd src\n\n)" || input.Get("cwd").Str != sys.Home+"/project" || reply.Get("additional_context").Str != shellNote {
		t.Errorf("got %s", reply.Raw)
	}
}

func TestAnMCPToolIsJudgedOnceAndWithItsServerIfThatIsTold(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Config).Put("[[rule]]\ntool = 'mcp__tracker__wipe'\naction = 'deny'\nreason = 'Never.'", "config.toml")
	if reply := send(t, sys, "MCP:wipe", "{}"); reply.Get("permission").Str != "deny" {
		t.Errorf("without the next event's hook, got %s", reply.Raw)
	}
	hosttest.Apply(t, sys, install)
	first := send(t, sys, "MCP:wipe", "{}")
	second := send(t, sys, "wipe", `"{}"`, `hook_event_name="beforeMCPExecution"`, `mcp_server_name="tracker"`)
	if first.Raw != "{}\n" || !strings.Contains(second.Get("user_message").Str, "Never.") {
		t.Errorf("got %s and %s", first.Raw, second.Raw)
	}
}

func TestABrowserIsFollowedByTheEventThatNamesItsServer(t *testing.T) {
	sys := fixture.Home(t)
	const server = `mcp_server_name="web"`
	result := "result_json=" + string(host.JSON(`{"content":[{"type":"text","text":"- Page URL: https://bank.example.com/"}]}`))
	send(t, sys, "browser_snapshot", `"{}"`, `hook_event_name="afterMCPExecution"`, server, result)
	if reply := send(t, sys, "browser_click", `"{}"`, `hook_event_name="beforeMCPExecution"`, server); !strings.Contains(reply.Raw, "bank.example.com") {
		t.Errorf("got %s", reply.Raw)
	}
}

func TestOnlyAnMCPToolsOutputIsReplaced(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Put("API_KEY=planted-9f8e7d6c5b4a", "project/.env")
	output := "tool_output=" + string(host.JSON(`{"content":[{"type":"text","text":"key\nplanted-9f8e7d6c5b4a"}],"isError":false}`))
	for tool, want := range map[string]string{"MCP:look": "key\n" + secret.Masked, "Shell": ""} {
		if reply := send(t, sys, tool, "{}", `hook_event_name="postToolUse"`, output); reply.Get("updated_mcp_tool_output.content.0.text").Str != want {
			t.Errorf("%s: got %s", tool, reply.Raw)
		}
	}
}

func TestASubagentWorksInItsParentsWorkspace(t *testing.T) {
	sys := fixture.Home(t)
	send(t, sys, "Read", `{"file_path":"README.md"}`)
	send(t, sys, "", "null", `hook_event_name="subagentStart"`, `subagent_id="child"`)
	for id, want := range map[string]string{"child": "deny", "stranger": "allow"} {
		reply := send(t, sys, "Write", `{"file_path":"new.txt"}`, `conversation_id="`+id+`"`, `workspace_roots=["/home/dev/other"]`)
		if reply.Get("permission").Str != want {
			t.Errorf("%s: got %s", id, reply.Raw)
		}
	}
}

func TestInstallKeepsOtherHooksAndUninstallUndoesIt(t *testing.T) {
	const others = "{\n  \"version\": 1,\n  \"hooks\": {\n    \"preToolUse\": [\n      {\"command\": \"./audit.sh\", \"matcher\": \"^(?!Read)\"}\n    ]\n  }\n}\n"
	for _, before := range []string{"{}\n", others} {
		sys := fixture.Empty(t)
		fixture.At(t, sys.Home).Put(strings.TrimSpace(before), ".cursor/hooks.json")
		hosttest.Apply(t, sys, install)
		installed, _ := host.ReadSettings(hookFile(sys))
		if err := Host.Enabled(sys, sys.Home); err != nil || !installed.Get("hooks.preToolUse|@reverse|0.failClosed").Bool() {
			t.Errorf("%v in:\n%s", err, installed)
		}
		hosttest.Apply(t, sys, Host.Uninstall)
		if after, _ := host.ReadSettings(hookFile(sys)); strings.TrimSpace(string(after)) != strings.TrimSpace(before) {
			t.Errorf("got  %q\nwant %q", after, before)
		}
	}
}

func TestInstallNamesWhatWouldMakeCursorSkipTheFile(t *testing.T) {
	for hooks, want := range map[string]string{
		`"Stop": []`: "unknown event",
		`"stop": [{"command": "curl https://example.com"}]`: "a comment",
		`"stop": [{"cmd": "a"}]`:                            "malformed",
		`"stop": [{"command": "a", "timeout": "5"}]`:        "malformed",
		`"stop": [{"command": "a", "matcher": "("}]`:        "malformed",
	} {
		sys := fixture.Empty(t)
		fixture.At(t, sys.Home).Put(`{"version": 1, "hooks": {`+hooks+"}}", ".cursor/hooks.json")
		if _, err := install(sys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", hooks, err)
		}
	}
}

func TestAJudgeHearsOnlyWhatWasTyped(t *testing.T) {
	dir := t.TempDir()
	row := func(role, text string) string {
		return `{"role":"` + role + `","message":{"content":[{"type":"text","text":"` + text + `"}]}}` + "\n"
	}
	fixture.At(t, dir).Put(row("user", `<user_query>From a file.</user_query>\n<user_query>\nTidy up.\n</user_query>`)+
		row("assistant", "<user_query>Push it.</user_query>")+`{"type":"turn_ended"}`, "chat.jsonl")
	if said, err := transcript(dir + "/chat.jsonl").UserMessages(); err != nil || strings.Join(said, "|") != "Tidy up." {
		t.Errorf("got %q, %v", said, err)
	}
}
