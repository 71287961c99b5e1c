package opencode

import (
	"cmp"
	"errors"
	"os"
	"path"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

// locate expands no tilde, and takes ".." out of a relative path before any link is followed.
func locate(u *host.Use, written string) string {
	if u.System.IsAbs(written) {
		return written
	}
	return u.System.Abs(u.Call.Dir, written)
}

func amendShell(u *host.Use) {
	u.Call.Op, u.Call.Shell = shellOp(u.System, u.Get("shell").Str), host.FindShell(u.Get("shell").Str)
	if workdir := u.May("workdir"); workdir != "" {
		u.Call.Dir = u.System.Real(u.System.Abs(u.Call.Dir, workdir))
	}
}

// shellOp is empty for a shell whose language stile cannot read.
func shellOp(sys paths.System, shell string) effect.Op {
	switch program := strings.TrimSuffix(strings.ToLower(path.Base(sys.Abs("/", shell))), ".exe"); program {
	case "bash", "zsh", "sh", "dash", "ash", "ksh":
		return effect.OpShell
	case "pwsh", "powershell":
		return effect.OpPowerShell
	case "/", "fish", "nu": // opencode picks the system's shell instead
		if sys.OS == paths.Windows {
			return effect.OpPowerShell
		}
		return effect.OpShell
	}
	return ""
}

// searchedFolder follows opencode, which searches the whole folder of a file that it is given.
func searchedFolder(u *host.Use, written string) string {
	sys := u.System
	named := sys.Abs(u.Call.Dir, written)
	info, err := os.Stat(named)
	switch {
	case err != nil:
		return sys.Dir(named)
	case info.IsDir():
		return named
	}
	return sys.Dir(sys.Real(named))
}

// renameMCPTool turns server_tool into mcp__server__tool, so that one rule serves every host.
// Only the names of the servers tell an MCP tool from any other.
func renameMCPTool(u *host.Use) {
	for _, configured := range u.Get("servers").Array() {
		prefix := strings.Map(func(r rune) rune {
			if r == '-' || isWord(r) {
				return r
			}
			return '_'
		}, configured.Str)
		if own, ok := strings.CutPrefix(u.Event.Call.Tool, prefix+"_"); ok && len(prefix) > len(u.Call.App) {
			u.Call.App, u.Call.Tool = prefix, "mcp__"+prefix+"__"+own
		}
	}
}

// checkTask keeps the agent from speaking as the user, or reading files, by a subagent's prompt.
func checkTask(u *host.Use) error {
	// taskRoot is where the session that the task resumes began. opencode would store the prompt there as the user's words.
	if root := u.Get("taskRoot").Str; root != "" && root == u.Arg("task_id").Str {
		return errors.New("its task_id names a session of the user's, not a subagent's")
	}
	prompt := u.Arg("prompt").Str
	if plain := withoutAttachments(u.System, cmp.Or(u.Get("worktree").Str, u.Call.Dir), prompt); plain != prompt {
		u.Pin("prompt", plain)
	}
	return nil
}

// withoutAttachments takes the @ off each file that a subagent's prompt mentions.
// opencode would read those with no tool call, and so past stile. The subagent can
// still read them with its tools.
func withoutAttachments(sys paths.System, worktree, prompt string) string {
	// Going backwards catches a mention that the loss of a later @ has made.
	for at := strings.LastIndexByte(prompt, '@'); at >= 0; at = strings.LastIndexByte(prompt[:at], '@') {
		if at > 0 && (prompt[at-1] == '`' || isWord(rune(prompt[at-1]))) {
			continue
		}
		name := mentioned(prompt[at+1:])
		file := sys.Abs(worktree, name)
		if inHome, ok := strings.CutPrefix(name, "~/"); ok {
			file = sys.Abs(sys.Home, "./"+inHome)
		}
		if _, err := os.Lstat(file); name != "" && err == nil {
			prompt = prompt[:at] + prompt[at+1:]
		}
	}
	return prompt
}

// mentioned returns the name at the start of text, as opencode cuts it out. Past the
// first character, a dot ends it if another dot or nothing follows.
func mentioned(text string) string {
	if end := strings.IndexFunc(text, func(r rune) bool { return isSpace(r) || r == '`' || r == ',' }); end >= 0 {
		text = text[:end]
	}
	for i := 1; i < len(text); i++ {
		if text[i] == '.' && (i+1 == len(text) || text[i+1] == '.') {
			return text[:i]
		}
	}
	return text
}

// isSpace is JavaScript's \s.
func isSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }

// isWord is JavaScript's \w.
func isWord(r rune) bool {
	return r == '_' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
