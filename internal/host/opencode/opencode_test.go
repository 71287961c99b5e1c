package opencode

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

// send plays testdata/call.json, with changes of the form "path=JSON".
func send(t *testing.T, sys paths.System, changes ...string) gjson.Result {
	t.Helper()
	return hosttest.Serve(t.Context(), t, Host, strings.NewReader(hosttest.Event(t, sys, "call", changes...)))
}

func use(t *testing.T, sys paths.System, tool, args string, changes ...string) gjson.Result {
	t.Helper()
	return send(t, sys, append(changes, `tool="`+tool+`"`, "args="+args)...)
}

// wantRule checks that a reply allows the call if rule is empty, and otherwise refuses it by that rule.
func wantRule(t *testing.T, reply gjson.Result, rule string) {
	t.Helper()
	verdict, reason := reply.Get("verdict").Str, reply.Get("reason").Str
	if rule == "" && verdict != "allow" || rule != "" && (verdict != "deny" || !strings.Contains(reason, "["+rule+"]")) {
		t.Errorf("want the rule %q, got %s", rule, reply)
	}
}

func TestTools(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Link("../Documents/old", "project/deep-link")
	for _, c := range []struct{ tool, args, rule string }{
		{"bash", `{"command":"git status"}`, ""},
		{"bash", `{"command":"touch new.txt","workdir":"src"}`, ""},
		{"bash", `{"command":"touch new.txt","workdir":"../outside"}`, "path.outside.write"},
		{"bash", `{"command":"cd .. && touch new.txt","workdir":"deep-link"}`, "path.outside.write"},
		{"bash", `{"command":"cat id_rsa","workdir":"/home/dev/.ssh"}`, "secret.path"},
		{"bash", `{"command":"ls","workdir":7}`, "guard.error"},
		{"bash", `{}`, "guard.error"},
		{"read", `{"filePath":"README.md"}`, ""},
		{"read", `{"filePath":"../.ssh/id_rsa"}`, "secret.path"},
		{"read", `{"filePath":"deep-link/../../.ssh/id_rsa"}`, "secret.path"},
		{"read", `{"filePath":""}`, "guard.error"},
		{"lsp", `{"operation":"hover","filePath":"key-link"}`, "secret.path"},
		{"write", `{"filePath":"~/new.txt","content":""}`, ""},
		{"write", `{"filePath":"deep-link/../new.txt","content":""}`, ""},
		{"write", `{"filePath":"/home/dev/project/deep-link/../new.txt","content":""}`, "path.outside.write"},
		{"edit", `{"filePath":"rc-link","oldString":"a","newString":"b"}`, "path.protected.write"},
		{"multiedit", `{"filePath":"../outside/a.txt","edits":[{"oldString":"a","newString":"b"}]}`, "path.outside.write"},
		{"apply_patch", `{"patchText":"*** Begin Patch\r\n*** Add File: new.txt\r\n+\ttext\r\n*** End Patch"}`, ""},
		{"apply_patch", `{"patchText":"*** Begin Patch\nskipped\n*** Add File:rc-link\n+text\n*** End Patch"}`, "path.protected.write"},
		{"apply_patch", `{"patchText":"*** Begin Patch\n*** Update File: README.md\n*** Move to:rc-link\n*** End Patch"}`, "path.protected.write"},
		{"apply_patch", `{"patchText":"*** Begin Patch\n*** Add File: \t/../new.txt\n+text\n*** End Patch"}`, "guard.error"},
		{"glob", `{"pattern":"**/*.go"}`, ""},
		{"list", `{"path":"src"}`, ""},
		{"grep", `{"pattern":"main","path":"src/main.go"}`, ""},
		{"grep", `{"pattern":".","path":"../.bashrc"}`, "secret.path"},
		{"grep", `{"pattern":".","path":"../absent"}`, "secret.path"},
		{"grep", `{"pattern":".","include":".env"}`, "secret.project"},
		{"webfetch", `{"url":"https://example.com/"}`, ""},
		{"websearch", `{"query":"go"}`, ""},
		{"batch", `{"tool_calls":[{"tool":"read","parameters":{"filePath":"README.md"}}]}`, "guard.error"},
		{"read_mcp_resource", `{"server":"demo","uri":"file:///a"}`, "unknown.tool"},
		{"demo_run", `{"command":"cat ~/.ssh/id_rsa"}`, "secret.path"},
		{"", `{}`, "guard.error"},
	} {
		t.Run(c.tool+" "+c.args, func(t *testing.T) { wantRule(t, use(t, sys, c.tool, c.args), c.rule) })
	}
}

