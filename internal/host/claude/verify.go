package claude

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

// staysGuarded returns why the settings, as they now are on disk, would leave a
// running session unguarded.
func staysGuarded(sys paths.System, e event) error {
	if !strings.HasSuffix(e.file, ".json") {
		return nil // a skill, or settings that are in no file
	}
	user := userSettings(sys)
	if !sys.Equal(sys.Real(e.file), sys.Real(user)) {
		return leavesHooksAlone(e.file)
	}
	_, err := installedCommand(sys, preToolUse, configChange)
	return err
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

// installedCommand returns the command that the user's settings run for each of
// the events, or why they do not.
func installedCommand(sys paths.System, events ...string) (string, error) {
	file := userSettings(sys)
	s, err := host.ReadSettings(file)
	if err != nil {
		return "", err
	}
	if s.Get("disableAllHooks").Bool() {
		return "", fmt.Errorf("%s sets disableAllHooks, which switches stile off", file)
	}
	return hooks(sys).Installed(s, events...)
}

// Verify implements [host.Host].
func (h Host) Verify(ctx context.Context, sys paths.System, dir string) error {
	err := h.Enabled(sys, dir)
	if command, missing := installedCommand(sys, preToolUse); missing == nil {
		err = errors.Join(err, probe(ctx, sys, command, dir))
	}
	return err
}

// Enabled implements [host.Host].
func (Host) Enabled(sys paths.System, dir string) error {
	_, err := installedCommand(sys, preToolUse, postToolUse, postToolUseFailure, sessionStart, configChange)
	if err != nil {
		return err
	}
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

func managedSettings(sys paths.System) string {
	switch sys.OS {
	case paths.MacOS:
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	case paths.Windows:
		return "C:/Program Files/ClaudeCode/managed-settings.json"
	}
	return "/etc/claude-code/managed-settings.json"
}

func probe(ctx context.Context, sys paths.System, command, dir string) error {
	input := host.Object(nil).Text("file_path", host.ProbePath(sys))
	event := host.Object(nil).Text("hook_event_name", preToolUse).Text("cwd", dir).Text("tool_name", "Write").Add("tool_input", input)
	return host.Probe(ctx, name, command, event, "hookSpecificOutput.permissionDecision")
}
