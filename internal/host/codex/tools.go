package codex

import (
	"encoding/json"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
)

const (
	shellTool = "Bash"
	patchTool = "apply_patch"
)

// Call implements [host.Host].
func (Host) Call(tool string, input json.RawMessage, dir string) (effect.Call, bool, error) {
	call := effect.Call{Host: name, Dir: dir, Tool: tool, Input: input}
	if leftToCodex(tool) {
		return call, false, nil
	}
	in := host.ReadInput(tool, input)
	switch tool {
	case shellTool:
		call.Op, call.Command, call.OpenInput = effect.OpShell, in.Need("command"), true
		if runtime.GOOS == "windows" {
			call.Op = effect.OpPowerShell
		}
	case patchTool:
		call.Op, call.Patch = effect.OpPatch, in.Need("command")
	case "view_image":
		call.Op, call.Path = effect.OpRead, in.Path("path", func(written string) string { return written })
	case "webrun":
		call.Op, call.Pattern = effect.OpLookup, in.Raw
	case "read_mcp_resource":
		call.App = in.Need("server")
	default:
		// The tool may run its command anywhere, or mean something else by it, so it stays unknown.
		call.Command = commandOf(input)
		if named, ok := strings.CutPrefix(tool, "mcp__"); ok {
			call.App, _, _ = strings.Cut(named, "__")
		}
	}
	return call, true, in.Err()
}

func commandOf(input json.RawMessage) string { return gjson.GetBytes(input, "command").Str }

// speaksAsUser reports whether a call sends input to the session's main agent. The
// transcript cannot tell that from the user's messages, which a judge trusts.
func speaksAsUser(call effect.Call) bool {
	bare := func(id string) string { return strings.ReplaceAll(strings.ToLower(id), "-", "") }
	return strings.HasSuffix(call.Tool, "send_input") && call.Session != "" &&
		strings.Contains(bare(gjson.GetBytes(call.Input, "target").Str), bare(call.Session))
}

// leftToCodex reports whether a tool only keeps the host's books, opens one of
// its dialogs, or starts an agent whose own calls come to the hook.
func leftToCodex(tool string) bool {
	// The hook is given a tool's namespace and name with nothing between them.
	for _, namespace := range [...]string{"collaboration", "multi_agent_v1", "goals", "message_user", "clock"} {
		tool = strings.TrimPrefix(tool, namespace)
	}
	switch tool {
	case "update_plan", "create_goal", "get_goal", "update_goal", "curr_time", "sleep", "get_context_remaining",
		"request_user_input", "request_user_input_async", "send_message_to_user_async", "send_user_message_async",
		"request_permissions", "request_plugin_install", "list_available_plugins_to_install",
		"tool_search", "list_mcp_resources", "list_mcp_resource_templates", "list_agent_models",
		"spawn_agent", "send_input", "send_message", "followup_task", "wait_agent", "list_agents",
		"interrupt_agent", "resume_agent", "close_agent":
		return true
	}
	return false
}
