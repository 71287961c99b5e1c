// Package codex is the adapter for OpenAI's Codex.
package codex

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/agentpaths"
)

const (
	preToolUse        = "PreToolUse"
	permissionRequest = "PermissionRequest"

	shellTool = "Bash"
	patchTool = "apply_patch"
)

// Host is Codex.
var Host = &host.Host{
	Name:     "codex",
	Title:    "Codex",
	Paths:    agentpaths.Codex,
	Guidance: []string{".codex/AGENTS.override.md", ".codex/AGENTS.md"},

	Fields: host.Fields{Event: "hook_event_name", Session: "session_id", CallID: "tool_use_id", Dir: "cwd", Tool: "tool_name", Input: "tool_input", Source: "source"},
	// All but the first may fail open: without an answer Codex prompts as it always would.
	Hooks: []host.Hook{
		{Name: preToolUse, Kind: host.BeforeCall, Handle: decide, OnFailure: "block", Suffix: explainsFailure},
		{Name: permissionRequest, Kind: host.HostSpecific, Handle: skipPrompt},
		{Name: "PostToolUse", Kind: host.AfterCall},
		{Name: "SessionStart", Kind: host.SessionStart},
	},

	Tools: map[string]host.Tool{
		shellTool:           {Op: effect.OpShell, Command: "command", Amend: amendShell},
		patchTool:           {Op: effect.OpPatch, Patch: "command"},
		"view_image":        {Op: effect.OpRead, File: "path"},
		"webrun":            {Op: effect.OpLookup, Amend: func(u *host.Use) { u.Call.Pattern = string(u.Call.Input) }},
		"read_mcp_resource": {Amend: func(u *host.Use) { u.Call.App = u.Need("server") }},
		"image_genimagegen": {Does: effect.NetFetch, Would: "have its model make an image", Uploads: []string{"referenced_image_paths"}},
		"copy_file":         {Does: effect.NetSend, Would: "copy a file to or from another machine", Uploads: []string{"source_path"}},
	},
	Ignored:     ignored,
	AlsoIgnores: ignoredInNamespace,

	Prepare: prepare,
	Result:  result,
	Masking: host.Masking{Output: "tool_response", Answers: []string{"request_user_input"}},
	Encode:  encode,

	HookFile:      host.HookFile{Path: hooksFile, TimeoutUnit: time.Second, Check: loadable},
	Advise:        advise,
	CheckSettings: checkSettings,
	Probe: host.Probe{
		Tool: patchTool, Field: "command", Before: "*** Begin Patch\n*** Add File: ", After: "\n*** End Patch",
		Verdict: "hookSpecificOutput.permissionDecision",
	},
}

var ignored = []string{
	"update_plan", "create_goal", "get_goal", "update_goal", "curr_time", "sleep", "get_context_remaining",
	"request_user_input", "request_user_input_async", "send_message_to_user_async", "send_user_message_async",
	"request_permissions", "request_plugin_install", "list_available_plugins_to_install",
	"tool_search", "list_mcp_resources", "list_mcp_resource_templates", "list_agent_models",
	"spawn_agent", "send_input", "send_message", "followup_task", "wait_agent", "list_agents",
	"interrupt_agent", "resume_agent", "close_agent", "stop_agent",
	"new_context", "environment_info", "wait_for_environment",
}

// bookkeeping holds the tools whose names say too little without their namespace. They keep to Codex's own records.
var bookkeeping = []struct {
	namespace string
	tools     []string
}{
	{"collaboration", []string{"create_channel", "get_channels", "list_threads", "search_posts", "read_thread", "read_post", "post", "subscribe", "unsubscribe"}},
	{"history", []string{"list_windows", "list_items", "read_item", "search_contents"}},
	{"notes", []string{"list_files_by_prefix", "read_file", "search_contents", "append_to_file", "write_file"}},
	{"memories", []string{"list", "read", "search", "add_ad_hoc_note"}},
	{"skills", []string{"list", "read"}},
	{"codex_settings", []string{"list"}},
}

