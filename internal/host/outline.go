package host

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/settle/sandbox"
)

// Commands are the words of each simple command in a text.
type Commands [][]string

// Outline returns the commands of a text, as far as their words are short and literal.
func Outline(text string) (commands Commands, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, err
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			commands = append(commands, shownWords(call.Args))
		}
	}
	return commands, nil
}

// Unreached returns a branch that never runs, with the commands in it. Put before a
// confined command, it lets the host's own rules see what is confined. Each word
// is quoted anew, so nothing can end the branch.
func (c Commands) Unreached() string {
	var branch strings.Builder
	for _, words := range c {
		branch.WriteString(sandbox.Quote(words) + "; ")
	}
	return "if false; then " + branch.String() + ":; fi; "
}

// shownWords has _ for whatever is long or not literal.
func shownWords(args []*syntax.Word) []string {
	const longWord = 200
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
