package claude

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/paths"
)

const (
	// confinedScript runs its argument as Claude Code would, and says where that leaves the shell.
	confinedScript = `eval "set --; $1" 3>&- && pwd -P >&3`
	// followsShell ends a rewritten command. The directory comes from confined code, so it is only data.
	followsShell = ` 3>&1 >&4 4>&-); } 4>&1 && cd -- "${stile_dir:-.}"`
)

// chosenShell follows Claude Code, which takes the first of two variables that names bash or zsh, and else searches.
func chosenShell() effect.Shell {
	for _, variable := range [...]string{"CLAUDE_CODE_SHELL", "SHELL"} {
		program := os.Getenv(variable)
		if !strings.Contains(program, "bash") && !strings.Contains(program, "zsh") {
			continue
		}
		shell := host.FindShell(program)
		if shell.IsZsh() {
			shell = append(shell, "-o", "noextendedglob", "-o", "noequals") // as it sets them before each command
		}
		return shell
	}
	return nil
}

// wrapper rewrites a shell call.
type wrapper struct {
	sys  paths.System
	call effect.Call
	// held says that the call must run in Claude Code's own sandbox, where stile's cannot start.
	held bool
}

func (w wrapper) Program() string { return w.sys.Binary }

// Wrap hides the command from Claude Code's own deny and ask rules, so it
// declines one that a settings file names. For rules given in other ways, the
// commands are shown again in a branch that never runs.
func (w wrapper) Wrap(launcher []string) (string, bool) {
	commands, err := launch.Outline(w.call.Command)
	if err != nil || w.held || strings.Contains(w.call.Command, "\x00") {
		return "", false
	}
	all, err := possibleLayers(w.sys, w.call.Dir) // a file that cannot be read may hold any rule
	if err != nil || mayName(slices.Concat(all.list("permissions.deny"), all.list("permissions.ask")), w.call.Command) {
		return "", false
	}
	shell := w.call.Shell.Confined()
	run := launch.Quote(slices.Concat(launcher, []string{"--fd3", "--"}, shell, []string{"-c", confinedScript, path.Base(shell[0]), w.call.Command}))
	command := commands.Unreached() + "{ stile_dir=$(" + run + followsShell
	return command, len(command) <= launch.MaxWrapped
}

// leaveField, in a shell call's input, takes it out of Claude Code's sandbox.
const leaveField = "dangerouslyDisableSandbox"

// ownSandbox is Claude Code's sandbox, as one shell call finds it.
type ownSandbox struct {
	// on says that it is switched on and can start, and required that no call may ask to leave it.
	on, required bool
	// holds says that the call is sure to run in it.
	holds bool
}

func ownSandboxOf(e *host.Event) (own ownSandbox) {
	all, err := readLayers(e.System)
	if err != nil || !all.last("sandbox.enabled").Bool() {
		return own
	}
	for _, program := range [...]string{"bwrap", "socat"} { // without which Claude Code warns, and runs commands bare
		if _, err := exec.LookPath(program); err != nil && e.System.OS != paths.MacOS {
			return own
		}
	}
	var excluded []string
	for _, pattern := range all.list("sandbox.excludedCommands") {
		excluded = append(excluded, "Bash("+pattern+")")
	}
	own.on, own.required = true, all.last("sandbox.allowUnsandboxedCommands").Raw == "false"
	own.holds = (own.required || !leavesSandbox(e)) && !mayName(excluded, e.Arg("command").Str) && !all.last("sandbox.enabledPlatforms").Exists()
	return own
}

// userAllows reports whether the user's rules in Claude Code allow each command of a call.
func userAllows(sys paths.System, call effect.Call) bool {
	all, readErr := readLayers(sys)
	commands, err := launch.Outline(call.Command)
	return readErr == nil && err == nil && !slices.ContainsFunc(commands, func(words []string) bool {
		return !slices.ContainsFunc(all.list("permissions.allow"), func(rule string) bool { return bashRuleMatches(rule, strings.Join(words, " ")) })
	})
}

// mayName errs towards yes: a rule may match from any word on, which sees through wrappers such as timeout.
func mayName(rules []string, command string) bool {
	commands, _ := launch.Outline(command) // its whole text is matched all the same
	texts := []string{command}
	for _, words := range commands {
		for i := range words {
			texts = append(texts, strings.Join(words[i:], " "))
		}
	}
	return slices.ContainsFunc(rules, func(rule string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return bashRuleMatches(rule, text) })
	})
}

// bashRuleMatches reads Bash, Bash(text), Bash(prefix:*) and Bash(with * wildcards).
func bashRuleMatches(rule, text string) bool {
	pattern, ok := strings.CutPrefix(strings.TrimSpace(rule), "Bash(")
	if !ok {
		return effect.Wildcard(strings.TrimSpace(rule), "Bash")
	}
	pattern = strings.NewReplacer(`\`, "", `"`, "", `'`, "").Replace(strings.TrimSuffix(pattern, ")"))
	pattern = strings.TrimSuffix(strings.TrimSuffix(pattern, ":*"), " *")
	return pattern == "" || effect.Wildcard(pattern, text) || effect.Wildcard(pattern+" *", text)
}
