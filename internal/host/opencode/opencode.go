// Package opencode is the adapter for opencode. That has no command hooks, so the
// plugin in plugin/stile.ts sends the events and carries out the replies.
package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/display"
)

const name = "opencode"

// Host is opencode.
var Host = &host.Host{
	Name:     name,
	Title:    name,
	Paths:    agentpaths.Opencode,
	Guidance: []string{".config/opencode/AGENTS.md", ".claude/CLAUDE.md"},

	// The session is the one that the user began, and the directory is opencode's own.
	Fields: host.Fields{Event: "event", Session: "root", CallID: "callID", Dir: "directory", Tool: "tool", Input: "args"},
	Hooks: []host.Hook{
		{Name: "call", Kind: host.BeforeCall, Handle: decide},
		{Name: "result", Kind: host.AfterCall},
		{Name: "start", Kind: host.SessionStart, Handle: start},
	},
	Unlisted: host.Hook{Handle: func(_ context.Context, e *host.Event) (host.Reply, error) {
		return host.Reply{}, fmt.Errorf("%q is not an event of stile's plugin", e.Name)
	}},
	Parse: func(e *host.Event) {
		if historyOf(e).subagent { // some models number their calls anew in each session
			e.Call.ID = e.Get("sessionID").Str + "/" + e.Call.ID
		}
	},

	Tools: map[string]host.Tool{
		"bash":        {Command: "command", Amend: amendShell},
		"read":        {Op: effect.OpRead, File: "filePath"},
		"lsp":         {Op: effect.OpRead, File: "filePath"},
		"write":       {Op: effect.OpWrite, File: "filePath", New: "content"},
		"edit":        {Op: effect.OpEdit, File: "filePath", Old: "oldString", New: "newString", All: "replaceAll"},
		"multiedit":   {Op: effect.OpEdit, File: "filePath", Edits: "edits", Old: "oldString", New: "newString", All: "replaceAll"},
		"apply_patch": {Op: effect.OpPatch, Patch: "patchText", Amend: host.PlainHeaders},
		"glob":        {Op: effect.OpList, Folder: "path", Glob: "pattern"},
		"list":        {Op: effect.OpList, Folder: "path", Resolve: host.Absolute},
		"grep":        {Op: effect.OpSearch, Folder: "path", Glob: "include", Pattern: "pattern", Resolve: searchedFolder},
		"webfetch":    {Op: effect.OpFetch, URL: "url"},
		"websearch":   {Op: effect.OpLookup, Pattern: "query"},
		"codesearch":  {Op: effect.OpLookup, Pattern: "query"},
		"batch": {Amend: func(u *host.Use) {
			u.Fail(errors.New("opencode hides the calls in a batch from stile, so they must be sent one by one"))
		}},
	},
	Ignored: []string{
		"todowrite", "todoread", "question", "plan_enter", "plan_exit", "skill", "invalid", "task",
		"list_mcp_resources", "list_mcp_resource_templates",
	},
	Resolve:    locate,
	NameServer: renameMCPTool,

	Prepare: prepare,
	Result: func(e *host.Event) host.Result {
		exit := e.Get("exit") // null for a command that was stopped
		return host.Result{Failed: e.Get("failed").Exists() || exit.Exists() && exit.Raw != "0", Output: e.Get("output").Raw}
	},
	Masking: host.Masking{Output: "output", Answers: []string{"question"}},
	Encode:  encode,

	Plugin:        plugin{},
	CheckSettings: checkSettings,
	Probe:         host.Probe{Tool: "write", Field: "filePath", Verdict: "verdict"},
}

// start takes every session for a resumed one. The plugin cannot tell, and a new one has nothing to forget.
func start(ctx context.Context, e *host.Event) (host.Reply, error) { return e.Start(ctx, true) }

// decide stops waiting at the signal that the plugin sends when the turn is aborted. The call is still recorded.
func decide(ctx context.Context, e *host.Event) (host.Reply, error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	return e.Decide(ctx)
}

func prepare(_ context.Context, u *host.Use) error {
	dir := u.Event.Call.Dir
	switch {
	case u.Call.Tool == "task":
		return checkTask(u)
	case !u.Ignored && !u.System.IsAbs(dir):
		return fmt.Errorf("its directory %q is not an absolute path", dir)
	}
	// No plugin can make sure that opencode's dialog is shown: --auto or an earlier "always" skips it.
	u.Caller = effect.Caller{Unattended: true, Conversation: historyOf(u.Event), StartDir: dir}
	if u.Call.Op == effect.OpShell {
		u.Caller.Wrapper = wrapper{u.PlainWrapper()}
	}
	return nil
}

// endOfRun stands between what the shell runs and what it never reaches.
const endOfRun = " || exit\n"

// wrapper rewrites a shell call.
type wrapper struct{ launch.Wrapper }

// Wrap keeps the command in plain sight after the shell has been replaced, so
// that opencode still holds it to the user's deny rules.
func (w wrapper) Wrap(launcher []string) (string, bool) {
	confined, ok := w.Wrapper.Wrap(launcher)
	command := "exec " + confined + endOfRun + w.Command
	return command, ok && len(command) <= launch.MaxWrapped
}

// A reply is the type Reply in plugin/stile.ts.
type reply struct {
	ForUser  string            `json:"forUser"`
	ForAgent string            `json:"forAgent,omitempty"`
	Verdict  string            `json:"verdict,omitempty"`
	Reason   string            `json:"reason,omitempty"`
	Grants   []string          `json:"grants,omitempty"`
	Args     map[string]string `json:"args,omitempty"`
	Output   json.RawMessage   `json:"output,omitempty"`
}

func encode(e *host.Event, r host.Reply) []byte {
	out := reply{ForAgent: r.ForAgent, Output: r.Output}
	switch d := r.Decision; {
	case d == nil && e.Hook().Kind == host.BeforeCall: // it goes on to opencode's own checks
		out.Verdict, out.Args = "allow", r.Pinned
	case d != nil && d.Action.Runs():
		out.Verdict, out.Args, out.Grants = "allow", r.Pinned, []string{"external_directory", permission(e.Call.Tool)}
	case d != nil:
		out.Verdict, out.Reason = "deny", display.Line(d.Reason)
		if d.Request != "" && d.By != effect.ByPerson {
			r.ForUser = append(r.ForUser, "a call needs your approval: see `stile approvals`")
		}
	}
	out.ForUser = r.Notice()
	return host.JSON(out)
}

// permission returns the name under which opencode asks about a tool.
func permission(tool string) string {
	switch tool {
	case "write", "multiedit", "apply_patch":
		return "edit"
	case "read_mcp_resource":
		return "read"
	}
	return tool
}
