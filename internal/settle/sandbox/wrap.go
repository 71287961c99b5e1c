package sandbox

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxWrapped is under Linux's limit on one argument, with room for the quoting.
const MaxWrapped = 100_000

// Quote joins words into a command for a POSIX shell.
func Quote(words []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@,+="
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.Trim(word, plain) != "" || i == 0 && (syntax.IsKeyword(word) || strings.Contains(word, "=")) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Wrapper confines a command for a host that starts a new shell for each call.
type Wrapper struct{ Binary, Command string }

// Program implements [effect.Wrapper].
func (w Wrapper) Program() string { return w.Binary }

// Wrap implements [effect.Wrapper].
func (w Wrapper) Wrap(launcher []string) (string, bool) {
	command := Quote(append(launcher, "--", "bash", "-c", w.Command))
	return command, len(command) <= MaxWrapped && !strings.Contains(command, "\x00")
}
