// Package gemini is the adapter for Gemini CLI.
package gemini

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/agentpaths"
)

const (
	shellTool  = "run_shell_command"
	searchTool = "grep_search"
	planTool   = "exit_plan_mode"
)

// Host is Gemini CLI.
var Host = &host.Host{
	Name:     "gemini",
	Title:    "Gemini CLI",
	Paths:    agentpaths.Gemini,
	Marker:   ".gemini/settings.json", // other programs of Google's use the folder too
	Guidance: []string{".gemini/GEMINI.md"},

	// The directory is where Gemini was started, whatever a call's own is.
	Fields: host.Fields{Event: "hook_event_name", Session: "session_id", Dir: "cwd", Tool: "tool_name", Input: "tool_input", Source: "source"},
	Hooks: []host.Hook{
		{Name: "BeforeTool", Kind: host.BeforeCall, Handle: decide, Suffix: failClosed},
		{Name: "AfterTool", Kind: host.AfterCall},
		{Name: "SessionStart", Kind: host.SessionStart},
		{Name: "SessionEnd", Kind: host.SessionEnd},
	},
	Parse: renameMCPTool,

	Tools: map[string]host.Tool{
		shellTool:           {Op: effect.OpShell, Command: "command", Amend: amendShell},
		"read_file":         {Op: effect.OpRead, File: "file_path"},
		"write_file":        {Op: effect.OpWrite, File: "file_path", New: "content"},
		"replace":           {Op: effect.OpEdit, File: "file_path", Old: "old_string", New: "new_string", All: "allow_multiple", Resolve: editedFile},
		"save_memory":       {Op: effect.OpEdit, Amend: saveMemory},
		"list_directory":    {Op: effect.OpList, Amend: func(u *host.Use) { u.Call.Path = host.Absolute(u, u.Need("dir_path")) }},
		"glob":              {Op: effect.OpList, Folder: "dir_path", Glob: "pattern", Resolve: decoded},
		searchTool:          {Op: effect.OpSearch, Folder: "dir_path", Glob: "include_pattern", Pattern: "pattern", Added: "context", Resolve: decoded, Amend: amendSearch},
		"google_web_search": {Op: effect.OpLookup, Pattern: "query"},
		"web_fetch":         {Amend: fetch},
		"read_many_files":   {Amend: readMany},
		planTool:            {Op: effect.OpPlan, Amend: readPlan},
	},
	Ignored: []string{
		"write_todos", "update_topic", "complete_task", "ask_user", "enter_plan_mode",
		"tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize",
		"invoke_agent", "activate_skill", "get_internal_docs", "list_mcp_resources", "list_background_processes", "read_background_output",
	},
	Resolve: toolFile,
	NameServer: func(u *host.Use) {
		if named, ok := strings.CutPrefix(u.Call.Tool, "mcp_"); ok && u.Call.App == "" {
			u.Call.App, _, _ = strings.Cut(named, "_")
		}
	},

	Prepare: prepare,
	Result:  result,
	Masking: host.Masking{Output: "tool_response.llmContent", Answers: []string{"ask_user"}},
	Encode:  encode,

	HookFile:      host.HookFile{Path: userSettings, TimeoutUnit: time.Millisecond, Label: label, Comments: true},
	Advise:        advise,
	CheckSettings: checkSettings,
	Probe:         host.Probe{Tool: "write_file", Field: "file_path", Verdict: "decision"},
}

// renameMCPTool names the tool as Claude Code does, so that one rule serves every agent.
func renameMCPTool(e *host.Event) {
	if app, tool := e.Get("mcp_context.server_name").Str, e.Get("mcp_context.tool_name").Str; app != "" && tool != "" {
		e.Call.App, e.Call.Tool = app, "mcp__"+app+"__"+tool
	}
}

func decide(ctx context.Context, e *host.Event) (r host.Reply, err error) {
	if !e.System.IsAbs(e.Call.Dir) {
		return r, errors.New("the event has no absolute cwd")
	}
	if err := keepsOwnRules(e.System, e.Call.Dir); err != nil {
		return r, err
	}
	return e.Decide(ctx)
}

func prepare(_ context.Context, u *host.Use) error {
	u.Caller = effect.Caller{Unattended: !alwaysConfirms(u.Call.Tool) || !hasDialog(), StartDir: u.Event.Call.Dir}
	if file := u.Get("transcript_path"); file.Exists() {
		u.Caller.Conversation = transcript(file.Str)
	}
	if u.Call.Op == effect.OpShell {
		u.Caller.Wrapper = wrapper(u.PlainWrapper())
	}
	return nil
}

func result(e *host.Event) (r host.Result) {
	r.Output = e.Get("tool_response.llmContent").String()
	r.Failed = e.Get("tool_response.error").IsObject() ||
		e.Call.Tool == shellTool && (strings.Contains(r.Output, "\nExit Code: ") || strings.Contains(r.Output, "\nSignal: "))
	return r
}

func encode(_ *host.Event, r host.Reply) []byte {
	if r.Output != nil { // only the reason for a denial can take the output's place
		return host.JSON(host.HookReply{Decision: "deny", Reason: r.InPlaceOfOutput(), SystemMessage: r.Notice()})
	}
	word, reason := r.Verdict("allow", "ask", "deny")
	if word == "ask" { // the dialog leaves the reason out
		r.ForUser = append([]string{reason}, r.ForUser...)
	}
	output := host.HookOutput{Context: r.ForAgent, ToolInput: r.PinnedInput()}
	return host.JSON(host.HookReply{Decision: word, Reason: reason, Output: output, SystemMessage: r.Notice()})
}
