package claude

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

var (
	showsFiles        = host.Tool{Does: effect.RunKnown, Would: "show something to the user", Uploads: []string{"files", "attachments"}}
	startsRemoteAgent = host.Tool{Does: effect.RemoteChange, Would: "start or schedule an agent on another machine, where stile does not guard it"}
)

func uploads(fields ...string) host.Tool {
	return host.Tool{Does: effect.NetSend, Would: "upload something, or change what is uploaded, where others may see it", Uploads: fields}
}

// isHarmlessUse reports whether the input makes a tool one that only looks, or whose own calls are judged.
func isHarmlessUse(call effect.Call) bool {
	arg := func(field string) gjson.Result { return gjson.GetBytes(call.Input, field) }
	oneOf := func(field string, values ...string) bool { return slices.Contains(values, arg(field).Str) }
	switch call.Tool {
	case "ExitWorktree":
		return !arg("discard_changes").Bool()
	case "Agent", "Task":
		return oneOf("isolation", "", "worktree")
	case "Workflow":
		script := arg("script").Str
		if file := arg("scriptPath").Str; file != "" {
			if !filepath.IsAbs(file) {
				file = filepath.Join(call.Dir, file)
			}
			text, err := textfile.Read(file)
			if err != nil {
				return false
			}
			script += string(text)
		}
		if name := arg("name").Str; name != "" {
			script += savedWorkflows(call.Dir, name)
		}
		if strings.Contains(script, "workflow(") { // which may start any other
			script += savedWorkflows(call.Dir, "")
		}
		return staysHere(script)
	case "RemoteTrigger":
		return oneOf("action", "list", "get", "list_runs", "get_run_log")
	case "Artifact":
		return oneOf("action", "list", "read", "list_types", "list_assets", "read_asset", "status", "watch", "unwatch") && !arg("out_dir").Exists()
	case "Projects":
		return oneOf("method", "project_info", "project_read", "project_search", "project_memory_list", "project_memory_read")
	}
	return false
}

// savedWorkflows returns the text of the user's and the project's workflows that may have the name.
func savedWorkflows(dir, name string) (scripts string) {
	sys, _ := paths.Current() // without a home, no call gets this far
	files, _ := filepath.Glob(agentpaths.Claude.Dir(sys) + "/workflows/*")
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		names, _ := fs.Glob(os.DirFS(dir), ".claude/workflows/*")
		for _, name := range names {
			files = append(files, dir+"/"+name)
		}
	}
	for _, file := range files {
		if text, _ := textfile.Read(file); strings.Contains(file+string(text), name) {
			scripts += string(text)
		}
	}
	return scripts
}

// staysHere reports whether a workflow's script sets no agent's isolation to anything but a worktree.
func staysHere(script string) bool {
	bare := regexp.MustCompile("[\\s\"'`]").ReplaceAllString(script, "")
	settings := regexp.MustCompile(`isolation\]?[:=](worktree)?|[{,]isolation[,}]`).FindAllString(bare, -1)
	return !slices.ContainsFunc(settings, func(setting string) bool { return !strings.HasSuffix(setting, "worktree") })
}
