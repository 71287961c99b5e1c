package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	shellTool  = "run_shell_command"
	searchTool = "grep_search"
	planTool   = "exit_plan_mode"
)

// Call implements [host.Host]. A tool that is given several files or addresses stays unknown here.
func (Host) Call(tool string, input json.RawMessage, dir string) (effect.Call, bool, error) {
	call := effect.Call{Host: name, Dir: dir, Tool: tool, Input: input}
	sys, err := paths.Current()
	if err != nil {
		return call, true, err
	}
	u, err := translate(sys, call)
	if len(u.calls) == 1 {
		call = u.calls[0]
	}
	return call, len(u.calls) > 0, err
}

// A use of a tool is a call for each file or address in it, and none if stile has no opinion.
type use struct {
	sys   paths.System
	root  string // where Gemini was started
	calls []effect.Call
	// input is what the tool must run with. It is pinned where Gemini would
	// otherwise do something else than what was judged.
	input  json.RawMessage
	pinned bool
	err    error
}

func translate(sys paths.System, call effect.Call) (use, error) {
	u := use{sys: sys, root: call.Dir, input: call.Input}
	in := host.ReadInput(call.Tool, call.Input)
	if leftToGemini(call.Tool) {
		return u, nil
	}
	switch call.Tool {
	case shellTool:
		call.Op, call.Dir, call.Command = effect.OpShell, u.shellFolder(in.May("dir_path")), u.command(in.Need("command"))
	case "read_file":
		call.Op, call.Path = effect.OpRead, in.Path("file_path", u.file)
	case "write_file":
		call.Op, call.Path = effect.OpWrite, in.Path("file_path", u.file)
		call.Changes = []effect.Change{{New: in.Get("content").Str}}
	case "replace":
		change := effect.Change{Old: in.Get("old_string").Str, New: in.Get("new_string").Str, All: in.Get("allow_multiple").Bool() || in.Get("expected_replacements").Int() > 1}
		resolve := u.editedFile
		if change.Old == "" { // which creates the file
			resolve = u.file
		}
		call.Op, call.Path, call.Changes = effect.OpEdit, in.Path("file_path", resolve), []effect.Change{change}
	case "save_memory":
		call.Op, call.Path, call.Changes = effect.OpEdit, configFolder(sys)+"/GEMINI.md", []effect.Change{{New: in.Need("fact")}}
	case "list_directory":
		call.Op, call.Path = effect.OpList, sys.Abs(u.root, in.Need("dir_path"))
	case "glob":
		call.Op, call.Path, call.Glob = effect.OpList, u.decoded(in.May("dir_path")), in.Need("pattern")
	case searchTool:
		call.Op, call.Path, call.Glob, call.Pattern = effect.OpSearch, u.decoded(in.May("dir_path")), searchedGlob(in), in.Need("pattern")
	case "google_web_search":
		call.Op, call.Pattern = effect.OpLookup, in.Need("query")
	case "web_fetch":
		u.fetch(call, in)
	case "read_many_files":
		u.readMany(call, in)
	default:
		// The tool may run its command anywhere, or mean something else by it, so it stays unknown.
		call.Command = in.Get("command").Str
		if named, ok := strings.CutPrefix(call.Tool, "mcp_"); ok && call.App == "" {
			call.App, _, _ = strings.Cut(named, "_")
		}
	}
	if len(u.calls) == 0 {
		u.calls = []effect.Call{call}
	}
	return u, cmp.Or(in.Err(), u.err)
}

// leftToGemini reports whether a tool only keeps the host's books, opens one of
// its dialogs, or starts an agent whose own calls come to the hook.
func leftToGemini(tool string) bool {
	switch tool {
	case "write_todos", "update_topic", "complete_task", "ask_user", "enter_plan_mode", planTool,
		"tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize",
		"invoke_agent", "activate_skill", "get_internal_docs", "list_mcp_resources", "list_background_processes", "read_background_output":
		return true
	}
	return false
}

// pin keeps the rest of the input, since the new one replaces it whole.
func (u *use) pin(field, text string) {
	input := host.Object(nil).Text(field, text)
	for key, value := range gjson.ParseBytes(u.input).ForEach {
		if key.Str != field {
			input = input.Add(key.Str, []byte(value.Raw))
		}
	}
	u.input, u.pinned = json.RawMessage(input), true
}

// searchedGlob has a glob stand in for no_ignore, since both reach what git ignores.
func searchedGlob(in *host.Input) string {
	glob := in.May("include_pattern")
	if in.Get("no_ignore").Bool() && (glob == "" || glob[0] == '!') {
		return "*"
	}
	return glob
}

// fetch takes both fields, since a setting decides which of them Gemini reads.
func (u *use) fetch(call effect.Call, in *host.Input) {
	add := func(address string) {
		call.Op, call.URL = effect.OpFetch, strings.NewReplacer(`\`, "/", "\t", "", "\n", "", "\r", "").Replace(address) // as browsers read it
		u.calls = append(u.calls, call)
	}
	if address := host.TrimSpace(in.May("url")); address != "" {
		add(address)
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(in.May("prompt"), "\ufeff", " ")) {
		if strings.Contains(word, "://") {
			add(word)
		}
	}
}

// readMany takes each glob for a search that matches every line.
func (u *use) readMany(call effect.Call, in *host.Input) {
	for _, included := range in.Get("include").Array() {
		one, pattern := call, strings.ReplaceAll(included.Str, `\`, "/")
		one.Op, one.Path = effect.OpRead, u.sys.Abs(u.root, pattern)
		if info, err := os.Stat(one.Path); err != nil || info.IsDir() {
			folder, glob := doublestar.SplitPattern(pattern)
			one.Op, one.Path, one.Glob, one.Pattern = effect.OpSearch, u.sys.Abs(u.root, folder), glob, "."
			if strings.Contains(glob, "..") || strings.Contains(pattern, "(") || strings.Contains(glob, "{/") || strings.Contains(glob, ",/") {
				one = call // such a glob may lead anywhere
			}
		}
		u.calls = append(u.calls, one)
	}
}

func submittedPlan(sys paths.System, call effect.Call) (use, error) {
	file := sys.Abs(plansFolder(), host.TrimSpace(gjson.GetBytes(call.Input, "plan_filename").Str))
	if !sys.IsAbs(plansFolder()) || !sys.Within(sys.Real(file), sys.Real(plansFolder())) {
		return use{}, errors.New("the plan is not in Gemini's plans folder")
	}
	plan, err := textfile.Read(file)
	if err != nil {
		return use{}, fmt.Errorf("the plan %s cannot be read: %w", file, err)
	}
	call.Op, call.Plan = effect.OpPlan, string(plan)
	return use{calls: []effect.Call{call}, input: call.Input}, nil
}

// strictest returns the call whose decision speaks for all. An answer about one
// must not let another through, so only one may need an answer.
func (u *use) strictest(ctx context.Context, g host.Gate) (effect.Call, error) {
	if len(u.calls) == 1 {
		return u.calls[0], nil
	}
	chosen, least, questions := u.calls[0], effect.Allow, 0
	for _, call := range u.calls {
		action := g.Check(ctx, call).Action
		if action.Asks() {
			questions++
		}
		if action < least {
			chosen, least = call, action
		}
	}
	if questions > 1 && least != effect.Deny {
		return chosen, errors.New("several of its files or addresses need approval, so each needs a call of its own")
	}
	return chosen, nil
}