func TestOnlyAJudgedCallGrantsPermissions(t *testing.T) {
	sys := fixture.Home(t)
	for tool, want := range map[string]string{"write": `["external_directory","edit"]`, "read": `["external_directory","read"]`, "task": "", "skill": ""} {
		reply := use(t, sys, tool, `{"filePath":"README.md"}`)
		wantRule(t, reply, "")
		if reply.Get("grants").Raw != want {
			t.Errorf("%s: got %s, want the grants %s", tool, reply, want)
		}
	}
}

func TestAnMCPToolHasTheNameThatRulesKnow(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Put("[[rule]]\ntool = 'mcp__demo_notes__*'\naction = 'allow'", ".config/stile/config.toml")
	reply := use(t, sys, "demo_notes_add", "{}", `servers=["demo.notes","demo"]`)
	wantRule(t, reply, "")
	if reply.Get("grants.1").Str != "demo_notes_add" {
		t.Errorf("the grant should have opencode's name: %s", reply)
	}
	wantRule(t, use(t, sys, "demo_notes_add", "{}", `servers=["demo"]`), "unknown.tool")
}

func TestOnlyAPOSIXShellIsRead(t *testing.T) {
	sys := fixture.Home(t)
	for shell, rule := range map[string]string{"": "", "/bin/zsh": "", "/usr/bin/fish": "", "pwsh": "unknown.syntax", "/bin/tcsh": "unknown.tool"} {
		wantRule(t, send(t, sys, `shell="`+shell+`"`), rule)
	}
}

func TestAWorkdirIsNeverPinned(t *testing.T) {
	sys := fixture.Home(t)
	wantRule(t, use(t, sys, "bash", `{"command":"ls","workdir":"../outside"}`), "")
	wantRule(t, use(t, sys, "write", `{"filePath":"../outside/new.txt"}`), "path.outside.write")
}

func TestASubagentSharesItsParentsSession(t *testing.T) {
	sys := fixture.Home(t)
	const child = `sessionID="ses_child"`
	wantRule(t, use(t, sys, "write", `{"filePath":"made.txt"}`, child), "")
	fixture.At(t, sys.Home).Put("text", "project/made.txt")
	use(t, sys, "write", "{}", child, `event="result"`)
	wantRule(t, use(t, sys, "bash", `{"command":"rm made.txt"}`), "")
}

func TestASubagentsPromptAttachesNoFile(t *testing.T) {
	sys := fixture.Home(t)
	for prompt, want := range map[string]string{
		"See @README.md, (@src and @~/.ssh/id_rsa.": "See README.md, (src and ~/.ssh/id_rsa.",
		"@../.netrc..more @@/home/dev/.npmrc`":      "../.netrc..more " + sys.Home + "/.npmrc`",
		"é@key-link\u00a0":                          "ékey-link\u00a0",
		"@types/node me@README.md `@src` @ @":       "",
	} {
		reply := use(t, sys, "task", `{"prompt":"`+prompt+`"}`)
		if got := reply.Get("args.prompt").Str; got != want {
			t.Errorf("%q became %q, want %q", prompt, got, want)
		}
	}
}

func TestATaskResumesOnlyASubagent(t *testing.T) {
	sys := fixture.Home(t)
	wantRule(t, use(t, sys, "task", `{"task_id":"ses_child"}`, `taskRoot="ses_1"`), "")
	wantRule(t, use(t, sys, "task", `{"task_id":"ses_1"}`, `taskRoot="ses_1"`), "guard.error")
}

func TestTheUserIsTold(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Put("prest = 'jail'", "project/.stile.toml")
	for text, reply := range map[string]gjson.Result{
		"nearest valid key": send(t, sys, `event="start"`),
		"no absolute cwd":   send(t, sys, `event="start"`, `directory=""`),
		"[path.ci]":         use(t, sys, "write", `{"filePath":".github/workflows/test.yml"}`),
		"stile approvals":   use(t, sys, "write", `{"filePath":"../outside/new.txt"}`),
	} {
		if !strings.Contains(reply.Get("forUser").Str, text) {
			t.Errorf("want %q for the user, got %s", text, reply)
		}
	}
}

func TestABadEventIsRefused(t *testing.T) {
	fixture.Empty(t)
	for _, event := range []string{"", "{", "[]", `{"event":"other"}`, `{"event":"call","tool":"bash","args":{"command":"ls"}}`} {
		wantRule(t, hosttest.Serve(t.Context(), t, Host, strings.NewReader(event)), "guard.error")
	}
}