// ignoredInNamespace is needed because the hook is given a tool's namespace and name with nothing between them.
func ignoredInNamespace(call effect.Call) bool {
	tool := call.Tool
	for _, group := range bookkeeping {
		if own, ok := strings.CutPrefix(tool, group.namespace); ok && slices.Contains(group.tools, own) {
			return true
		}
	}
	for _, namespace := range [...]string{"collaboration", "multi_agent_v1", "goals", "message_user", "clock"} {
		tool = strings.TrimPrefix(tool, namespace)
	}
	return slices.Contains(ignored, tool)
}

func amendShell(u *host.Use) {
	u.Call.OpenInput = true
	if runtime.GOOS == "windows" {
		u.Call.Op = effect.OpPowerShell
	}
}

// An event is one of Codex's, with the parts that only Codex has.
type event struct {
	*host.Event
	mode    string // Codex's own permission mode
	parent  string // the shell call in which Codex found this patch
	history transcript
}

func eventOf(e *host.Event) event {
	history := transcript{e.Get("transcript_path").Str, e.Get("turn_id").Str, e.Get("agent_id").Str != ""}
	return event{e, e.Get("permission_mode").Str, e.Get("parent_tool_use_id").Str, history}
}

// mayPrompt is false where Codex never asks, and so lets no command out of its sandbox.
func (e event) mayPrompt() bool { return e.mode != "bypassPermissions" }

func decide(ctx context.Context, e *host.Event) (host.Reply, error) {
	if speaksAsUser(e.Call) {
		const reason = "A message to the main agent would pass for the user's own words. Put it in your answer instead. [" + string(effect.GuardTamper) + "]"
		return host.Refused(e.Call, effect.Decision{Risk: effect.Critical, Rule: effect.GuardTamper, Reason: reason}), nil
	}
	r, err := e.Decide(ctx)
	if r.Decision == nil {
		return r, err
	}
	if eventOf(e).wouldSlipOut(r) {
		r.Pinned = map[string]string{"command": "(\n" + r.Call.Command + "\n)"} // which no rule matches
	}
	if err := eventOf(e).notes().record(eventOf(e), r.Call, *r.Decision); err != nil {
		r.ForUser = append(r.ForUser, "Codex may ask about this call again: "+err.Error())
	}
	return r, err
}

// wouldSlipOut reports whether one of Codex's allow rules would run the project's code in neither sandbox, unasked.
func (e event) wouldSlipOut(r host.Reply) bool {
	d := r.Decision
	return d.Action.Runs() && basisOf(*d) == unreadCode && r.Call.Op == effect.OpShell &&
		slices.ContainsFunc(d.Verdicts, func(v effect.Verdict) bool { return v.RunsProjectCode() }) &&
		mayLetOut(e.System, e.Call.Dir, r.Call.Command) && !meetsOwnRule(e.System, e.Call.Dir, r.Call.Command) && e.history.sandbox() != noSandbox
}

// speaksAsUser reports whether a call sends input to the session's main agent. The
// transcript cannot tell that from the user's messages, which a judge trusts.
func speaksAsUser(call effect.Call) bool {
	bare := func(id string) string { return strings.ReplaceAll(strings.ToLower(id), "-", "") }
	return strings.HasSuffix(call.Tool, "send_input") && call.Session != "" &&
		strings.Contains(bare(gjson.GetBytes(call.Input, "target").Str), bare(call.Session))
}

