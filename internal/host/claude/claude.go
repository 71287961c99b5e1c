// Package claude is the adapter for Claude Code.
package claude

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/copilot"
	"github.com/stile/stile/internal/host/cursor"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
)

const name = "claude"

// The events that need more than the driver does.
const (
	preToolUse         = "PreToolUse"
	postToolUseFailure = "PostToolUseFailure"
	permissionRequest  = "PermissionRequest"
	configChange       = "ConfigChange"
)

// Host is Claude Code.
var Host = &host.Host{
	Name:     name,
	Title:    "Claude Code",
	Paths:    agentpaths.Claude,
	Guidance: []string{".claude/CLAUDE.md"},
	LendsLLM: true,

	Fields: host.Fields{Event: "hook_event_name", Session: "session_id", CallID: "tool_use_id", Dir: "cwd", Tool: "tool_name", Input: "tool_input", Source: "source"},
	Hooks: []host.Hook{
		{Name: preToolUse, Kind: host.BeforeCall, Handle: decide, OnFailure: "block"},
		{Name: permissionRequest, Kind: host.HostSpecific, Handle: skipPrompt, Optional: true},
		{Name: "PostToolUse", Kind: host.AfterCall},
		{Name: postToolUseFailure, Kind: host.AfterCall},
		{Name: "SessionStart", Kind: host.SessionStart},
		{Name: "SessionEnd", Kind: host.SessionEnd, Optional: true},
		{Name: configChange, Kind: host.HostSpecific, Handle: checkChange, Refuse: refuseChange, OnFailure: "block"},
	},
	Guests: []*host.Host{cursor.Host, copilot.Host},

	Tools: map[string]host.Tool{
		"Bash":         {Op: effect.OpShell, Command: "command"},
		"PowerShell":   {Op: effect.OpPowerShell, Command: "command"},
		"Monitor":      {Op: effect.OpShell, Command: "command", Variant: monitorSocket},
		"Read":         {Op: effect.OpRead, File: "file_path"},
		"Write":        {Op: effect.OpWrite, File: "file_path", New: "content"},
		"Edit":         {Op: effect.OpEdit, File: "file_path", Old: "old_string", New: "new_string", All: "replace_all"},
		"MultiEdit":    {Op: effect.OpEdit, File: "file_path", Edits: "edits", Old: "old_string", New: "new_string", All: "replace_all"},
		"NotebookEdit": {Op: effect.OpEdit, File: "notebook_path", New: "new_source", Amend: nameCell},
		"Glob":         {Op: effect.OpList, Folder: "path", Glob: "pattern"},
		"Grep":         {Op: effect.OpSearch, Folder: "path", Glob: "glob", Pattern: "pattern", Amend: func(u *host.Use) { u.Call.Glob = oneGlob(u.Call.Glob) }},
		"WebFetch":     {Op: effect.OpFetch, URL: "url"},
		"WebSearch":    {Op: effect.OpLookup, Pattern: "query"},
		"ExitPlanMode": {Op: effect.OpPlan, Amend: func(u *host.Use) { u.Call.Plan = u.Arg("plan").Str }},

		"LSP":                  {Op: effect.OpRead, File: "filePath"},
		"SendUserFile":         showsFiles,
		"SendUserMessage":      showsFiles,
		"Artifact":             uploads("file_path", "file_paths", "files", "root"),
		"SendFile":             uploads("files"),
		"Projects":             uploads("local_path"),
		"DesignSync":           uploads("files.#.localPath"),
		"ShareOnboardingGuide": uploads(),
		"Agent":                startsRemoteAgent,
		"Task":                 startsRemoteAgent,
		"Workflow":             startsRemoteAgent,
		"RemoteTrigger":        startsRemoteAgent,
	},
	Ignored: []string{
		"TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList", "ReportFindings", "StructuredOutput",
		"SendMessage", "ListAgents", "TeamCreate", "TeamDelete",
		"TaskOutput", "TaskStop", "BashOutput", "KillShell", "ReadNotifications", "PushNotification",
		"AskUserQuestion", "EnterPlanMode", "ProposeGoal", "SetGoal", "ObserverReport", "SubagentHandback", "EndConversation", "ProposeSkills",
		"ShowOnboardingRolePicker", "OfferChromeSetup",
		"Skill", "SlashCommand", "ToolSearch", "ListMcpResourcesTool", "RefreshMcpTools", "WaitForMcpServers",
		"CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "EnterWorktree",
	},
	AlsoIgnores: isHarmlessUse,
	Resolve:     func(_ *host.Use, written string) string { return host.TrimSpace(written) },

	Prepare: prepare,
	Result: func(e *host.Event) host.Result {
		return host.Result{Failed: e.Name == postToolUseFailure, Output: e.Get("tool_response").Raw + e.Get("error").Str}
	},
	Masking: host.Masking{Output: "tool_response", OnlySuccess: true, Fixed: "error", Answers: []string{"AskUserQuestion"}},
	Encode:  encode,

	HookFile:      host.HookFile{Path: userSettings, TimeoutUnit: time.Second, Matcher: true, Args: true, Check: host.RunsHooks},
	CheckSettings: checkSettings,
	Probe:         host.Probe{Tool: "Write", Field: "file_path", Verdict: "hookSpecificOutput.permissionDecision"},
}

