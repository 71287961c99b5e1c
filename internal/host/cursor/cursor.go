// Package cursor is the adapter for Cursor. It follows Cursor's manual and the code of its SDK, version 1.5.3.
package cursor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/agentpaths"
)

const (
	beforeMCP          = "beforeMCPExecution"
	afterMCP           = "afterMCPExecution"
	postToolUseFailure = "postToolUseFailure"
	// unnamedServer stands for the server of an MCP tool in the events that leave it out.
	unnamedServer = "unnamed"
)

// Host is Cursor: the editor, its command line and its SDK.
var Host = &host.Host{
	Name:  "cursor",
	Title: "Cursor",
	Paths: agentpaths.Cursor,

	Fields: host.Fields{Event: "hook_event_name", Session: "conversation_id", CallID: "tool_use_id", Dir: "cwd", Tool: "tool_name", Input: "tool_input"},
	Hooks: []host.Hook{
		{Name: "preToolUse", Kind: host.BeforeCall, Handle: decide, OnFailure: "block"},
		{Name: beforeMCP, Kind: host.BeforeCall, OnFailure: "block"},
		{Name: "subagentStart", Kind: host.BeforeCall, Handle: adopt, OnFailure: "block"},
		{Name: "postToolUse", Kind: host.AfterCall},
		{Name: afterMCP, Kind: host.AfterCall, Handle: followBrowser},
		{Name: postToolUseFailure, Kind: host.AfterCall},
		{Name: "sessionStart", Kind: host.SessionStart, Handle: start},
		{Name: "sessionEnd", Kind: host.SessionEnd},
	},
	Parse:  parse,
	Sent:   func(e *host.Event) bool { return e.Get("cursor_version").Exists() },
	Adopts: true,

	Tools: map[string]host.Tool{
		"Shell":     {Op: effect.OpShell, Command: "command", Amend: freshShell},
		"Read":      {Op: effect.OpRead, File: "file_path"},
		"ReadLints": {Op: effect.OpList, Folder: "file_path"},
		"Write":     {Op: effect.OpWrite, File: "file_path", New: "content"},
		"Delete":    {Op: effect.OpPatch, File: "file_path", Amend: asPatch},
		"List":      {Op: effect.OpList, Folder: "file_path"},
		"Grep":      {Op: effect.OpSearch, Folder: "file_path", Glob: "glob", Pattern: "pattern", Variant: listsNames},
		"Fetch":     {Op: effect.OpFetch, URL: "url"},
		"WebFetch":  {Op: effect.OpFetch, URL: "url"},
		"WebSearch": {Op: effect.OpLookup, Amend: func(u *host.Use) { u.Call.Pattern = cmp.Or(u.May("search_term"), u.May("query")) }},
	},
	Ignored: []string{"Task", "TodoWrite", "AskQuestion", "SwitchMode", "CreatePlan", "Await", "ListMcpResources"},
	Resolve: resolve,

	Prepare: prepare,
	Result: func(e *host.Event) host.Result {
		output := e.Get("tool_output")
		return host.Result{
			Failed:   e.Name == postToolUseFailure || output.Get("exitCode").Int() != 0 || output.Get("isError").Bool(),
			Output:   output.Raw + e.Get("error_message").Str,
			Unjudged: e.Get("failure_type").Str == "permission_denied",
		}
	},
	Masking: host.Masking{Output: "tool_output", OnlyMCP: true, Fixed: "error_message", Answers: []string{"AskQuestion"}},
	Encode:  encode,

	HookFile: host.HookFile{Path: hookFile, TimeoutUnit: time.Second, Comments: true, Flat: true, Check: loadable},
	Advise:   advise,
	Probe:    host.Probe{Tool: "Write", Field: "file_path", Verdict: "permission"},
}

// parse starts each call from the workspace, as Cursor's file tools do, and names an MCP tool as Claude Code does.
func parse(e *host.Event) {
	home, _ := os.UserHomeDir() // for a window with no folder
	e.Call.Session = cmp.Or(e.Call.Session, e.Get("session_id").Str)
	e.Call.Dir = cmp.Or(e.Get("workspace_roots.0").Str, e.Call.Dir, home)
	if tool, ok := strings.CutPrefix(e.Call.Tool, "MCP:"); ok || (e.Name == beforeMCP || e.Name == afterMCP) && tool != "" {
		e.Call.Tool = "mcp__" + cmp.Or(e.Get("mcp_server_name").Str, unnamedServer) + "__" + tool
	}
	if text := e.Get("tool_input").Str; json.Valid([]byte(text)) {
		e.Call.Input = json.RawMessage(text)
	}
	if text := e.Get("tool_output").Str; json.Valid([]byte(text)) {
		e.Set("tool_output", json.RawMessage(text))
	}
}

// decide leaves an MCP tool to the next event, which names its server, if that is sure to come.
func decide(ctx context.Context, e *host.Event) (host.Reply, error) {
	if strings.HasPrefix(e.Get("tool_name").Str, "MCP:") && e.Host.Enabled(e.System, e.Call.Dir) == nil {
		return host.Reply{}, nil
	}
	r, err := e.Decide(ctx)
	if r.Pinned != nil && leavesState(r.Call.Command) {
		r.ForAgent = shellNote
	}
	return r, err
}

