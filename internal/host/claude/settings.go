package claude

import (
	"os"
	"os/exec"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

func hooks(sys paths.System) host.HookFile {
	return host.HookFile{System: sys, Path: userSettings(sys), Host: name, Timeout: int(host.Timeout.Seconds()), Events: []host.Event{
		{Name: preToolUse, OnFailure: "block"},
		{Name: postToolUse},
		{Name: postToolUseFailure},
		{Name: sessionStart},
		{Name: sessionEnd},
		{Name: configChange, OnFailure: "block"},
	}}
}

func configFolder(sys paths.System) string {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); sys.IsAbs(dir) {
		return sys.Abs("/", dir)
	}
	return sys.Home + "/.claude"
}

func userSettings(sys paths.System) string { return configFolder(sys) + "/settings.json" }

func projectSettings(folder string) []string {
	return []string{folder + "/.claude/settings.json", folder + "/.claude/settings.local.json"}
}

// Present implements [host.Host].
func (Host) Present(sys paths.System) bool {
	_, noFolder := os.Stat(configFolder(sys))
	_, noProgram := exec.LookPath("claude")
	return noFolder == nil || noProgram == nil
}

// Install implements [host.Host].
func (Host) Install(sys paths.System, binary string) (host.Setup, error) {
	return hooks(sys).Install(binary)
}

// Uninstall implements [host.Host].
func (Host) Uninstall(sys paths.System) (host.Setup, error) { return hooks(sys).Uninstall() }
