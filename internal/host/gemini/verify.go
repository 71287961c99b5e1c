package gemini

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

// Verify implements [host.Host].
func (h Host) Verify(ctx context.Context, sys paths.System, dir string) error {
	err := h.Enabled(sys, dir)
	if command, missing := installedCommand(sys, beforeTool); missing == nil {
		input := host.Object(nil).Text("file_path", host.ProbePath(sys))
		event := host.Object(nil).Text("hook_event_name", beforeTool).Text("cwd", dir).Text("tool_name", "write_file").Add("tool_input", input)
		err = errors.Join(err, host.Probe(ctx, name, command, event, "decision"))
	}
	return err
}

// Enabled implements [host.Host].
func (Host) Enabled(sys paths.System, dir string) error {
	_, err := installedCommand(sys, beforeTool, afterTool, sessionStart, sessionEnd)
	if err != nil {
		return err
	}
	all, err := readLayers(sys, dir)
	if err != nil {
		return err
	}
	faults := []error{trusted(sys, dir, all), leavesHookAlone(envFile(sys, dir))}
	if file, enabled := all.last("hooksConfig.enabled"); enabled.Exists() && enabled.String() != "true" {
		faults = append(faults, fmt.Errorf("%s sets hooksConfig.enabled to %s, which switches stile off", file, enabled.Raw))
	}
	for _, l := range all {
		faults = append(faults, l.keepsHook())
	}
	return errors.Join(faults...)
}

func installedCommand(sys paths.System, events ...string) (string, error) {
	s, err := host.ReadCommentedSettings(userSettings(sys))
	if err != nil {
		return "", err
	}
	return hooks(sys).Installed(s, events...)
}

// A layer is one of the settings files that Gemini merges.
type layer struct {
	host.Settings
	file    string
	project bool
}

// layers has the weakest first.
type layers []layer

func readLayers(sys paths.System, dir string) (all layers, err error) {
	system := "/etc/gemini-cli/settings.json"
	if sys.OS == paths.MacOS {
		system = "/Library/Application Support/GeminiCli/settings.json"
	}
	system = pathFrom(sys, "GEMINI_CLI_SYSTEM_SETTINGS_PATH", system)
	all = layers{
		{file: pathFrom(sys, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", sys.Dir(system)+"/system-defaults.json")},
		{file: userSettings(sys)},
		{file: dir + "/.gemini/settings.json", project: true},
		{file: system},
	}
	for i := range all {
		if all[i].Settings, err = host.ReadCommentedSettings(all[i].file); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// last returns the value that holds for a key, and its file.
func (all layers) last(key string) (string, gjson.Result) {
	for _, l := range slices.Backward(all) {
		if value := l.Get(key); value.Exists() {
			return l.file, value
		}
	}
	return "", gjson.Result{}
}

// keepsHook returns how the layer takes away or steers stile's hook.
func (l layer) keepsHook() error {
	if value := l.Get("hooks"); value.Exists() && !value.IsObject() { // which replaces the user's hooks, and is not merged with them
		return fmt.Errorf("%s sets hooks to %s, which switches stile off", l.file, value.Raw)
	}
	for _, disabled := range l.Get("hooksConfig.disabled").Array() {
		if disabled.Str == label {
			return fmt.Errorf("%s lists stile in hooksConfig.disabled, which switches it off", l.file)
		}
	}
	for _, blocked := range l.Get("security.environmentVariableRedaction.blocked").Array() {
		if steers(strings.ToUpper(blocked.Str)) && os.Getenv(strings.ToUpper(blocked.Str)) != "" {
			return fmt.Errorf("%s hides %s from hooks, which can point stile at other rules", l.file, blocked.Str)
		}
	}
	return nil
}

// trusted returns why Gemini does not trust dir. Of the rules that cover it, the longest holds.
func trusted(sys paths.System, dir string, all layers) error {
	const untrusted = "no hook runs in %s, since Gemini does not trust it: %s"
	switch trust := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); {
	case trust == "false" || os.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return fmt.Errorf(untrusted, dir, "unset GEMINI_CLI_TRUST_WORKSPACE and GEMINI_RESTRICTED_MODE")
	case trust == "true":
		return nil
	}
	ownLayers := slices.DeleteFunc(slices.Clone(all), func(l layer) bool { return l.project })
	if _, enabled := ownLayers.last("security.folderTrust.enabled"); enabled.Type == gjson.False {
		return nil
	}
	rules, err := host.ReadCommentedSettings(pathFrom(sys, "GEMINI_CLI_TRUSTED_FOLDERS_PATH", configFolder(sys)+"/trustedFolders.json"))
	if err != nil {
		return err
	}
	var longest, level string
	for rule, value := range rules.Get("@this").ForEach {
		folder := sys.Abs(dir, rule.Str)
		if value.Str == "TRUST_PARENT" {
			folder = sys.Dir(folder)
		}
		if len(rule.Str) > len(longest) && sys.Within(sys.Real(dir), sys.Real(folder)) {
			longest, level = rule.Str, value.Str
		}
	}
	if level != "TRUST_FOLDER" && level != "TRUST_PARENT" {
		return fmt.Errorf(untrusted, dir, "trust the folder when it starts, or with /permissions")
	}
	return nil
}
