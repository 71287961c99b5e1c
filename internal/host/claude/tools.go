package claude

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
)

// Call implements [host.Host].
func (Host) Call(tool string, input json.RawMessage, dir string) (effect.Call, bool, error) {
	call := effect.Call{Host: name, Dir: dir, Tool: tool, Input: input}
	in := host.ReadInput(tool, input)
	if leftToClaude(tool, in.Result) {
		return call, false, nil
	}
	switch tool {
	case "Bash":
		call.Op, call.Command = effect.OpShell, in.Need("command")
	case "PowerShell":
		call.Op, call.Command = effect.OpPowerShell, in.Need("command")
	case "Monitor":
		if in.Get("ws").Exists() && !in.Get("command").Exists() {
			call.Op, call.URL = effect.OpFetch, in.Need("ws.url")
		} else {
			call.Op, call.Command = effect.OpShell, in.Need("command")
		}
	case "Read":
		call.Op, call.Path = effect.OpRead, in.Path("file_path", host.TrimSpace)
	case "Write":
		call.Op, call.Path = effect.OpWrite, in.Path("file_path", host.TrimSpace)
		call.Changes = []effect.Change{{New: in.Get("content").Str}}
	case "Edit":
		call.Op, call.Path, call.Changes = effect.OpEdit, in.Path("file_path", host.TrimSpace), changes(in.Result)
	case "MultiEdit":
		call.Op, call.Path, call.Changes = effect.OpEdit, in.Path("file_path", host.TrimSpace), changes(in.Get("edits").Array()...)
	case "NotebookEdit":
		call.Op, call.Path = effect.OpEdit, in.Path("notebook_path", host.TrimSpace)
		call.Changes = []effect.Change{cellChange(in.Result)}
	case "Glob":
		call.Op, call.Path, call.Glob = effect.OpList, folder(in, dir), in.Need("pattern")
	case "Grep":
		call.Op, call.Path, call.Glob, call.Pattern = effect.OpSearch, folder(in, dir), oneGlob(in.May("glob")), in.Need("pattern")
	case "WebFetch":
		call.Op, call.URL = effect.OpFetch, in.Need("url")
	case "WebSearch":
		call.Op, call.Pattern = effect.OpLookup, in.Need("query")
	default:
		// The tool may run its command anywhere, or mean something else by it, so it stays unknown.
		call.Command = in.Get("command").Str
		if named, ok := strings.CutPrefix(tool, "mcp__"); ok {
			call.App, _, _ = strings.Cut(named, "__")
		}
	}
	return call, true, in.Err()
}

func folder(in *host.Input, dir string) string { return cmp.Or(host.TrimSpace(in.May("path")), dir) }

func changes(edits ...gjson.Result) []effect.Change {
	all := make([]effect.Change, len(edits))
	for i, edit := range edits {
		all[i] = effect.Change{Old: edit.Get("old_string").Str, New: edit.Get("new_string").Str, All: edit.Get("replace_all").Bool()}
	}
	return all
}

func cellChange(edit gjson.Result) effect.Change {
	change := effect.Change{New: edit.Get("new_source").Str, Cell: edit.Get("cell_id").Str}
	switch edit.Get("edit_mode").Str {
	case "insert": // the id is that of the cell before
		change.Cell = ""
	case "delete":
		change.New = ""
	}
	return change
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
