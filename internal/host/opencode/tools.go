package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

// A setting is the part of opencode's configuration that gives a call its meaning.
type setting struct {
	shell   string
	servers []gjson.Result // the names of the MCP servers
}

// Call implements [host.Host].
func (Host) Call(tool string, input json.RawMessage, dir string) (effect.Call, bool, error) {
	sys, err := paths.Current()
	if err != nil {
		return effect.Call{}, true, err
	}
	return setting{}.translate(sys, tool, input, dir)
}

func (s setting) translate(sys paths.System, tool string, input json.RawMessage, dir string) (effect.Call, bool, error) {
	call := effect.Call{Host: name, Dir: dir, Tool: tool, Input: input}
	if leftToOpencode(tool) {
		return call, false, nil
	}
	if !sys.IsAbs(dir) {
		return call, true, fmt.Errorf("its directory %q is not an absolute path", dir)
	}
	in := host.ReadInput(tool, input)
	// opencode expands no tilde, and takes ".." out of a relative path before it follows any link.
	locate := func(written string) string {
		if written == "" || sys.IsAbs(written) {
			return written
		}
		return sys.Abs(dir, written)
	}
	var err error
	switch tool {
	case "bash":
		call.Op, call.Command = s.shellOp(sys), in.Need("command")
		if workdir := in.May("workdir"); workdir != "" {
			call.Dir = sys.Real(sys.Abs(dir, workdir))
		}
	case "read", "lsp":
		call.Op, call.Path = effect.OpRead, in.Path("filePath", locate)
	case "write":
		call.Op, call.Path = effect.OpWrite, in.Path("filePath", locate)
		call.Changes = []effect.Change{{New: in.Get("content").Str}}
	case "edit":
		call.Op, call.Path, call.Changes = effect.OpEdit, in.Path("filePath", locate), changes(in.Result)
	case "multiedit":
		call.Op, call.Path, call.Changes = effect.OpEdit, in.Path("filePath", locate), changes(in.Get("edits").Array()...)
	case "apply_patch":
		call.Op, call.Patch = effect.OpPatch, in.Need("patchText")
		err = plainHeaders(call.Patch)
	case "glob":
		call.Op, call.Path, call.Glob = effect.OpList, locate(cmp.Or(in.May("path"), ".")), in.Need("pattern")
	case "list":
		call.Op, call.Path = effect.OpList, sys.Abs(dir, in.May("path"))
	case "grep":
		call.Op, call.Path = effect.OpSearch, searchedFolder(sys, sys.Abs(dir, in.May("path")))
		call.Glob, call.Pattern = in.May("include"), in.Need("pattern")
	case "webfetch":
		call.Op, call.URL = effect.OpFetch, in.Need("url")
	case "websearch", "codesearch":
		call.Op, call.Pattern = effect.OpLookup, in.Need("query")
	case "batch":
		err = errors.New("opencode hides the calls in a batch from stile, so they must be sent one by one")
	default:
		// The tool may run its command anywhere, or mean something else by it, so it stays unknown.
		call.Command = in.Get("command").Str
		call.App, call.Tool = s.mcpName(tool)
	}
	return call, true, cmp.Or(in.Err(), err)
}

// shellOp is empty for a shell whose language stile cannot read.
func (s setting) shellOp(sys paths.System) effect.Op {
	switch program := strings.TrimSuffix(strings.ToLower(path.Base(sys.Abs("/", s.shell))), ".exe"); program {
	case "bash", "zsh", "sh", "dash", "ash", "ksh":
		return effect.OpShell
	case "pwsh", "powershell":
		return effect.OpPowerShell
	case "/", "fish", "nu": // opencode picks the system's shell instead
		if sys.OS == paths.Windows {
			return effect.OpPowerShell
		}
		return effect.OpShell
	}
	return ""
}

// searchedFolder follows opencode, which searches the whole folder of a file that it is given.
func searchedFolder(sys paths.System, named string) string {
	info, err := os.Stat(named)
	switch {
	case err != nil:
		return sys.Dir(named)
	case info.IsDir():
		return named
	}
	return sys.Dir(sys.Real(named))
}

// plainHeaders refuses the one kind of name that leads opencode to another file than
// analysis finds: Codex, which that follows, drops a tab where opencode keeps it.
func plainHeaders(patch string) error {
	for line := range strings.Lines(patch) {
		if line = strings.TrimRight(line, " \t\r\n"); strings.HasPrefix(line, "***") && strings.ContainsFunc(line, unicode.IsControl) {
			return fmt.Errorf("the patch has a control character in the header %q", line)
		}
	}
	return nil
}

func changes(edits ...gjson.Result) []effect.Change {
	all := make([]effect.Change, len(edits))
	for i, edit := range edits {
		all[i] = effect.Change{Old: edit.Get("oldString").Str, New: edit.Get("newString").Str, All: edit.Get("replaceAll").Bool()}
	}
	return all
}

// mcpName turns server_tool into mcp__server__tool, so that one rule serves every host.
// Only the names of the servers tell an MCP tool from any other.
func (s setting) mcpName(tool string) (server, renamed string) {
	renamed = tool
	for _, configured := range s.servers {
		prefix := strings.Map(func(r rune) rune {
			if r == '-' || isWord(r) {
				return r
			}
			return '_'
		}, configured.Str)
		if own, ok := strings.CutPrefix(tool, prefix+"_"); ok && len(prefix) > len(server) {
			server, renamed = prefix, "mcp__"+prefix+"__"+own
		}
	}
	return server, renamed
}

// leftToOpencode reports whether a tool only keeps the host's books, opens one of
// its dialogs, or starts an agent whose own calls come to the hook.
func leftToOpencode(tool string) bool {
	switch tool {
	case "todowrite", "todoread", "question", "plan_enter", "plan_exit", "skill", "invalid", "task",
		"list_mcp_resources", "list_mcp_resource_templates":
		return true
	}
	return false
}

// permission returns the name under which opencode asks about a tool.
func permission(tool string) string {
	switch tool {
	case "write", "multiedit", "apply_patch":
		return "edit"
	case "read_mcp_resource":
		return "read"
	}
	return tool
}
