package codex

import (
	"os"
	"os/exec"
	"slices"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
)

const (
	systemFolder = "/etc/codex"
	howToTrust   = "start `codex` and trust stile's hooks when it asks, or in /hooks"
	// explainsFailure is needed because Codex does not say which hook has failed. Any shell can read it.
	explainsFailure = ` || sh -c 'echo "stile is missing or has failed: tell the user" >&2; exit 2'`
)

// hooks lets the others fail open: without an answer Codex prompts as it always would.
func hooks(sys paths.System) host.HookFile {
	return host.HookFile{System: sys, Path: userFolder(sys) + "/hooks.json", Host: name, Timeout: int(host.Timeout.Seconds()), Events: []host.Event{
		{Name: preToolUse, OnFailure: "block", Suffix: explainsFailure},
		{Name: permissionRequest},
		{Name: postToolUse},
		{Name: sessionStart},
	}}
}

func userFolder(sys paths.System) string {
	if dir := os.Getenv("CODEX_HOME"); sys.IsAbs(dir) {
		return sys.Real(sys.Abs("/", dir))
	}
	return sys.Home + "/.codex"
}

// configFolders returns those whose settings Codex may load in dir, the weakest first.
func configFolders(sys paths.System, dir string) []string {
	dir = sys.Real(dir)
	folders := []string{dir + "/.codex"}
	for repo, ok := git.Find(dir); ok && dir != repo.Top && dir != sys.Dir(dir); {
		dir = sys.Dir(dir)
		folders = append(folders, dir+"/.codex")
	}
	folders = append(folders, userFolder(sys), systemFolder)
	slices.Reverse(folders)
	return slices.Compact(folders)
}

// Present implements [host.Host].
func (Host) Present(sys paths.System) bool {
	_, noFolder := os.Stat(userFolder(sys))
	_, noProgram := exec.LookPath("codex")
	return noFolder == nil || noProgram == nil
}

// Install implements [host.Host].
func (Host) Install(sys paths.System, binary string) (host.Setup, error) {
	setup, err := hooks(sys).Install(binary)
	if err == nil && (setup.Edits[0].Changes() || trusted(sys) != nil) {
		setup.Advice = "one step is left: " + howToTrust + ". Until then it skips them, and nothing is guarded."
	}
	return setup, err
}

// Uninstall implements [host.Host].
func (Host) Uninstall(sys paths.System) (host.Setup, error) { return hooks(sys).Uninstall() }