func prepare(ctx context.Context, u *host.Use) error {
	if u.Ignored {
		return nil
	}
	e := eventOf(u.Event)
	u.Caller = effect.Caller{Unattended: true, Conversation: e.history} // Codex runs a call whose hook asks
	// If stile missed the session's start, the transcript has it. A call's directory is the agent's choice.
	if _, err := session.Find(e.System, e.Call.Session); err != nil {
		if began := e.history.origin().Get("cwd").Str; e.System.IsAbs(began) {
			u.Caller.StartDir = began
		}
	}
	switch {
	case e.Get("tool_target_is_remote").Bool():
		u.Call.Op = ""
	case u.Call.Op == effect.OpShell:
		stays, kind := e.history.complete(&u.Call), e.history.sandbox()
		u.Caller.Sandboxed = (kind == workspaceWrite || kind == readOnly) && (stays || !e.mayPrompt()) &&
			(!mayLetOut(e.System, e.Call.Dir, u.Call.Command) || !meetsOwnRule(e.System, e.Call.Dir, u.Call.Command)) // or it could not be kept in
		u.Caller.Wrapper = wrapper{u.PlainWrapper(), e}
	}
	if e.parent == "" {
		return nil
	}
	kept := e.notes()
	if cleared, ok := kept.take(e.parent); ok && cleared.covers(e.Check(ctx, u.Call)) {
		u.Ignored = true // it was judged as a part of its shell command
		return errors.Join(kept.put(e.parent, cleared), kept.expectPrompt(e, u.Call.Patch, cleared))
	}
	return nil
}

// sendAgain is for the agent, since a hook cannot take a command out of Codex's sandbox.
const sendAgain = "stile runs this command in a sandbox of its own, which cannot start inside Codex's. " +
	`Send the same command again with sandbox_permissions set to "require_escalated": stile then confines it.`

// wrapper rewrites a shell call.
type wrapper struct {
	launch.Wrapper
	event event
}

// Wrap declines a command that could not leave Codex's sandbox for stile's without
// a prompt, and one that it would hide from Codex's own rules.
func (w wrapper) Wrap(launcher []string) (string, bool) {
	e := w.event
	switch kind := e.history.sandbox(); {
	case kind != "" && kind != noSandbox && (kind != workspaceWrite || !e.mayPrompt()):
		return "", false
	case meetsOwnRule(e.System, e.Call.Dir, w.Command):
		return "", false
	}
	return w.Wrapper.Wrap(launcher)
}

func result(ended *host.Event) host.Result {
	e := eventOf(ended)
	kept := e.notes()
	kept.take(e.promptKey(e.Arg("command").Str))
	kept.take(e.Call.ID)
	if _, settled := kept.take(e.parent); settled {
		e.Call.ID = e.parent // which gets no result of its own
	}
	// Of other tools than the shell, Codex reports only those that succeed.
	r := host.Result{Failed: e.Call.Tool == shellTool && e.history.exitStatus(e.Call.ID) != 0, Output: e.Get("tool_response").Raw}
	if strings.Contains(r.Output, "stile: nothing was run") && e.mayPrompt() && e.history.sandbox() != noSandbox {
		r.ConfinedNote = sendAgain
	}
	return r
}

// encode says nothing of a call that runs as it is: Codex takes a bare allow for a failure.
func encode(e *host.Event, r host.Reply) []byte {
	reply := host.HookReply{SystemMessage: r.Notice()}
	switch word, reason := r.Verdict("allow", "deny", "deny"); {
	case word == "deny":
		reply.Output = host.HookOutput{Event: preToolUse, Permission: word, Reason: reason}
	case word == "allow" && e.Name == permissionRequest:
		reply.Output.Event, reply.Output.Prompt.Behavior = e.Name, word
	case word == "allow" && len(r.Pinned) > 0:
		reply.Output = host.HookOutput{Event: e.Name, Permission: word, UpdatedInput: host.JSON(r.Pinned)}
	case r.Output != nil: // only the reason for a block can take the output's place
		reply.Decision, reply.Reason = "block", r.InPlaceOfOutput()
	case r.ForAgent != "":
		reply.Output = host.HookOutput{Event: e.Name, Context: r.ForAgent}
	}
	return host.JSON(reply)
}
