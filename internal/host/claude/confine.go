package claude

import (
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
)

const (
	// confinedScript runs its argument as Claude Code would, and says where that leaves the shell.
	confinedScript = `eval "set --; $1" 3>&- && pwd -P >&3`
	// followsShell ends a rewritten command. The directory comes from confined code, so it is only data.
	followsShell = ` 3>&1 >&4 4>&-); } 4>&1 && cd -- "${stile_dir:-.}"`
)

// wrapper rewrites a shell call.
type wrapper struct {
	sys  paths.System
	call effect.Call
	// declines marks a call that an allow would take past a check of Claude Code's own.
	declines bool
}

func (w wrapper) Program() string { return w.sys.Binary }

// Wrap hides the command from Claude Code's own deny and ask rules, so it
// declines one that a settings file names. For rules given in other ways, the
// commands are shown again in a branch that never runs.
func (w wrapper) Wrap(launcher []string) (string, bool) {
	commands, err := sandbox.Outline(w.call.Command)
	if err != nil || w.declines || strings.Contains(w.call.Command, "\x00") || w.meetsOwnRule(commands) {
		return "", false
	}
	run := sandbox.Quote(append(launcher, "--fd3", "--", "bash", "-c", confinedScript, "bash", w.call.Command))
	command := commands.Unreached() + "{ stile_dir=$(" + run + followsShell
	return command, len(command) <= sandbox.MaxWrapped
}

// meetsOwnRule errs towards yes: a rule may match from any word on, which sees
// through wrappers such as timeout, and a file that cannot be read may hold any rule.
func (w wrapper) meetsOwnRule(commands sandbox.Commands) bool {
	texts := []string{w.call.Command}
	for _, words := range commands {
		for i := range words {
			texts = append(texts, strings.Join(words[i:], " "))
		}
	}
	for _, file := range w.settingsFiles() {
		s, err := host.ReadSettings(file)
		if err != nil {
			return true
		}
		for _, rule := range append(s.Get("permissions.deny").Array(), s.Get("permissions.ask").Array()...) {
			if slices.ContainsFunc(texts, func(text string) bool { return bashRuleMatches(rule.Str, text) }) {
				return true
			}
		}
	}
	return false
}

func (w wrapper) settingsFiles() []string {
	files := []string{userSettings(w.sys), managedSettings(w.sys)}
	folders := []string{w.call.Dir}
	if began := os.Getenv("CLAUDE_PROJECT_DIR"); w.sys.IsAbs(began) {
		folders = append(folders, began)
	}
	if repo, ok := git.Find(w.sys.Real(w.call.Dir)); ok {
		folders = append(folders, repo.Top, w.sys.Dir(repo.Common))
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		files = append(files, projectSettings(folder)...)
	}
	return files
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
