package gemini

import (
	"errors"
	"os"
	"os/exec"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

// failClosed follows the hook's command. Gemini runs a call whose hook has
// crashed, unless that ends with status 2 and says why.
const failClosed = " || { echo 'stile did not answer, so this call is blocked. The user should run: stile doctor' >&2; exit 2; }"

// label is the hook's name, on the screen and in the list of disabled hooks.
const label = "stile"

const advice = "it runs hooks only in folders that you trust, and still shows its own prompts. " +
	"Once `stile doctor` passes in a project, `gemini --yolo` there leaves the deciding to stile."

func hooks(sys paths.System) host.HookFile {
	return host.HookFile{
		System: sys, Path: userSettings(sys), Host: name, Label: label, Comments: true, Timeout: int(host.Timeout.Milliseconds()),
		Events: []host.Event{{Name: beforeTool, Suffix: failClosed}, {Name: afterTool}, {Name: sessionStart}, {Name: sessionEnd}},
	}
}

// pathFrom returns the path that a variable holds, or else the usual one.
func pathFrom(sys paths.System, variable, usual string) string {
	if p := os.Getenv(variable); sys.IsAbs(p) {
		return sys.Abs("/", p)
	}
	return usual
}

func home(sys paths.System) string         { return pathFrom(sys, "GEMINI_CLI_HOME", sys.Home) }
func configFolder(sys paths.System) string { return home(sys) + "/.gemini" }
func userSettings(sys paths.System) string { return configFolder(sys) + "/settings.json" }

// Present implements [host.Host].
func (Host) Present(sys paths.System) bool {
	_, noProgram := exec.LookPath("gemini")
	return exists(userSettings(sys)) || noProgram == nil // other programs of Google's use the folder too
}

// Install implements [host.Host].
func (Host) Install(sys paths.System, binary string) (host.Setup, error) {
	if sys.OS == paths.Windows {
		return host.Setup{}, errors.New("on Windows, Gemini CLI runs hooks in PowerShell, which stile does not support: use WSL")
	}
	setup, err := hooks(sys).Install(binary)
	setup.Advice = advice
	return setup, err
}

// Uninstall implements [host.Host].
func (Host) Uninstall(sys paths.System) (host.Setup, error) { return hooks(sys).Uninstall() }
