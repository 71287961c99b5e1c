package host

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Shown returns a branch that never runs, with the simple commands of text in it.
// Put before a confined command, it lets the host's own rules see what is confined.
// Each word is quoted anew, so nothing in text can end the branch.
func Shown(text string) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return "", err
	}
	var commands strings.Builder
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			commands.WriteString(Quote(shownWords(call.Args)) + "; ")
		}
	}
	return "if false; then " + commands.String() + ":; fi; ", nil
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
