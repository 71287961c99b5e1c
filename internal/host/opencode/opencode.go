// Package opencode is the adapter for opencode. That has no command hooks, so the
// plugin in plugin/stile.ts sends the events and carries out the replies.
package opencode

import (
	"context"
	"encoding/json"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/sys/display"
)

const name = "opencode"

// Host is opencode.
type Host struct{}

// Name implements [host.Host].
func (Host) Name() string { return name }

// Title implements [host.Host].
func (Host) Title() string { return name }

// The events that the plugin sends.
const (
	startEvent  = "start"
	callEvent   = "call"
	resultEvent = "result"
)

type event struct {
	name string
	// call has the id of the session that the user began, and opencode's own directory.
	call     effect.Call
	setting  setting
	worktree string
	taskRoot string // where the session that a task resumes began
	history  history
	failed   bool
	output   string
}

func parse(data []byte) event {
	e := event{call: effect.Call{Host: name}}
	var own string
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "event":
			e.name = value.Str
		case "root":
			e.call.Session = value.Str
		case "sessionID":
			own = value.Str
		case "callID":
			e.call.ID = value.Str
		case "directory":
			e.call.Dir = value.Str
		case "tool":
			e.call.Tool = value.Str
		case "args":
			e.call.Input = json.RawMessage(value.Raw)
		case "worktree":
			e.worktree = value.Str
		case "taskRoot":
			e.taskRoot = value.Str
		case "shell":
			e.setting.shell = value.Str
		case "servers":
			e.setting.servers = value.Array()
		case "messages":
			e.history.messages = value
		case "failed":
			e.failed = true
		case "exit": // null for a command that was stopped
			e.failed = e.failed || value.Raw != "0"
		case "output":
			e.output = value.Str
		}
	}
	if e.history.subagent = own != e.call.Session; e.history.subagent {
		e.call.ID = own + "/" + e.call.ID // some models number their calls anew in each session
	}
	return e
}

// Answer implements [host.Host].
func (Host) Answer(ctx context.Context, data []byte) ([]byte, error) {
	e := parse(data)
	g, err := host.OpenGate()
	if err != nil {
		return nil, err
	}
	switch e.name {
	case callEvent:
		return judge(ctx, g, e)
	case resultEvent:
		if leftToOpencode(e.call.Tool) {
			return message("", nil), nil
		}
		return message(g.WithNote(e.call, e.confinedNote()), nil), g.Ran(e.call, !e.failed)
	case startEvent:
		// The plugin cannot tell a resumed session from a new one, which has nothing to forget.
		brief, warnings, err := g.Start(ctx, e.call.Session, e.call.Dir, true)
		return message(brief, warnings), err
	}
	return nil, fmt.Errorf("%q is not an event of stile's plugin", e.name)
}

func judge(ctx context.Context, g host.Gate, e event) ([]byte, error) {
	sys := g.System
	call, opinion, err := e.setting.translate(sys, e.call.Tool, e.call.Input, e.call.Dir)
	if err != nil {
		return nil, err
	}
	if !opinion {
		return e.pass(sys)
	}
	call.Session, call.ID = e.call.Session, e.call.ID
	// No plugin can make sure that opencode's dialog is shown: --auto or an earlier "always" skips it.
	caller := effect.Caller{Unattended: true, Conversation: e.history, StartDir: e.call.Dir}
	if call.Op == effect.OpShell {
		caller.Wrapper = wrapper{sandbox.Wrapper{Binary: sys.Binary, Command: call.Command}}
	}
	// The plugin sends this signal when the turn is aborted. The call is still to be recorded.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	return verdict(e.call.Tool, g.Judge(ctx, call, caller)), nil
}

// message is a reply that decides nothing.
func message(forAgent string, forUser []string) host.Object {
	return host.Object(nil).Add("forUser", gjson.AppendJSONString(nil, host.Notice(forUser))).Text("forAgent", forAgent)
}

func verdict(tool string, decision effect.Decision) []byte {
	told := host.ToTell(decision)
	if !decision.Action.Runs() {
		if decision.Request != "" && decision.By != effect.ByPerson {
			told = append(told, "a call needs your approval: see `stile approvals`")
		}
		return message("", told).Text("verdict", "deny").Text("reason", display.Line(decision.Reason))
	}
	grants := append(gjson.AppendJSONString([]byte(`["external_directory",`), permission(tool)), ']')
	reply := message("", told).Text("verdict", "allow").Add("grants", grants)
	if decision.Confined {
		reply = reply.Add("args", host.Object(nil).Text("command", decision.Command))
	}
	return reply
}

// Refuse implements [host.Host].
func (Host) Refuse(data []byte, cause error) []byte {
	e := parse(data)
	if e.name == startEvent || e.name == resultEvent {
		return message("", []string{cause.Error()})
	}
	return verdict(e.call.Tool, host.Refuse(e.call, cause))
}
