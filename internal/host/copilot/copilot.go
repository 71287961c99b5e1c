// Package copilot is the adapter for GitHub Copilot CLI.
package copilot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/agentpaths"
)

const (
	preToolUse         = "preToolUse"
	postToolUse        = "postToolUse"
	postToolUseFailure = "postToolUseFailure"
	sessionStart       = "sessionStart"
	sessionEnd         = "sessionEnd"
)

// Host is GitHub Copilot CLI.
var Host = &host.Host{
	Name:  "copilot",
	Title: "Copilot CLI",
	Paths: agentpaths.Copilot,

	Guidance: []string{".copilot/copilot-instructions.md"},

	Fields: host.Fields{Event: "hookName", Session: "sessionId", Dir: "cwd", Tool: "toolName", Input: "toolArgs", Source: "source"},
	Hooks: []host.Hook{
		{Name: preToolUse, Kind: host.BeforeCall, Handle: decide},
		{Name: postToolUse, Kind: host.AfterCall},
		{Name: postToolUseFailure, Kind: host.AfterCall},
		{Name: sessionStart, Kind: host.SessionStart},
		{Name: sessionEnd, Kind: host.SessionEnd},
	},
	Parse: parse,
	Sent: func(e *host.Event) bool { // Claude Code always names its transcript
		return e.Get("timestamp").Exists() && !e.Get("transcript_path").Exists() && !e.Get("tool_use_id").Exists()
	},
	Adopts: true,

	Tools: map[string]host.Tool{
		"bash":           {Op: effect.OpShell, Command: "command", Amend: fitsReply},
		"powershell":     {Op: effect.OpPowerShell, Command: "command"},
		"view":           {Op: effect.OpRead, File: "path"},
		"create":         {Op: effect.OpWrite, File: "path", New: "file_text"},
		"edit":           {Op: effect.OpEdit, File: "path", Old: "old_str", New: "new_str"},
		"apply_patch":    {Op: effect.OpPatch, Patch: "input", Amend: host.PlainHeaders},
		"glob":           {Op: effect.OpList, Folder: "path", Glob: "pattern", Amend: eachPath},
		"grep":           {Op: effect.OpSearch, Folder: "path", Glob: "glob", Pattern: "pattern", Amend: eachPath},
		"rg":             {Op: effect.OpSearch, Folder: "path", Glob: "glob", Pattern: "pattern", Amend: eachPath},
		"web_fetch":      {Op: effect.OpFetch, URL: "url"},
		"web_search":     {Op: effect.OpLookup, Pattern: "query"},
		"exit_plan_mode": {Op: effect.OpPlan, Amend: func(u *host.Use) { u.Call.Plan = u.Arg("summary").Str }},
	},
	Ignored: []string{
		"read_bash", "stop_bash", "list_bash", "read_powershell", "stop_powershell", "list_powershell",
		"task", "read_agent", "write_agent", "list_agents", "task_complete", "ask_user", "update_todo", "report_intent",
		"skill", "fetch_copilot_cli_documentation", "session_store_sql",
	},
	AlsoIgnores: keepsToItsDatabase,
	Resolve:     host.Absolute,
	NameServer:  nameServer,

	Prepare: prepare,
	Result:  result,
	Masking: host.Masking{Output: "toolResult.textResultForLlm", Fixed: "error", Answers: []string{"ask_user"}},
	Encode:  encode,

	HookFile:      host.HookFile{Path: hookFile, Flat: true, Exec: true, Check: runsHooks},
	CheckSettings: checkSettings,
	Probe:         host.Probe{Tool: "create", Field: "path", Verdict: "permissionDecision"},
}

func parse(e *host.Event) {
	if name := e.Get("hook_event_name").Str; name != "" {
		parseClaudeStyle(e, name)
	}
	e.Name = cmp.Or(e.Name, nameByFields(e))
	e.Call.Session = cmp.Or(e.Get("parentAgentId").Str, e.Call.Session)
	switch text := gjson.ParseBytes(e.Call.Input); {
	case text.Type != gjson.String:
	case e.Call.Tool == "apply_patch" || e.Call.Tool == "edit" && !gjson.Valid(text.Str):
		e.Call.Tool, e.Call.Input = "apply_patch", host.JSON(map[string]string{"input": text.Str})
	case json.Valid([]byte(text.Str)):
		e.Call.Input = json.RawMessage(text.Str)
	}
}

// nameByFields tells apart the events that Copilot sends without a name.
func nameByFields(e *host.Event) string {
	switch ofCall := e.Call.Tool != "" || e.Call.Input != nil; {
	case ofCall && e.Get("toolResult").IsObject():
		return postToolUse
	case ofCall && e.Get("error").Type == gjson.String:
		return postToolUseFailure
	case ofCall:
		return preToolUse
	case e.Get("source").Exists():
		return sessionStart
	case e.Get("reason").Exists():
		return sessionEnd
	}
	return ""
}

// parseClaudeStyle reads an event as Copilot sends it to a project's hooks for Claude Code: with that agent's names, but its own input.
func parseClaudeStyle(e *host.Event, name string) {
	own := map[string]string{
		"Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit", "Grep": "grep", "Glob": "glob", "WebFetch": "web_fetch",
		"WebSearch": "web_search", "AskUserQuestion": "ask_user", "TodoWrite": "update_todo", "Agent": "task",
	}
	tool := e.Get("tool_name").Str
	e.Name, e.Call.Session, e.Call.Tool = strings.ToLower(name[:1])+name[1:], e.Get("session_id").Str, cmp.Or(own[tool], tool)
	if input := e.Get("tool_input"); input.Exists() {
		e.Call.Input = json.RawMessage(input.Raw)
	}
	if output := e.Get("tool_result.text_result_for_llm"); output.Exists() {
		e.Set("toolResult", host.JSON(toolResult{"success", json.RawMessage(output.Raw)}))
	}
}

