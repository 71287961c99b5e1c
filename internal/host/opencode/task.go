package opencode

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

// pass lets a tool on which stile has no opinion go on to opencode's own checks.
func (e event) pass(sys paths.System) ([]byte, error) {
	reply := message("", nil).Text("verdict", "allow")
	if e.call.Tool != "task" {
		return reply, nil
	}
	// opencode would store the prompt there as the user's words, which a judge goes by.
	if e.taskRoot != "" && e.taskRoot == gjson.GetBytes(e.call.Input, "task_id").Str {
		return nil, errors.New("its task_id names a session of the user's, not a subagent's")
	}
	prompt := gjson.GetBytes(e.call.Input, "prompt").Str
	if plain := withoutAttachments(sys, cmp.Or(e.worktree, e.call.Dir), prompt); plain != prompt {
		reply = reply.Add("args", host.Object(nil).Text("prompt", plain))
	}
	return reply, nil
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