// followBrowser takes the only event after an MCP call that names its server.
func followBrowser(_ context.Context, e *host.Event) (host.Reply, error) {
	return host.Reply{}, e.FollowBrowser(e.Call, e.Get("result_json").Str)
}

func adopt(_ context.Context, e *host.Event) (host.Reply, error) {
	return host.Reply{}, e.Adopt(e.Get("subagent_id").Str)
}

func start(ctx context.Context, e *host.Event) (host.Reply, error) {
	r, err := e.Start(ctx, false)
	r.ForAgent += "\n" + shellNote + "\nIf a command's `stile run` cannot start inside Cursor's sandbox, run the command again outside that: stile confines it."
	return r, err
}

const shellNote = "Under stile no command keeps its directory or variables for the next. Each starts in its working_directory, or else at the top of the workspace."

// freshShell makes a command do what its text says. Cursor's shell would keep the
// directory, variables and functions of earlier commands, and its events tell of none.
func freshShell(u *host.Use) {
	u.Call.Dir = resolve(u, cmp.Or(u.May("cwd"), u.May("working_directory"), u.Get("cwd").Str))
	u.Pin("cwd", u.Call.Dir)
	u.Pin("command", "(\n"+u.Call.Command+"\n\n)") // the empty line ends one that is continued
}

// leavesState reports whether a command seems meant to prepare the shell for later ones.
func leavesState(command string) bool {
	commands, _ := launch.Outline(command)
	return strings.Contains(command, "export ") || slices.ContainsFunc(commands, func(words []string) bool {
		return slices.Contains([]string{"cd", "pushd", "source", "."}, words[0])
	})
}

// resolve drops each ".." before any link is followed, and knows no variables, as Cursor does.
func resolve(u *host.Use, written string) string {
	switch {
	case strings.HasPrefix(written, "file://"):
		u.Fail(errors.New("a file must be named by its path, not by an address"))
	case written == "~", strings.HasPrefix(written, "~/"), strings.HasPrefix(written, `~\`):
		written = u.System.Home + written[1:]
	}
	return u.System.Abs(u.Call.Dir, written)
}

func asPatch(u *host.Use) {
	if strings.ContainsAny(u.Call.Path, "\r\n\t") || strings.TrimSpace(u.Call.Path) != u.Call.Path {
		u.Fail(errors.New("a file with such white space in its name must be removed by a command"))
	}
	u.Call.Patch = "*** Begin Patch\n*** Delete File: " + u.Call.Path + "\n*** End Patch\n"
}

// listsNames tells the search by which Cursor finds files from one of their content.
func listsNames(u *host.Use) (host.Tool, bool) {
	tool := host.Tool{Op: effect.OpList, Folder: "file_path", Amend: func(u *host.Use) { u.Call.Glob = u.May("glob") }}
	return tool, u.Arg("pattern").Str == "" && u.Arg("output_mode").Str == "files_with_matches"
}

func prepare(_ context.Context, u *host.Use) error {
	u.Caller = effect.Caller{Unattended: true, StartDir: u.Event.Call.Dir} // Cursor runs a call whose hook asks
	if file := u.Get("transcript_path").Str; file != "" && !u.Adopted && !strings.Contains(file, "/subagents/") {
		u.Caller.Conversation = transcript(file)
	}
	return nil
}

// transcript takes the last query in a row, since Cursor puts what was typed after what it attaches.
func transcript(path string) host.Transcript {
	const opening, closing = "<user_query>", "</user_query>"
	return host.Transcript{Path: path, Mark: opening, Message: func(row gjson.Result) (string, bool) {
		text, closed := strings.CutSuffix(strings.TrimSpace(row.Get("message.content.0.text").Str), closing)
		parts := strings.Split(text, opening)
		return strings.TrimSpace(parts[len(parts)-1]), row.Get("role").Str == "user" && closed && len(parts) > 1
	}}
}

type reply struct {
	Permission string `json:"permission,omitempty"`
	// ForUser is also what the agent hears of a denial.
	ForUser  string          `json:"user_message,omitempty"`
	ForAgent string          `json:"agent_message,omitempty"`
	Input    json.RawMessage `json:"updated_input,omitempty"`
	Output   json.RawMessage `json:"updated_mcp_tool_output,omitempty"`
	Context  string          `json:"additional_context,omitempty"`
}

func encode(_ *host.Event, r host.Reply) []byte {
	out := reply{ForUser: r.Notice(), Input: r.PinnedInput(), Output: r.Output, Context: r.ForAgent}
	word, reason := r.Verdict("allow", "deny", "deny")
	if out.Permission = word; word == "deny" {
		out.ForUser, out.ForAgent = reason, reason
	}
	if encoded := host.JSON(out); encoded != nil {
		return encoded
	}
	return []byte("{}") // under failClosed, silence is a denial
}
