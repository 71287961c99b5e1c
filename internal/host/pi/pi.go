// Package pi is the adapter for the pi coding agent. The extension in
// ./extension relays pi's events to it, and draws what it is told to.
package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/ui/slash"
)

const name = "pi"

// The events that stile answers: pi's own, and then the extension's.
const (
	toolCall        = "tool_call"
	toolResult      = "tool_result"
	sessionStart    = "session_start"
	sessionShutdown = "session_shutdown"

	slashCommand = "command"
	completion   = "complete"
)

// New returns the table for pi. Its `/stile status` reports on all the hosts.
func New(all func() []*host.Host) *host.Host { return table(all, nil) }

// table is for one talk with ext, or with nil for events that get only a reply.
func table(all func() []*host.Host, ext *extension) *host.Host {
	return &host.Host{
		Name:       name,
		Title:      name,
		Paths:      agentpaths.Pi,
		Guidance:   []string{".pi/agent/AGENTS.override.md", ".pi/agent/AGENTS.md", ".pi/agent/CLAUDE.md"},
		LendsLLM:   true,
		LendsQuick: true,

		Fields:   host.Fields{Event: "type", Session: "session", CallID: "toolCallId", Dir: "cwd", Tool: "toolName", Input: "input"},
		Hooks:    []host.Hook{{Name: toolCall, Kind: host.BeforeCall}, {Name: toolResult, Kind: host.AfterCall}},
		Unlisted: host.Hook{Kind: host.HostSpecific},

		Tools: tools,
		// A codemode script can do nothing but call other tools, and each of those calls comes to the hook.
		Ignored: []string{"codemode", "tool_search", "list_mcp_resources", "list_mcp_resource_templates"},
		Resolve: toolFile,

		Prepare: func(ctx context.Context, u *host.Use) error {
			hook{u.Event, ext}.prepare(ctx, u)
			return nil
		},
		Result: func(e *host.Event) host.Result {
			return host.Result{Failed: e.Get("isError").Bool(), Unjudged: e.Get("unjudged").Bool(), Output: e.Get("output").Raw}
		},
		Masking: host.Masking{Output: "output"},
		Encode:  func(_ *host.Event, r host.Reply) []byte { return host.JSON(replyOf(r)) },
		Answer:  func(ctx context.Context, e *host.Event) ([]byte, error) { return hook{e, ext}.answer(ctx, all) },
		Talk:    func(ctx context.Context, in io.Reader, out io.Writer) error { return serveTalk(ctx, all, in, out) },

		Plugin:        plugin{},
		CheckSettings: checkSettings,
		Probe:         host.Probe{Tool: "write", Field: "path", Verdict: "decision"},
	}
}

var tools = map[string]host.Tool{
	"bash":       {Op: effect.OpShell, Command: "command"},
	"powershell": {Op: effect.OpPowerShell, Command: "command"},
	"read":       {Op: effect.OpRead, File: "path", Amend: func(u *host.Use) { u.Call.Path = lookalike(u.Call.Path) }},
	"write":      {Op: effect.OpWrite, File: "path", New: "content"},
	"edit":       {Op: effect.OpEdit, File: "path", Edits: "edits", Old: "oldText", New: "newText"},
	"ls":         {Op: effect.OpList, Folder: "path"},
	"find":       {Op: effect.OpList, Folder: "path", Glob: "pattern"},
	"grep": {Op: effect.OpSearch, Folder: "path", Glob: "glob", Pattern: "pattern", Amend: func(u *host.Use) {
		for strings.HasPrefix(u.Call.Glob, "./") {
			u.Call.Glob = u.Call.Glob[len("./"):]
		}
	}},
}

// A hook answers one event, which is pi's own with what the extension adds from its context.
type hook struct {
	*host.Event
	// extension is nil if nothing can be asked before the reply.
	extension *extension
}

// linked reports whether pi-permission-system is asking, and has the dialog.
func (h hook) linked() bool { return h.Get("linked").Bool() }

// inTerminal is false in pi's other modes: "rpc", "json" and "print".
func (h hook) inTerminal() bool { return h.Get("mode").Str == "tui" }

func (h hook) hasDialogs() bool {
	return h.extension != nil && (h.inTerminal() || h.Get("mode").Str == "rpc")
}

func (h hook) prepare(ctx context.Context, u *host.Use) {
	u.Caller.Unattended = !h.linked() && !h.hasDialogs()
	u.Caller.PassesOn = h.linked()
	if u.Call.Op == effect.OpShell {
		u.Caller.Wrapper = h.setShell(&u.Call)
	}
	if h.extension != nil {
		u.Caller.Conversation, u.Caller.Models = conversation{ctx, h.extension}, h.lent()
		u.Caller.TrustsProject = func() bool {
			trusted, _ := h.extension.ask(ctx, "trusted", nil) // no answer is no trust
			return trusted.Bool()
		}
	}
	if h.hasDialogs() && !h.linked() {
		u.Caller.Approver = h.review
	}
}

