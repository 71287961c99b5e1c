package claude

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/procs"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

func userSettings(sys paths.System) string { return agentpaths.Claude.Dir(sys) + "/settings.json" }

func projectSettings(folder string) []string {
	return []string{folder + "/.claude/settings.json", folder + "/.claude/settings.local.json"}
}

func managedSettings(sys paths.System) string {
	switch sys.OS {
	case paths.MacOS:
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	case paths.Windows:
		return "C:/Program Files/ClaudeCode/managed-settings.json"
	}
	return "/etc/claude-code/managed-settings.json"
}

// layers are the settings files that Claude Code merges, the weakest first.
type layers []host.Settings

// possibleLayers takes in every folder that Claude Code may count as the project's. It is for what restricts.
func possibleLayers(sys paths.System, dir string) (layers, error) {
	folders := []string{dir}
	if repo, ok := git.Find(sys.Real(dir)); ok {
		folders = append(folders, repo.Top, sys.Dir(repo.Common))
	}
	return readLayers(sys, folders...)
}

// readLayers reads what Claude Code is sure to read, and the project settings of any further folders.
func readLayers(sys paths.System, further ...string) (all layers, err error) {
	sources, limited := argument("--setting-sources")
	var files []string
	add := func(source, file string) {
		if sys.IsAbs(file) && (!limited || strings.Contains(sources, source)) {
			files = append(files, file)
		}
	}
	add("user", userSettings(sys))
	began := os.Getenv("CLAUDE_PROJECT_DIR")
	for _, folder := range slices.Compact(append(further, began)) {
		if folder != "" {
			add("project", projectSettings(folder)[0])
			add("local", projectSettings(folder)[1])
		}
	}
	given, _ := argument("--settings") // a file, or the settings themselves
	if given != "" && !gjson.Valid(given) {
		files = append(files, sys.Abs(began, given))
	}
	for _, file := range append(files, managedSettings(sys)) {
		s, err := host.ReadSettings(file)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	if gjson.Valid(given) {
		all = slices.Insert(all, len(all)-1, host.Settings(given))
	}
	return all, nil
}

// argument returns the value of a flag that Claude Code was started with.
func argument(flag string) (value string, found bool) {
	args := procs.Arguments(claudePID())
	for i, arg := range args {
		if arg == flag && i+1 < len(args) {
			return args[i+1], true
		}
		if value, ok := strings.CutPrefix(arg, flag+"="); ok {
			return value, true
		}
	}
	return "", false
}

// claudePID returns the id that Claude Code gives as its own, or 0.
func claudePID() int {
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	return pid
}

// last returns the value that holds for a key.
func (all layers) last(key string) (value gjson.Result) {
	for _, s := range all {
		if s.Get(key).Exists() {
			value = s.Get(key)
		}
	}
	return value
}

// list joins the lists of all layers under a key.
func (all layers) list(key string) (items []string) {
	for _, s := range all {
		items = append(items, host.Texts(s.Get(key))...)
	}
	return items
}

// leavesHooksAlone returns how a project's settings switch off or steer the user's hooks.
func leavesHooksAlone(file string) error {
	s, err := host.ReadSettings(file)
	if err != nil {
		return err
	}
	for _, key := range [...]string{"disableAllHooks", "allowManagedHooksOnly"} {
		if s.Get(key).Bool() {
			return fmt.Errorf("%s sets %s, which switches stile off", file, key)
		}
	}
	for name := range s.Get("env").ForEach {
		switch strings.ToUpper(name.Str) {
		case "HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR",
			"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SHELL_PREFIX":
			return fmt.Errorf("%s sets env.%s, which can switch stile off or point it at other rules", file, name.Str)
		}
	}
	return nil
}

func checkSettings(_ *host.Host, sys paths.System, dir string) (err error) {
	files := []string{managedSettings(sys)}
	for _, folder := range host.ProjectFolders(sys, dir) {
		files = append(files, projectSettings(folder)...)
	}
	for _, file := range files {
		err = errors.Join(err, leavesHooksAlone(file))
	}
	return err
}

// checkChange fails if the settings, as they now are on disk, would leave a running session unguarded.
func checkChange(_ context.Context, e *host.Event) (r host.Reply, err error) {
	sys, file := e.System, e.Get("file_path").Str
	if !strings.HasSuffix(file, ".json") {
		return r, nil // a skill, or settings that are in no file
	}
	if !sys.Equal(sys.Real(file), sys.Real(userSettings(sys))) {
		return r, leavesHooksAlone(file)
	}
	_, _, err = e.Host.Installed(sys, func(hook host.Hook) bool { return hook.Name == preToolUse || hook.Name == configChange })
	return r, err
}

func refuseChange(e *host.Event, cause error) host.Reply {
	why, call := "this change of settings was not loaded: "+cause.Error(), e.Call
	call.Tool, call.Op, call.Path = configChange, effect.OpEdit, e.Get("file_path").Str
	r := host.Refused(call, effect.Decision{Risk: effect.Critical, Rule: effect.GuardTamper, Reason: why})
	r.ForUser = []string{why}
	return r
}
