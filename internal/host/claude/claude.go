// Package claude is the adapter for Claude Code.
package claude

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
)

const name = "claude"

// Host is Claude Code.
type Host struct{}

// Name implements [host.Host].
func (Host) Name() string { return name }

// Title implements [host.Host].
func (Host) Title() string { return "Claude Code" }

// The events that stile answers.
const (
	preToolUse         = "PreToolUse"
	postToolUse        = "PostToolUse"
	postToolUseFailure = "PostToolUseFailure"
	sessionStart       = "SessionStart"
	sessionEnd         = "SessionEnd"
	configChange       = "ConfigChange"
)

type event struct {
	name       string
	planning   bool
	unattended bool
	resumed    bool
	file       string // the settings file that changed
	output     string // what a tool answered, as JSON
	call       effect.Call
	history    transcript
}

func parse(data []byte) event {
	e := event{call: effect.Call{Host: name}}
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "hook_event_name":
			e.name = value.Str
		case "permission_mode":
			e.planning, e.unattended = value.Str == "plan", value.Str == "dontAsk"
		case "source":
			e.resumed = value.Str == "resume"
		case "file_path":
			e.file = value.Str
		case "session_id":
			e.call.Session = value.Str
		case "transcript_path":
			e.history.path = value.Str
		case "prompt_id":
			e.history.prompt = value.Str
		case "agent_id":
			e.history.subagent = value.Str != ""
		case "tool_use_id":
			e.call.ID = value.Str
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
	case postToolUse, postToolUseFailure:
		if e.call.Tool != planTool && leftToClaude(e.call.Tool, gjson.ParseBytes(e.call.Input)) {
			return nil, nil
		}
		return e.toAgent(g.WithNote(e.call, e.confinedNote())), g.Ran(e.call, e.name == postToolUse)
	case sessionStart:
		brief, warnings, err := g.Start(ctx, e.call.Session, e.call.Dir, e.resumed)
		output := host.Object(nil).Text("hookEventName", sessionStart).Text("additionalContext", brief)
		return host.Object(nil).Add("hookSpecificOutput", output).Text("systemMessage", host.Notice(warnings)), err
	case sessionEnd:
		return nil, g.End(ctx, e.call.Session)
	case configChange:
		return nil, staysGuarded(g.System, e)
	case "":
		return nil, errors.New("the event has no hook_event_name")
	}
	return nil, nil
}

func (h Host) judge(ctx context.Context, g host.Gate, e event) ([]byte, error) {
	sys := g.System
	call, opinion, err := h.Call(e.call.Tool, e.call.Input, e.call.Dir)
	if err != nil || !opinion && !concernsMode(sys, &call, e.call.Session) {
		return nil, err
	}
	call.Session, call.ID = e.call.Session, e.call.ID
	caller := effect.Caller{Unattended: e.unattended || printing(), Conversation: e.history, Models: lend(sys, call.Session, call.Dir, hookLaunch)}
	if strayed(sys, call.Dir) {
		caller.StartDir = sys.Home // which gives a new session no workspace
	}
	if call.Op == effect.OpShell {
		caller.Wrapper = wrapper{sys, call, e.planning || leavesSandbox(call.Input)}
	}
	decision := g.Judge(ctx, call, caller)
	if decision.Action.Runs() && call.Op != effect.OpPlan && e.needsOwnCheck(decision) {
		return host.Object(nil).Text("systemMessage", host.Notice(host.ToTell(decision))), nil
	}
	return verdict(call, decision), nil
}

// printing reports whether Claude Code was started with -p and no tool to stand in for its dialog.
func printing() bool {
	if os.Getenv("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli" {
		return false
	}
	args, _ := os.ReadFile("/proc/" + os.Getenv("CLAUDE_PID") + "/cmdline") // only Linux tells
	return !strings.Contains(string(args), "\x00--permission-prompt-tool")
}

// needsOwnCheck reports whether an allow would skip the check by which Claude
// Code holds an agent to plan mode or to its sandbox.
func (e event) needsOwnCheck(decision effect.Decision) bool {
	return e.planning && !decision.OnlyReads() || leavesSandbox(e.call.Input)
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
	case sys.InTemp(dir) && !sys.Within(dir, sys.Home):
		return false // temp is more open than a workspace
	}
	dir = sys.Real(dir)
	return !slices.ContainsFunc(session.Discover(sys, began).Roots, func(root string) bool { return sys.Within(dir, root) })
}

func verdict(call effect.Call, decision effect.Decision) []byte {
	permission := "deny"
	switch decision.Action {
	case effect.Allow, effect.Notify:
		permission = "allow"
	case effect.Review, effect.Ask:
		permission = "ask"
	}
	output := host.Object(nil).
		Text("hookEventName", preToolUse).
		Text("permissionDecision", permission).
		Text("permissionDecisionReason", display.Line(decision.Reason))
	switch {
	case decision.Confined:
		output = output.Add("updatedInput", withCommand(call.Input, decision.Command))
	case call.Op == effect.OpPlan && decision.Action.Runs(): // which answers Claude Code's own dialog too
		output = output.Add("updatedInput", call.Input)
	}
	return host.Object(nil).Add("hookSpecificOutput", output).Text("systemMessage", host.Notice(host.ToTell(decision)))
}

// Refuse implements [host.Host].
func (Host) Refuse(data []byte, cause error) []byte {
	e := parse(data)
	switch e.name {
	case postToolUse, postToolUseFailure, sessionStart, sessionEnd:
		return host.Object(nil).Text("systemMessage", host.Notice([]string{cause.Error()}))
	case configChange:
		why := "this change of settings was not loaded: " + cause.Error()
		e.call.Tool, e.call.Op, e.call.Path = configChange, effect.OpEdit, e.file
		host.Record(e.call, effect.Decision{Risk: effect.Critical, Rule: effect.GuardTamper, Reason: why})
		why = host.Notice([]string{why})
		return host.Object(nil).Text("decision", "block").Text("reason", why).Text("systemMessage", why)
	}
	return verdict(e.call, host.Refuse(e.call, cause))
}
