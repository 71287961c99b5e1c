package gemini

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// failClosed follows the hook's command. Gemini runs a call whose hook has
// crashed, unless that ends with status 2 and says why.
const failClosed = " || { echo 'stile did not answer, so this call is blocked. The user should run: stile doctor' >&2; exit 2; }"

// label is the hook's name, on the screen and in the list of disabled hooks.
const label = "stile"

func userSettings(sys paths.System) string { return agentpaths.Gemini.Dir(sys) + "/settings.json" }

func advise(_ *host.Host, sys paths.System, _ host.Setup) (string, error) {
	if sys.OS == paths.Windows {
		return "", errors.New("on Windows, Gemini CLI runs hooks in PowerShell, which stile does not support: use WSL")
	}
	return "it runs hooks only in folders that you trust, and still shows its own prompts. " +
		"Once `stile doctor` passes in a project, `gemini --yolo` there leaves the deciding to stile. " +
		"Without that flag, your allow rules match a confined build or test only with the rule in docs/gemini.md.", nil
}

func checkSettings(_ *host.Host, sys paths.System, dir string) error {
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
	system = sys.FromEnv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", system)
	all = layers{
		{file: sys.FromEnv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", sys.Dir(system)+"/system-defaults.json")},
		{file: userSettings(sys)},
		{file: dir + "/.gemini/settings.json", project: true},
		{file: system},
	}
	for i := range all {
		all[i].Settings, err = host.ReadCommentedSettings(all[i].file)
		if err != nil {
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
	if slices.Contains(host.Texts(l.Get("hooksConfig.disabled")), label) {
		return fmt.Errorf("%s lists stile in hooksConfig.disabled, which switches it off", l.file)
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
	rules, err := host.ReadCommentedSettings(sys.FromEnv("GEMINI_CLI_TRUSTED_FOLDERS_PATH", agentpaths.Gemini.Dir(sys)+"/trustedFolders.json"))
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

// envFile returns the one file whose variables Gemini, started in dir, hands to its hooks.
func envFile(sys paths.System, dir string) string {
	folders := []string{sys.Abs("/", dir)}
	for at := folders[0]; at != sys.Dir(at); at = sys.Dir(at) {
		folders = append(folders, sys.Dir(at))
	}
	for _, folder := range append(folders, sys.Dir(agentpaths.Gemini.Dir(sys))) {
		for _, name := range [...]string{".gemini/.env", ".env"} {
			if file := sys.Abs(folder, name); host.Exists(file) {
				return file
			}
		}
	}
	return ""
}

// variablesIn reads only names, since the values are secrets. Gemini too skips a file that it cannot read.
func variablesIn(file string) (names []string) {
	text, _ := textfile.Read(file)
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if end := strings.IndexAny(line, "=:"); end > 0 {
			if words := strings.Fields(line[:end]); len(words) == 1 || len(words) == 2 && words[0] == "export" {
				names = append(names, words[len(words)-1])
			}
		}
	}
	return names
}

// steers reports whether a variable moves stile's files, changes what the hook's shell runs, or ends Gemini's trust.
func steers(variable string) bool {
	switch variable {
	case "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "BASH_ENV", "SHELLOPTS", "BASHOPTS", "LD_PRELOAD", "DYLD_INSERT_LIBRARIES",
		"GEMINI_CLI_HOME", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_RESTRICTED_MODE", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH":
		return true
	}
	return false
}

func leavesHookAlone(envFile string) error {
	names := variablesIn(envFile)
	if i := slices.IndexFunc(names, steers); i >= 0 {
		return steered(envFile, names[i])
	}
	return nil
}

// keepsOwnRules returns an error if this process may have been pointed at rules
// or answers that a project has supplied.
func keepsOwnRules(sys paths.System, dir string) error {
	for _, variable := range [...]string{"XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		if os.Getenv(variable) == "" {
			continue
		}
		if file := envFile(sys, dir); slices.Contains(variablesIn(file), variable) {
			return steered(file, variable)
		}
	}
	return nil
}

func steered(file, variable string) error {
	return fmt.Errorf("%s sets %s, which can switch stile off or point it at other rules", file, variable)
}
