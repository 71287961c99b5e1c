package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
)

func (c claude) Call(tool string, input json.RawMessage, dir string) (effect.Call, bool, error) {
	call := effect.Call{Host: c.Name(), Dir: dir, Tool: tool, Input: input}
	in := toolInput{tool: tool, Result: gjson.ParseBytes(input)}
	switch {
	case tool == "":
		return call, true, errors.New("the event has no tool_name")
	case leftToClaude(tool, in.Result):
		return call, false, nil
	case !in.IsObject():
		return call, true, fmt.Errorf("the input of %s is not a JSON object", tool)
	}
	switch tool {
	case "Bash":
		call.Op, call.Command = effect.OpShell, in.need("command")
	case "PowerShell":
		call.Op, call.Command = effect.OpPowerShell, in.need("command")
	case "Monitor":
		if in.Get("ws").Exists() && !in.Get("command").Exists() {
			call.Op, call.URL = effect.OpFetch, in.need("ws.url")
		} else {
			call.Op, call.Command = effect.OpShell, in.need("command")
		}
	case "Read":
		call.Op, call.Path = effect.OpRead, in.path("file_path")
	case "Write":
		call.Op, call.Path = effect.OpWrite, in.path("file_path")
		call.Changes = []effect.Change{{New: in.Get("content").Str}}
	case "Edit":
		call.Op, call.Path, call.Changes = effect.OpEdit, in.path("file_path"), changes(in.Result)
	case "MultiEdit":
		call.Op, call.Path, call.Changes = effect.OpEdit, in.path("file_path"), changes(in.Get("edits").Array()...)
	case "NotebookEdit":
		call.Op, call.Path = effect.OpEdit, in.path("notebook_path")
		call.Changes = []effect.Change{{New: in.Get("new_source").Str}}
	case "Glob":
		call.Op, call.Path, call.Glob = effect.OpList, in.folder(dir), in.need("pattern")
	case "Grep":
		call.Op, call.Path, call.Glob, call.Pattern = effect.OpSearch, in.folder(dir), oneGlob(in.may("glob")), in.need("pattern")
	case "WebFetch":
		call.Op, call.URL = effect.OpFetch, in.need("url")
	case "WebSearch":
		call.Op, call.Pattern = effect.OpLookup, in.need("query")
	default:
		// The tool may run its command anywhere, or mean something else by it, so it stays unknown.
		call.Command = in.Get("command").Str
		if named, ok := strings.CutPrefix(tool, "mcp__"); ok {
			call.App, _, _ = strings.Cut(named, "__")
		}
	}
	return call, true, in.err
}

func changes(edits ...gjson.Result) []effect.Change {
	all := make([]effect.Change, len(edits))
	for i, edit := range edits {
		all[i] = effect.Change{Old: edit.Get("old_string").Str, New: edit.Get("new_string").Str}
	}
	return all
}

// leftToClaude reports whether a tool only keeps the host's books, opens one of
// its dialogs, or starts an agent whose own calls come to the hook.
func leftToClaude(tool string, input gjson.Result) bool {
	switch tool {
	case "TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList", "ReportFindings", "StructuredOutput",
		"Agent", "Task", "Workflow", "SendMessage", "ListAgents", "TeamCreate", "TeamDelete",
		"TaskOutput", "TaskStop", "BashOutput", "KillShell", "ReadNotifications", "PushNotification",
		"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ProposeGoal", "ProposeSkills",
		"ShowOnboardingRolePicker", "OfferChromeSetup",
		"Skill", "SlashCommand", "ToolSearch", "ListMcpResourcesTool", "RefreshMcpTools", "WaitForMcpServers",
		"CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "EnterWorktree":
		return true
	case "ExitWorktree":
		return !input.Get("discard_changes").Bool()
	}
	return false
}

// toolInput reads fields and keeps the first fault.
type toolInput struct {
	gjson.Result
	tool string
	err  error
}

func (in *toolInput) need(field string) string {
	value := in.Get(field)
	if value.Type != gjson.String && in.err == nil {
		in.err = fmt.Errorf("the input of %s has no text for %s", in.tool, field)
	}
	return value.Str
}

func (in *toolInput) may(field string) string {
	if in.Get(field).Type == gjson.Null {
		return ""
	}
	return in.need(field)
}

// path trims the field, as Claude Code does before it opens the file.
func (in *toolInput) path(field string) string {
	p := trimSpace(in.need(field))
	if p == "" && in.err == nil {
		in.err = fmt.Errorf("the input of %s has an empty %s", in.tool, field)
	}
	return p
}

func (in *toolInput) folder(dir string) string { return cmp.Or(trimSpace(in.may("path")), dir) }

// trimSpace is JavaScript's trim, which takes a byte order mark for a space too.
func trimSpace(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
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
