// Package launch has what a hook needs of the sandbox without running one: the
// command that starts it, and the words for an agent whose command it held.
package launch

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// MaxWrapped is under Linux's limit on one argument, with room for the quoting.
const MaxWrapped = 100_000

// Quote joins words into a command for a POSIX shell or zsh.
func Quote(words []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@,+="
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || word[0] == '=' || strings.Trim(word, plain) != "" || i == 0 && (syntax.IsKeyword(word) || strings.Contains(word, "=")) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Wrapper confines a command for a host that starts a new shell for each call.
type Wrapper struct {
	Binary, Command string
	Shell           effect.Shell
}

// Program implements [effect.Wrapper].
func (w Wrapper) Program() string { return w.Binary }

// Wrap implements [effect.Wrapper].
func (w Wrapper) Wrap(launcher []string) (string, bool) {
	command := Quote(slices.Concat(launcher, []string{"--"}, w.Shell.Confined(), []string{"-c", w.Command}))
	return command, len(command) <= MaxWrapped && !strings.Contains(command, "\x00")
}

// Commands are the words of each simple command in a text.
type Commands [][]string

// Outline returns the commands of a text, as far as their words are short and literal.
func Outline(text string) (Commands, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		file, err = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(text), "")
	}
	if err != nil {
		return nil, err
	}
	const longWord = 200
	return commandsIn(file, longWord), nil
}

func commandsIn(root syntax.Node, longWord int) (commands Commands) {
	for node := range syntax.Preorder(root) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			commands = append(commands, shownWords(call.Args, longWord))
		}
	}
	return commands
}

// Unreached returns a branch that never runs, with the commands in it. Put before a
// confined command, it lets the host's own rules see what is confined. Each word
// is quoted anew, so nothing can end the branch.
func (c Commands) Unreached() string {
	var branch strings.Builder
	for _, words := range c {
		branch.WriteString(Quote(words) + "; ")
	}
	return "if false; then " + branch.String() + ":; fi; "
}

// shownWords puts _ in place of whatever is long or not literal.
func shownWords(args []*syntax.Word, longWord int) []string {
	words := make([]string, len(args))
	for i, arg := range args {
		syntax.Walk(arg, func(node syntax.Node) bool {
			switch node := node.(type) {
			case nil, *syntax.Word, *syntax.DblQuoted:
				return true
			case *syntax.Lit:
				words[i] += node.Value
			case *syntax.SglQuoted:
				words[i] += node.Value
			default:
				words[i] += "_"
			}
			return false
		})
		if len(words[i]) > longWord || strings.Contains(words[i], "\n") {
			words[i] = "_"
		}
	}
	return words
}
