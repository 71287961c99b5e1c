// Package gemini is the adapter for Gemini CLI.
package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/display"
)

const name = "gemini"

// Host is Gemini CLI.
type Host struct{}

// Name implements [host.Host].
func (Host) Name() string { return name }

// Title implements [host.Host].
func (Host) Title() string { return "Gemini CLI" }

// The events that stile answers.
const (
	beforeTool   = "BeforeTool"
	afterTool    = "AfterTool"
	sessionStart = "SessionStart"
	sessionEnd   = "SessionEnd"
)

type event struct {
	history  effect.Conversation
	name     string
	time     string
	resumed  bool
	response gjson.Result
	// call is as the event has it: its Dir is the folder where Gemini was started.
	call effect.Call
}

func parse(data []byte) event {
	e := event{call: effect.Call{Host: name}}
	var server gjson.Result
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "hook_event_name":
			e.name = value.Str
		case "timestamp":
			e.time = value.Str
		case "source":
			e.resumed = value.Str == "resume"
		case "session_id":
			e.call.Session = value.Str
		case "transcript_path":
			e.history = transcript(value.Str)
		case "cwd":
			e.call.Dir = value.Str
		case "tool_name":
			e.call.Tool = value.Str
		case "tool_input":
			e.call.Input = json.RawMessage(value.Raw)
		case "mcp_context":
			server = value
		case "tool_response":
			e.response = value
		}
	}
	if app, tool := server.Get("server_name").Str, server.Get("tool_name").Str; app != "" && tool != "" {
		e.call.App, e.call.Tool = app, "mcp__"+app+"__"+tool // as in Claude Code, so that one rule serves every agent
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
	case beforeTool:
		return judge(ctx, g, e)
	case afterTool:
		return conclude(g, e)
	case sessionStart:
		brief, warnings, err := g.Start(ctx, e.call.Session, e.call.Dir, e.resumed)
		return toAgent(brief).Text("systemMessage", host.Notice(warnings)), err
	case sessionEnd:
		return nil, g.End(ctx, e.call.Session)
	case "":
		return nil, errors.New("the event has no hook_event_name")
	}
	return nil, nil
}

func judge(ctx context.Context, g host.Gate, e event) ([]byte, error) {
	sys := g.System
	if !sys.IsAbs(e.call.Dir) {
		return nil, errors.New("the event has no absolute cwd")
	}
	if err := keepsOwnRules(sys, e.call.Dir); err != nil {
		return nil, err
	}
	// Opened here, a new session is not pinned to a call's dir_path. If this fails, so does Judge's try.
	s, _ := session.Open(sys, e.call.Session, e.call.Dir)
	u, err := translate(sys, e.call)
	if mode, _ := s.Mode(); mode == effect.Planning && e.call.Tool == planTool {
		u, err = submittedPlan(sys, e.call)
	}
	if err != nil || len(u.calls) == 0 {
		return nil, err
	}
	call, err := u.strictest(ctx, g)
	if err != nil {
		return nil, err
	}
	call.ID = newID(e)
	caller := effect.Caller{Unattended: !alwaysConfirms(call.Tool) || !hasDialog(), Conversation: e.history}
	if call.Op == effect.OpShell {
		caller.Wrapper = wrapper{Binary: sys.Binary, Command: call.Command}
	}
	decision := g.Judge(ctx, call, caller)
	if decision.Action == effect.Deny {
		return verdict(decision), nil
	}
	if decision.Confined {
		u.pin("command", decision.Command)
	}
	if err := noteID(s, call.Tool, u.input, call.ID); err != nil {
		decision.Warnings = append(decision.Warnings, "the call's result will not be recorded: "+err.Error())
	}
	if !u.pinned {
		return verdict(decision), nil
	}
	return verdict(decision).Add("hookSpecificOutput", host.Object(nil).Add("tool_input", u.input)), nil
}

func verdict(decision effect.Decision) host.Object {
	word, told := "deny", host.ToTell(decision)
	switch {
	case decision.Action.Runs():
		word = "allow"
	case decision.Action.Asks():
		word, told = "ask", append([]string{decision.Reason}, told...) // the dialog leaves the reason out
	}
	return host.Object(nil).Text("decision", word).Text("reason", display.Line(decision.Reason)).Text("systemMessage", host.Notice(told))
}

func toAgent(text string) host.Object {
	return host.Object(nil).Add("hookSpecificOutput", host.Object(nil).Text("additionalContext", text))
}

func conclude(g host.Gate, e event) (reply []byte, err error) {
	if e.call.ID, err = takeID(g.System, e.call); err != nil || e.call.ID == "" {
		return nil, err
	}
	output := e.response.Get("llmContent").String()
	failed := e.response.Get("error").IsObject() ||
		e.call.Tool == shellTool && (strings.Contains(output, "\nExit Code: ") || strings.Contains(output, "\nSignal: "))
	if note := g.WithNote(e.call, confinedNote(e.call, output, failed)); note != "" {
		reply = toAgent(note)
	}
	return reply, g.Ran(e.call, !failed)
}

// Refuse implements [host.Host].
func (Host) Refuse(data []byte, cause error) []byte {
	e := parse(data)
	switch e.name {
	case afterTool, sessionStart, sessionEnd:
		return host.Object(nil).Text("systemMessage", host.Notice([]string{cause.Error()}))
	}
	return verdict(host.Refuse(e.call, cause))
}
