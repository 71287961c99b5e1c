// Package pi is the adapter for the pi coding agent. The extension in
// ./extension relays pi's events to it, and draws what it is told to.
package pi

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox"
)

const name = "pi"

// Host is pi.
type Host struct{}

// Name implements [host.Host].
func (Host) Name() string { return name }

// Title implements [host.Host].
func (Host) Title() string { return "pi" }

// The events that stile answers: pi's own, and then the extension's.
const (
	toolCall        = "tool_call"
	toolResult      = "tool_result"
	sessionStart    = "session_start"
	sessionShutdown = "session_shutdown"

	slashCommand = "command"
	completion   = "complete"
)

// An event is pi's own, with what the extension adds from its context.
type event struct {
	gjson.Result
	kind string
	mode string // "tui", "rpc", "json" or "print"
	// linked says that pi-permission-system is asking, and has the dialog.
	linked bool
	call   effect.Call
}

func parse(data []byte) event {
	e := event{Result: gjson.ParseBytes(data), call: effect.Call{Host: name}}
	for key, value := range e.ForEach {
		switch key.Str {
		case "type":
			e.kind = value.Str
		case "mode":
			e.mode = value.Str
		case "linked":
			e.linked = value.Bool()
		case "session":
			e.call.Session = value.Str
		case "cwd":
			e.call.Dir = value.Str
		case "toolCallId":
			e.call.ID = value.Str
		case "toolName":
			e.call.Tool = value.Str
		case "input":
			e.call.Input = []byte(value.Raw)
		}
	}
	return e
}

// A hook answers one event.
type hook struct {
	host.Gate
	event
	// extension is nil if nothing can be asked before the reply.
	extension *extension
}

// Answer implements [host.Host].
func (Host) Answer(ctx context.Context, data []byte) ([]byte, error) {
	return answer(ctx, data, nil)
}

func answer(ctx context.Context, data []byte, ext *extension) ([]byte, error) {
	g, err := host.OpenGate()
	if err != nil {
		return nil, err
	}
	h := hook{g, parse(data), ext}
	if !h.Get("cwd").Exists() {
		here, _ := os.Getwd() // the guard refuses a call without a directory
		h.call.Dir = g.System.Abs("/", here)
	}
	r, err := h.answer(ctx)
	if err != nil {
		return nil, err
	}
	if h.hasDialogs() && h.kind != toolResult && h.kind != sessionShutdown && h.kind != completion {
		r.footer, r.ticking = h.footer(ctx)
	}
	return r.encode(), nil
}

func (h hook) answer(ctx context.Context) (reply, error) {
	switch h.kind {
	case toolCall:
		return h.judge(ctx)
	case toolResult:
		if leftToPi(h.call.Tool) {
			return reply{}, nil
		}
		return reply{note: h.WithNote(h.call, h.confinedNote())}, h.Ran(h.call, !h.Get("isError").Bool())
	case sessionStart:
		return h.start(ctx)
	case sessionShutdown:
		return reply{}, h.forget(ctx)
	case slashCommand:
		return h.obey(ctx, strings.Fields(h.Get("text").Str))
	case completion:
		return reply{completions: h.complete(ctx, h.Get("text").Str)}, nil
	case "":
		return reply{}, errors.New("the event has no type")
	}
	return reply{}, nil // which still brings the footer up to date
}

func (h hook) hasDialogs() bool { return h.extension != nil && (h.mode == "tui" || h.mode == "rpc") }

func (h hook) judge(ctx context.Context) (reply, error) {
	call, opinion, err := translate(h.System, h.call)
	switch {
	case err != nil:
		return reply{}, err
	case !opinion && h.linked:
		return reply{decision: deferred}, nil
	case !opinion:
		return reply{decision: allowed}, nil
	}
	caller := effect.Caller{Unattended: !h.linked && !h.hasDialogs()}
	builtIn := call.Op != "" || call.App != "" // another extension's tool may change its own input as it runs
	if call.Op == effect.OpShell {
		caller.Wrapper = h.setShell(&call)
	}
	if h.extension != nil {
		caller.Conversation, caller.Models = conversation{ctx, h.extension}, h.lent()
	}
	if h.hasDialogs() && !h.linked {
		caller.Approver = h.review
	}
	r := verdict(h.Judge(ctx, call, caller))
	r.lock = builtIn
	return r, nil
}

// confinedNote tells the agent why a command may have failed. One that ends in a
// pipe succeeds all the same, so its output is searched too.
func (h hook) confinedNote() string {
	command := gjson.GetBytes(h.call.Input, "command").Str
	launcher, _, _ := strings.Cut(command, " -- ")
	confined := strings.HasPrefix(launcher, sandbox.Quote([]string{h.System.Binary, "run"}))
	if !confined || !h.Get("isError").Bool() && !sandbox.MayHaveHindered(h.Get("content").Raw) {
		return ""
	}
	return sandbox.Note(launcher + " ")
}

// Refuse implements [host.Host].
func (Host) Refuse(data []byte, cause error) []byte {
	e := parse(data)
	if e.kind != toolCall && e.kind != "" {
		return reply{warnings: []string{cause.Error()}}.encode()
	}
	return verdict(host.Refuse(e.call, cause)).encode()
}
