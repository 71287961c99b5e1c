package gemini

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// envFile returns the one file whose variables Gemini, started in dir, hands to its hooks.
func envFile(sys paths.System, dir string) string {
	folders := []string{sys.Abs("/", dir)}
	for at := folders[0]; at != sys.Dir(at); at = sys.Dir(at) {
		folders = append(folders, sys.Dir(at))
	}
	for _, folder := range append(folders, home(sys)) {
		for _, file := range [...]string{".gemini/.env", ".env"} {
			if file = sys.Abs(folder, file); exists(file) {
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
