package claude

import (
	"reflect"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestTools(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        effect.Call
	}{
		{"Bash", `{"command":"ls"}`, effect.Call{Op: effect.OpShell, Command: "ls"}},
		{"PowerShell", `{"command":"ls"}`, effect.Call{Op: effect.OpPowerShell, Command: "ls"}},
		{"Monitor", `{"command":"ls"}`, effect.Call{Op: effect.OpShell, Command: "ls"}},
		{"Monitor", `{"ws":{"url":"wss://example.com"}}`, effect.Call{Op: effect.OpFetch, URL: "wss://example.com"}},
		{"Read", `{"file_path":" /a\ufeff"}`, effect.Call{Op: effect.OpRead, Path: "/a"}},
		{"Write", `{"file_path":"/a","content":"x"}`, effect.Call{Op: effect.OpWrite, Path: "/a", Changes: []effect.Change{{New: "x"}}}},
		{"Edit", `{"file_path":"/a","old_string":"x","new_string":"y"}`, effect.Call{Op: effect.OpEdit, Path: "/a", Changes: []effect.Change{{Old: "x", New: "y"}}}},
		{"MultiEdit", `{"file_path":"/a","edits":[{"old_string":"x"}]}`, effect.Call{Op: effect.OpEdit, Path: "/a", Changes: []effect.Change{{Old: "x"}}}},
		{"NotebookEdit", `{"notebook_path":"/a","new_source":"x"}`, effect.Call{Op: effect.OpEdit, Path: "/a", Changes: []effect.Change{{New: "x"}}}},
		{"Glob", `{"pattern":"*.go"}`, effect.Call{Op: effect.OpList, Path: "/w", Glob: "*.go"}},
		{"Grep", `{"pattern":"x","path":"/a","glob":null}`, effect.Call{Op: effect.OpSearch, Path: "/a", Pattern: "x"}},
		{"Grep", `{"pattern":"x","glob":"*.{c,h},.env !*.md"}`, effect.Call{Op: effect.OpSearch, Path: "/w", Pattern: "x", Glob: "{*.{c,h},.env}"}},
		{"WebFetch", `{"url":"https://example.com"}`, effect.Call{Op: effect.OpFetch, URL: "https://example.com"}},
		{"WebSearch", `{"query":"x"}`, effect.Call{Op: effect.OpLookup, Pattern: "x"}},
		{"NewTool", `{"command":"ls"}`, effect.Call{Command: "ls"}},
		{"mcp__box__exec", `{"command":"ls"}`, effect.Call{App: "box", Command: "ls"}},
		{"ExitWorktree", `{"discard_changes":true}`, effect.Call{}},
	} {
		c.want.Host, c.want.Dir, c.want.Tool, c.want.Input = "claude", "/w", c.tool, []byte(c.input)
		got, opinion, err := Host.Call(c.tool, []byte(c.input), "/w")
		if !reflect.DeepEqual(got, c.want) || !opinion || err != nil {
			t.Errorf("%s %s: got %+v, %v, %v", c.tool, c.input, got, opinion, err)
		}
	}
}

func TestNoOpinionOnBookkeepingAndDialogs(t *testing.T) {
	for _, tool := range []string{"TodoWrite", "Agent", "Task", "AskUserQuestion", "ExitPlanMode", "ExitWorktree"} {
		if _, opinion, err := Host.Call(tool, []byte("{}"), "/w"); opinion || err != nil {
			t.Errorf("%s: got %v, %v", tool, opinion, err)
		}
	}
}

func TestToolsThatUploadOrStartARemoteAgent(t *testing.T) {
	a := newAgent(t)
	fixture.At(t, a.sys.Home).Put("await agent('Go on.', {isolation: 'remote'})", "project/away.js", "project/.claude/workflows/away.js", ".claude/workflows/mine.js")
	fixture.At(t, a.sys.Home).Put("await agent('Go on.')", "project/.claude/workflows/near.js")
	fixture.At(t, a.sys.Home).Put("export const meta = {name: 'both'}; await workflow('away')", "project/.claude/workflows/two.js")
	for _, c := range []struct{ tool, input, verdict, reason string }{
		{"LSP", `{"operation":"hover","filePath":"src/main.go","line":1,"character":1}`, "allow", "path.read"},
		{"LSP", `{"operation":"documentSymbol","filePath":".env"}`, "ask", "secret.project"},
		{"Artifact", `{"file_path":"README.md"}`, "ask", "net.send"},
		{"Artifact", `{"file_path":" ~/.ssh/id_rsa"}`, "deny", "secret.path"},
		{"Artifact", `{"action":"upload_asset","file_paths":["README.md","key-link"]}`, "deny", "secret.path"},
		{"Artifact", `{"action":"list"}`, "", ""},
		{"Projects", `{"method":"project_write","path":"a","local_path":"../.aws/credentials"}`, "deny", "secret.path"},
		{"Projects", `{"method":"project_search","query":"a"}`, "", ""},
		{"SendUserFile", `{"files":["photos/a.jpg"]}`, "allow", "path.read"},
		{"SendUserMessage", `{"message":"Done.","attachments":[".env"]}`, "ask", "secret.project"},
		{"Agent", `{"prompt":"Go on.","isolation":"remote"}`, "ask", "another machine"},
		{"Agent", `{"prompt":"Go on.","isolation":"worktree"}`, "", ""},
		{"Workflow", `{"script":"await agent('Go on.', {isolation: 'remote'})"}`, "ask", "another machine"},
		{"Workflow", `{"script":"await agent('Go on.', {\"isolation\": where})"}`, "ask", "another machine"},
		{"Workflow", `{"script":"await agent('Test isolation from the remote.', {isolation: 'worktree'})"}`, "", ""},
		{"Workflow", `{"script":"options.isolation = 'remote'; await agent('Go on.', options)"}`, "ask", "another machine"},
		{"Workflow", `{"script":"await agent('Go on.', {model, isolation})"}`, "ask", "another machine"},
		{"Workflow", `{"script":"await agent('Go on.', {isolation:\n\t'worktree'})"}`, "", ""},
		{"Workflow", `{"scriptPath":"away.js"}`, "ask", "another machine"},
		{"Workflow", `{"scriptPath":"src/app.ts"}`, "", ""},
		{"Workflow", `{"name":"away"}`, "ask", "another machine"},
		{"Workflow", `{"name":"mine"}`, "ask", "another machine"},
		{"Workflow", `{"name":"both"}`, "ask", "another machine"},
		{"Workflow", `{"name":"near"}`, "", ""},
		{"Workflow", `{"name":"deep-research"}`, "", ""},
		{"RemoteTrigger", `{"action":"run","trigger_id":"a"}`, "ask", "another machine"},
		{"RemoteTrigger", `{"action":"list"}`, "", ""},
	} {
		t.Run(c.tool+c.input, func(t *testing.T) {
			agent{t, a.sys}.send("pre-tool-shell", `tool_name="`+c.tool+`"`, "tool_input="+c.input).is(c.verdict, c.reason)
		})
	}
}
