package claude

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

func configFolder(sys paths.System) string {
	return host.PathFrom(sys, "CLAUDE_CONFIG_DIR", sys.Home+"/.claude")
}

func userSettings(sys paths.System) string { return configFolder(sys) + "/settings.json" }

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

func runsHooks(file string, s host.Settings) error {
	if s.Get("disableAllHooks").Bool() {
		return fmt.Errorf("%s sets disableAllHooks, which switches stile off", file)
	}
	return nil
}

func checkSettings(_ *host.Host, sys paths.System, dir string) (err error) {
	files := []string{managedSettings(sys)}
	if root := session.Discover(sys, dir).Root(); root != "" {
		for _, folder := range slices.Compact([]string{root, sys.Real(dir)}) {
			files = append(files, projectSettings(folder)...)
		}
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
