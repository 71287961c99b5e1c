package host

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxWrapped is under Linux's limit on one argument, with room for the quoting.
const maxWrapped = 100_000

func quoteAll(words []string) string {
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