func nameCell(u *host.Use) {
	change := &u.Call.Changes[0]
	switch u.Arg("edit_mode").Str {
	case "insert": // the id is that of the cell before
	case "delete":
		change.Cell, change.New = u.Arg("cell_id").Str, ""
	default:
		change.Cell = u.Arg("cell_id").Str
	}
}

func monitorSocket(u *host.Use) (host.Tool, bool) {
	return host.Tool{Op: effect.OpFetch, URL: "ws.url"}, u.Arg("ws").Exists() && !u.Arg("command").Exists()
}

// oneGlob joins Grep's globs, which spaces and commas separate, into one that
// matches at least the same files. Leaving out an exclusion only widens it.
func oneGlob(written string) string {
	var globs []string
	depth := 0
	separates := func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return unicode.IsSpace(r) || r == ',' && depth <= 0
	}
	for glob := range strings.FieldsFuncSeq(written, separates) {
		if !strings.HasPrefix(glob, "!") {
			globs = append(globs, glob)
		}
	}
	if len(globs) > 1 {
		return "{" + strings.Join(globs, ",") + "}"
	}
	return strings.Join(globs, "")
}

func prepare(_ context.Context, u *host.Use) error {
	if u.Ignored {
		changesDisk := u.Call.Tool == "EnterWorktree" || u.Call.Tool == "ExitWorktree" || u.Arg("isolation").Exists() || u.Arg("durable").Bool()
		if !changesDisk || !u.Mode().OnlyReads() {
			return nil
		}
		u.Ignored = false // the mode forbids it
	}
	u.Caller = effect.Caller{
		Unattended:   u.Get("permission_mode").Str == "dontAsk" || printing(),
		Conversation: transcript{u.Get("transcript_path").Str, u.Get("prompt_id").Str, u.Get("agent_id").Str != ""},
		Models:       lend(u.System, u.Call.Session, u.Call.Dir, hookInvocation),
	}
	if strayed(u.System, u.Call.Dir) {
		u.Caller.StartDir = u.System.Home // which gives a new session no workspace
	}
	if u.Call.Op == effect.OpShell {
		own := ownSandboxOf(u.Event)
		u.Call.Shell = chosenShell()
		u.Caller.Sandboxed = own.holds
		u.Caller.Wrapper = wrapper{u.System, u.Call, own.holds || own.required}
	}
	return nil
}

func planning(e *host.Event) bool { return e.Get("permission_mode").Str == "plan" }

func leavesSandbox(e *host.Event) bool { return e.Arg(leaveField).Bool() }

// printing reports whether Claude Code was started with -p and no tool to stand in for its dialog.
func printing() bool {
	if os.Getenv("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli" {
		return false
	}
	_, hasTool := argument("--permission-prompt-tool")
	return !hasTool
}

// strayed reports whether the agent has left the workspace where Claude Code
// says that it began. A session first seen there must not be given the folder
// it has moved to. The variable is never trusted to name a workspace.
func strayed(sys paths.System, dir string) bool {
	began := os.Getenv("CLAUDE_PROJECT_DIR")
	switch {
	case !sys.IsAbs(began) || !sys.IsAbs(dir):
		return false
	case sys.Within(dir, began) && !sys.Within(sys.Home, began):
		return false
	case sys.InSharedTemp(dir):
		return false // temp is more open than a workspace
	}
	dir = sys.Real(dir)
	return !slices.ContainsFunc(session.Discover(sys, began).Roots, func(root string) bool { return sys.Within(dir, root) })
}

func encode(e *host.Event, r host.Reply) []byte {
	reply := host.HookReply{SystemMessage: r.Notice()}
	switch {
	case r.Decision != nil && e.Name == configChange:
		reply.Decision, reply.Reason = "block", reply.SystemMessage
	case r.Decision != nil && e.Name == permissionRequest:
		reply.Output.Event = e.Name
		reply.Output.Prompt.Behavior, _ = r.Verdict("allow", "deny", "deny")
	case r.Decision != nil, len(r.Pinned) > 0:
		reply.Output = host.HookOutput{Event: preToolUse, UpdatedInput: r.PinnedInput()}
		reply.Output.Permission, reply.Output.Reason = r.Verdict("allow", "ask", "deny")
		if e.Name != preToolUse { // it may be another agent's event, and most agents read this form
			reply.Decision, reply.Reason = "block", reply.Output.Reason
		}
		if r.Call.Op == effect.OpPlan && r.Decision.Action.Runs() { // which answers Claude Code's own dialog too
			reply.Output.UpdatedInput = r.Call.Input
		}
	case r.ForAgent != "":
		reply.Output = host.HookOutput{Event: e.Name, Context: r.ForAgent, UpdatedOutput: r.Output}
	}
	return host.JSON(reply)
}
