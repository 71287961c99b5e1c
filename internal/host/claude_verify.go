package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/session"
)

// staysGuarded returns why the settings, as they now are on disk, would leave a
// running session unguarded.
func (claude) staysGuarded(sys paths.System, e claudeEvent) error {
	if !strings.HasSuffix(e.file, ".json") {
		return nil // a skill, or settings that are in no file
	}
	user := claudeUserSettings(sys)
	if !sys.Equal(sys.Real(e.file), sys.Real(user)) {
		return leavesHooksAlone(e.file)
	}
	_, err := installedCommand(sys, preToolUse, configChange)
	return err
}

// leavesHooksAlone returns how a project's settings switch off or steer the user's hooks.
func leavesHooksAlone(file string) error {
	s, err := readSettings(file)
	if err != nil {
		return err
	}
	for _, key := range [...]string{"disableAllHooks", "allowManagedHooksOnly"} {
		if s.get(key).Bool() {
			return fmt.Errorf("%s sets %s, which switches stile off", file, key)
		}
	}
	for name := range s.get("env").ForEach {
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
	file := claudeUserSettings(sys)
	s, err := readSettings(file)
	if err != nil {
		return "", err
	}
	if s.get("disableAllHooks").Bool() {
		return "", fmt.Errorf("%s sets disableAllHooks, which switches stile off", file)
	}
	found := s.stileHooks(sys, preToolUse)
	if len(found) == 0 {
		return "", fmt.Errorf("%s has no stile hook: run `stile install claude`", file)
	}
	command := found[0].hook.Get("command").Str
	for _, group := range claudeGroups(command) {
		if slices.Contains(events, group.event) && !s.hasOnly(sys, group) {
			return "", fmt.Errorf("%s lacks stile's %s hook, or has changed it: run `stile install claude`", file, group.event)
		}
	}
	return command, nil
}

func (c claude) Verify(ctx context.Context, sys paths.System, dir string) error {
	err := c.Enabled(sys, dir)
	if command, missing := installedCommand(sys, preToolUse); missing == nil {
		err = errors.Join(err, probeClaudeHook(ctx, sys, command, dir))
	}
	return err
}

func (claude) Enabled(sys paths.System, dir string) error {
	_, err := installedCommand(sys, preToolUse, postToolUse, postToolUseFailure, sessionStart, configChange)
	if err != nil {
		return err
	}
	files := []string{claudeManagedSettings(sys)}
	if root := session.Discover(sys, dir).Root(); root != "" {
		for _, folder := range slices.Compact([]string{root, sys.Real(dir)}) {
			files = append(files, folder+"/.claude/settings.json", folder+"/.claude/settings.local.json")
		}
	}
	for _, file := range files {
		err = errors.Join(err, leavesHooksAlone(file))
	}
	return err
}

func claudeManagedSettings(sys paths.System) string {
	switch sys.OS {
	case paths.MacOS:
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	case paths.Windows:
		return "C:/Program Files/ClaudeCode/managed-settings.json"
	}
	return "/etc/claude-code/managed-settings.json"
}

// probeClaudeHook asks the installed hook about a write that every configuration
// denies. Nothing is written, but the journal records the denial.
func probeClaudeHook(ctx context.Context, sys paths.System, command, dir string) error {
	input := object(nil).text("file_path", sys.State+"/doctor-probe")
	event := object(nil).text("hook_event_name", preToolUse).text("cwd", dir).text("tool_name", "Write").add("tool_input", input)
	ctx, cancel := context.WithTimeout(ctx, 2*readTimeout)
	defer cancel()
	hook := exec.CommandContext(ctx, "sh", "-c", command)
	hook.Stdin = bytes.NewReader(event)
	reply, err := hook.Output()
	if err != nil {
		return fmt.Errorf("`%s` fails (%w), so every call is blocked: run `stile install claude`", command, err)
	}
	if !gjson.ValidBytes(reply) || gjson.GetBytes(reply, "hookSpecificOutput.permissionDecision").Str != "deny" {
		return fmt.Errorf("`%s` does not deny a write to stile's own state: run `stile install claude`", command)
	}
	return nil
}
