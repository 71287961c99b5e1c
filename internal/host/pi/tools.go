package pi

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

// Call implements [host.Host].
func (Host) Call(tool string, input json.RawMessage, dir string) (effect.Call, bool, error) {
	call := effect.Call{Host: name, Dir: dir, Tool: tool, Input: input}
	sys, err := paths.Current()
	if err != nil {
		return call, true, err
	}
	return translate(sys, call)
}

// translate fills in what the call's tool does with its input.
func translate(sys paths.System, call effect.Call) (_ effect.Call, opinion bool, err error) {
	if leftToPi(call.Tool) {
		return call, false, nil
	}
	in := host.ReadInput(call.Tool, call.Input)
	file := func() string { return in.Path("path", func(written string) string { return written }) }
	folder := func() string { return cmp.Or(in.May("path"), ".") }
	switch call.Tool {
	case "bash":
		call.Op, call.Command = effect.OpShell, in.Need("command")
	case "powershell":
		call.Op, call.Command = effect.OpPowerShell, in.Need("command")
	case "read":
		call.Op, call.Path = effect.OpRead, file()
	case "write":
		call.Op, call.Path, call.Changes = effect.OpWrite, file(), []effect.Change{{New: in.Get("content").Str}}
	case "edit":
		call.Op, call.Path = effect.OpEdit, file()
		for _, edit := range in.Get("edits").Array() {
			call.Changes = append(call.Changes, effect.Change{Old: edit.Get("oldText").Str, New: edit.Get("newText").Str})
		}
	case "ls":
		call.Op, call.Path = effect.OpList, folder()
	case "find":
		call.Op, call.Path, call.Glob = effect.OpList, folder(), in.Need("pattern")
	case "grep":
		call.Op, call.Path, call.Glob, call.Pattern = effect.OpSearch, folder(), in.May("glob"), in.Need("pattern")
		for strings.HasPrefix(call.Glob, "./") {
			call.Glob = call.Glob[len("./"):]
		}
	default:
		// The tool may run its command anywhere, or mean something else by it, so it stays unknown.
		call.Command = in.Get("command").Str
		if named, ok := strings.CutPrefix(call.Tool, "mcp__"); ok {
			call.App, _, _ = strings.Cut(named, "__")
		}
	}
	if call.Path != "" {
		call.Path, err = resolve(sys, call.Dir, call.Path)
	}
	if call.Op == effect.OpRead {
		call.Path = lookalike(call.Path)
	}
	return call, true, cmp.Or(in.Err(), err)
}

// leftToPi reports whether a tool only lists other tools, or runs a script that
// can do nothing but call them. Each of those calls comes to the hook.
func leftToPi(tool string) bool {
	switch tool {
	case "codemode", "tool_search", "list_mcp_resources", "list_mcp_resource_templates":
		return true
	}
	return false
}