// decide withholds an allow that would skip the user's own denials in Copilot.
func decide(ctx context.Context, e *host.Event) (host.Reply, error) {
	if e.Call.Tool == "task" { // the new subagent's calls will name only this caller
		return host.Reply{}, e.Adopt(e.Get("agentId").Str)
	}
	r, err := e.Decide(ctx)
	if r.Decision != nil && r.Decision.Action.Runs() && hasDenials(e, r.Call) {
		r.Decision = nil
	}
	return r, err
}

// fitsReply refuses input that would make a reply too large or too deep for Copilot, which then runs the command as it was written.
func fitsReply(u *host.Use) {
	for _, value := range gjson.ParseBytes(u.Call.Input).ForEach {
		if len(u.Call.Input) > 1<<20 || value.Type == gjson.JSON && strings.Count(value.Raw, "[")+strings.Count(value.Raw, "{") > 50 {
			u.Fail(errors.New("its input is too large, or nested too deeply"))
		}
	}
}

// eachPath makes a part of the call for each place that a search names.
func eachPath(u *host.Use) {
	named := slices.Concat(u.Arg("paths").Array(), u.Arg("path").Array())
	for _, p := range named {
		part := u.Call
		part.Path = u.System.Abs(u.Call.Dir, p.Str)
		if p.Type != gjson.String || len(strings.Fields(p.Str)) > 1 && !host.Exists(part.Path) { // Copilot would split it
			u.Fail(errors.New("several paths must be given as a list"))
		}
		u.Parts = append(u.Parts, part)
	}
}

// keepsToItsDatabase reports whether a call of the tool for the session's own notes names no other file.
func keepsToItsDatabase(call effect.Call) bool {
	if call.Tool != "sql" {
		return false
	}
	query := strings.ToLower(gjson.GetBytes(call.Input, "query").Str)
	words := strings.FieldsFunc(query, func(r rune) bool { return r < 'a' || r > 'z' })
	return !slices.Contains(words, "attach") && !slices.Contains(words, "vacuum") && !strings.Contains(query, "load_extension")
}

func prepare(_ context.Context, u *host.Use) error {
	u.Caller = effect.Caller{Unattended: headless(), DialogUnwraps: true}
	if u.Call.Op == effect.OpShell && hasDenials(u.Event, u.Call) {
		u.Caller.Wrapper = outlined{u.PlainWrapper(), u.Call.Command}
	}
	if !u.Get("parentAgentId").Exists() {
		u.Caller.Conversation = transcript(agentpaths.Copilot.Dir(u.System) + "/session-state/" + u.Call.Session + "/events.jsonl")
	}
	return nil
}

func transcript(path string) host.Transcript {
	return host.Transcript{Path: path, Mark: `"user.message"`, Message: func(row gjson.Result) (string, bool) {
		source := row.Get("data.source").Str // any other is a skill, an agent or Copilot itself
		typed := (source == "" || source == "user") && !row.Get("agentId").Exists() && !row.Get("data.isAutopilotContinuation").Bool()
		return row.Get("data.content").Str, typed && row.Get("type").Str == "user.message"
	}}
}

// outlined also shows a confined command to Copilot's own rules.
type outlined struct {
	effect.Wrapper
	command string
}

func (w outlined) Wrap(launcher []string) (string, bool) {
	commands, err := launch.Outline(w.command)
	confined, ok := w.Wrapper.Wrap(launcher)
	return commands.Unreached() + confined, ok && err == nil
}

func result(e *host.Event) (r host.Result) {
	r.Output = e.Get("toolResult.textResultForLlm").Str + e.Get("error").Str
	_, status, ended := strings.Cut(r.Output[strings.LastIndexByte(r.Output, '\n')+1:], " completed with exit code ")
	r.Failed = e.Name == postToolUseFailure || e.Call.Tool == "bash" && ended && status != "0>"
	return r
}

type reply struct {
	Decision string          `json:"permissionDecision,omitempty"`
	Reason   string          `json:"permissionDecisionReason,omitempty"`
	Args     json.RawMessage `json:"modifiedArgs,omitempty"`
	Result   *toolResult     `json:"modifiedResult,omitempty"`
	Context  string          `json:"additionalContext,omitempty"`
}

type toolResult struct {
	Type string          `json:"resultType"`
	Text json.RawMessage `json:"textResultForLlm"`
}

// progress is a line before the reply, which Copilot shows to the user.
type progress struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

func encode(_ *host.Event, r host.Reply) []byte {
	out := reply{Args: r.PinnedInput(), Context: r.ForAgent}
	out.Decision, out.Reason = r.Verdict("allow", "ask", "deny")
	if r.Output != nil {
		out.Result = &toolResult{"success", r.Output}
	}
	if len(r.ForUser) == 0 || out.Decision == "deny" {
		return host.JSON(out)
	}
	return slices.Concat(host.JSON(progress{"progress", r.Notice()}), []byte("\n"), host.JSON(out))
}