// setShell adds what pi's settings do to a command, which its event leaves out.
// The user's own are trusted, as their shell's start-up files are. A project's are judged.
func (h hook) setShell(call *effect.Call) effect.Wrapper {
	prefix, shell := h.foreign("shellCommandPrefix"), h.foreign("shellPath")
	call.Shell = host.FindShell(cmp.Or(h.System.Expand(h.Get("shellPath").Str), "bash"))
	if prefix != "" {
		call.Command = prefix + "\n" + call.Command
	}
	switch {
	case shell != "":
		call.Op = ""
		return nil
	case prefix != "":
		return unwrappable{launch.Wrapper{Binary: h.System.Binary}}
	default:
		return launch.Wrapper{Binary: h.System.Binary, Command: call.Command, Shell: call.Shell}
	}
}

// foreign returns a setting that is in force, unless it is the user's own.
func (h hook) foreign(key string) string {
	inForce := h.Get(key).String()
	if inForce == "" {
		return ""
	}
	if own, err := userSettings(h.System); err == nil && own.Get(key).Str == inForce {
		return ""
	}
	return inForce
}

// unwrappable stands for a command whose prefix pi would run outside the
// sandbox. Unlike no wrapper, it makes the project's tools ask.
type unwrappable struct{ launch.Wrapper }

func (unwrappable) Wrap([]string) (string, bool) { return "", false }

// answer adds the slash command and the footer to what the driver does.
func (h hook) answer(ctx context.Context, all func() []*host.Host) ([]byte, error) {
	if !h.Get("cwd").Exists() {
		here, _ := os.Getwd() // the guard refuses a call without a directory
		h.Call.Dir = h.System.Abs("/", here)
	}
	console := slash.Console{Event: h.Event, Hosts: all, Lent: h.lent(), Models: h.models, Pick: h.extension.pick, Dialogs: h.hasDialogs(), Menus: h.inTerminal()}
	r, err := h.step(ctx, console)
	if err != nil {
		return nil, err
	}
	if h.hasDialogs() && h.Name != toolResult && h.Name != sessionShutdown && h.Name != completion {
		r.Footer, r.Ticking = console.Footer(ctx, h.linked())
	}
	return host.JSON(r), nil
}

func (h hook) step(ctx context.Context, console slash.Console) (reply, error) {
	switch h.Name {
	case sessionStart:
		started, err := console.Begin(ctx, h.Get("judgeFlag").Str, h.Get("bypassFlag").Bool())
		settings, _ := userSettings(h.System) // if they cannot be read, stile guards every call
		r := consoleReply(started)
		r.Link = settings.Get("stile.link").Bool()
		return r, err
	case sessionShutdown:
		return replyOf(host.Reply{}), console.Forget(ctx)
	case slashCommand:
		result, err := console.Run(ctx, strings.Fields(h.Get("text").Str))
		return consoleReply(result), err
	case completion:
		return reply{Type: "reply", Completions: console.Complete(ctx, h.Get("text").Str)}, nil
	}
	common, err := h.Reply(ctx)
	r := replyOf(common)
	switch {
	case common.Decision != nil:
		_, builtIn := tools[h.Call.Tool] // another extension's tool may change its own input as it runs
		r.Lock = builtIn || common.Call.App != ""
	case h.Name == toolCall && h.linked():
		r.Decision = deferred
	case h.Name == toolCall:
		r.Decision = allowed
	}
	return r, err
}

// The decisions on a call. Only a chain link is ever given the last.
const (
	allowed  = "allow"
	denied   = "deny"
	deferred = "defer"
)

// A reply is the last message about an event. extension/hook.ts describes its fields.
type reply struct {
	Type        string          `json:"type"`
	Decision    string          `json:"decision,omitempty"`
	Reason      string          `json:"reason,omitempty"`
	Command     string          `json:"command,omitempty"`
	Output      json.RawMessage `json:"output,omitempty"`
	Note        string          `json:"note,omitempty"`
	Brief       string          `json:"brief,omitempty"`
	Text        string          `json:"text,omitempty"`
	Warning     string          `json:"warning,omitempty"`
	Footer      string          `json:"footer,omitempty"`
	Lock        bool            `json:"lock"`
	Link        bool            `json:"link"`
	Ticking     bool            `json:"ticking"`
	Completions []slash.Option  `json:"completions,omitzero"`
}

func replyOf(r host.Reply) reply {
	decision, reason := r.Verdict(allowed, deferred, denied)
	if decision == deferred { // the chain's dialog leaves the question out
		r.ForUser = append([]string{reason}, r.ForUser...)
	}
	return reply{Type: "reply", Decision: decision, Reason: reason, Command: r.Pinned["command"], Output: r.Output, Note: r.ForAgent, Warning: r.Notice()}
}

func consoleReply(result slash.Result) reply {
	r := replyOf(host.Reply{ForUser: result.Warnings})
	r.Brief, r.Text = result.Briefing, strings.Join(shown(result.Lines...), "\n")
	return r
}

// shown splits texts into lines that are safe to put on a terminal.
func shown(texts ...string) []string {
	lines := []string{}
	for _, text := range texts {
		for line := range strings.Lines(text) {
			lines = append(lines, display.Line(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}
