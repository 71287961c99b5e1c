// Package codex is the adapter for OpenAI's Codex.
package codex

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/display"
)

const name = "codex"

// Host is Codex.
type Host struct{}

// Name implements [host.Host].
func (Host) Name() string { return name }

// Title implements [host.Host].
func (Host) Title() string { return "Codex" }

// The events that stile answers.
const (
	preToolUse        = "PreToolUse"
	permissionRequest = "PermissionRequest"
	postToolUse       = "PostToolUse"
	sessionStart      = "SessionStart"
)

type event struct {
	name    string
	mode    string // Codex's own permission mode
	resumed bool
	remote  bool   // the tool works on another machine
	parent  string // the shell call in which Codex found this patch
	output  string // what a tool answered, as JSON
	call    effect.Call
	history transcript
}

func parse(data []byte) event {
	e := event{call: effect.Call{Host: name}}
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "hook_event_name":
			e.name = value.Str
		case "permission_mode":
			e.mode = value.Str
		case "source":
			e.resumed = value.Str == "resume"
		case "session_id":
			e.call.Session = value.Str
		case "transcript_path":
			e.history.path = value.Str
		case "turn_id":
			e.history.turn = value.Str
		case "agent_id":
			e.history.subagent = value.Str != ""
		case "tool_use_id":
			e.call.ID = value.Str
		case "parent_tool_use_id":
			e.parent = value.Str
		case "tool_target_is_remote":
			e.remote = value.Bool()
		case "cwd":
			e.call.Dir = value.Str
		case "tool_name":
			e.call.Tool = value.Str
		case "tool_response":
			e.output = value.Raw
		case "tool_input":
			e.call.Input = json.RawMessage(value.Raw)
		}
	}
	return e
}

// mayPrompt is false where Codex never asks, and so lets no command out of its sandbox.
func (e event) mayPrompt() bool { return e.mode != "bypassPermissions" }

// Answer implements [host.Host].
func (h Host) Answer(ctx context.Context, data []byte) ([]byte, error) {
	e := parse(data)
	g, err := host.OpenGate()
	if err != nil {
		return nil, err
	}
	switch e.name {
	case preToolUse:
		return h.judge(ctx, g, e)
	case permissionRequest:
		return e.skipPrompt(g.System), nil
	case postToolUse:
		return e.ran(g)
	case sessionStart:
		brief, warnings, err := g.Start(ctx, e.call.Session, e.call.Dir, e.resumed)
		return e.reply(host.Object(nil).Text("additionalContext", brief), warnings), err
	case "":
		return nil, errors.New("the event has no hook_event_name")
	}
	return nil, nil
}

func (h Host) judge(ctx context.Context, g host.Gate, e event) ([]byte, error) {
	if speaksAsUser(e.call) {
		refusal := effect.Decision{Risk: effect.Critical, Rule: effect.GuardTamper, Reason: "A message to the main agent would pass for the user's own words. " +
			"Put it in your answer instead. [" + string(effect.GuardTamper) + "]"}
		host.Record(e.call, refusal)
		return e.verdict(refusal), nil
	}
	call, opinion, err := h.Call(e.call.Tool, e.call.Input, e.call.Dir)
	if err != nil || !opinion {
		return nil, err
	}
	call.Session, call.ID = e.call.Session, e.call.ID
	caller := effect.Caller{Unattended: true, Conversation: e.history} // Codex runs a call whose hook asks
	if _, err := session.Find(g.System, call.Session); err != nil {
		e.pinLate(g)
	}
	switch {
	case e.remote:
		call.Op = ""
	case call.Op == effect.OpShell:
		e.history.complete(&call)
		caller.Wrapper = wrapper{sandbox.Wrapper{Binary: g.System.Binary, Command: call.Command}, g.System, e}
	}
	kept := notesOf(g.System, call.Session)
	if e.parent != "" {
		if cleared, ok := kept.take(e.parent); ok && cleared.covers(g.Check(ctx, call)) {
			return nil, errors.Join(kept.put(e.parent, cleared), kept.expectPrompt(e, call.Patch, cleared))
		}
	}
	decision := g.Judge(ctx, call, caller)
	if err := kept.record(e, call, decision); err != nil {
		decision.Warnings = append(decision.Warnings, "Codex may ask about this call again: "+err.Error())
	}
	return e.verdict(decision), nil
}

// pinLate pins a session whose start stile missed where it began, since a call's
// directory is the agent's choice. If this fails, so does Judge's try.
func (e event) pinLate(g host.Gate) {
	if began := e.history.origin().Get("cwd").Str; g.System.IsAbs(began) {
		_, _ = session.Open(g.System, e.call.Session, began)
	}
}

// verdict says nothing of a call that runs as it is: Codex takes a bare allow for a failure.
func (e event) verdict(decision effect.Decision) []byte {
	var output host.Object
	switch {
	case !decision.Action.Runs():
		output = output.Text("permissionDecision", "deny").Text("permissionDecisionReason", display.Line(decision.Reason))
	case decision.Confined:
		output = output.Text("permissionDecision", "allow").Add("updatedInput", host.Object(nil).Text("command", decision.Command))
	}
	return e.reply(output, host.ToTell(decision))
}

// reply is nil if there is nothing to say to Codex or to the user.
func (e event) reply(output host.Object, messages []string) []byte {
	var reply host.Object
	if output != nil {
		reply = reply.Add("hookSpecificOutput", output.Text("hookEventName", e.name))
	}
	return reply.Text("systemMessage", host.Notice(messages))
}

func (e event) ran(g host.Gate) ([]byte, error) {
	if leftToCodex(e.call.Tool) {
		return nil, nil
	}
	kept, command := notesOf(g.System, e.call.Session), commandOf(e.call.Input)
	kept.take(e.promptKey(command))
	kept.take(e.call.ID)
	if _, settled := kept.take(e.parent); settled {
		e.call.ID = e.parent // which gets no result of its own
	}
	status := 0 // of other tools, Codex reports only those that succeed
	if e.call.Tool == shellTool {
		status = e.history.exitStatus(e.call.ID)
	}
	note := host.Object(nil).Text("additionalContext", g.WithNote(e.call, e.confinedNote(g.System, command, status)))
	return e.reply(note, nil), g.Ran(e.call, status == 0)
}

// Refuse implements [host.Host].
func (Host) Refuse(data []byte, cause error) []byte {
	e := parse(data)
	switch e.name {
	case permissionRequest, postToolUse, sessionStart:
		return e.reply(nil, []string{cause.Error()})
	}
	e.name = preToolUse
	return e.verdict(host.Refuse(e.call, cause))
}
