package check

import (
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/sys/secret"
)

var (
	readingVerbs  = []string{"get", "list", "search", "read", "find", "describe", "show", "view", "lookup", "retrieve"}
	changingVerbs = []string{"mark", "add", "create", "update", "set", "put", "post", "send", "write", "edit", "replace", "move", "delete", "remove", "drop", "clear", "apply"}
	// otherWords give away a tool that may do more, as get_or_make_user does.
	otherWords = []string{"and", "or", "run", "exec", "execute"}
)

// NameSaysItReads reports whether a tool's name is that of one which only reads, and reads no secret.
func NameSaysItReads(tool string) bool {
	words := nameWords(tool)
	reads := slices.ContainsFunc(words[:min(2, len(words))], func(word string) bool { return slices.Contains(readingVerbs, word) })
	return reads && !slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(changingVerbs, word) || slices.Contains(otherWords, word) || namesSecret(word)
	})
}

// nameWords splits a tool's own name, in any of the usual styles, into words in lower case.
func nameWords(tool string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range tool[max(strings.LastIndex(tool, "__"), strings.LastIndex(tool, "/"))+1:] {
		if unicode.IsUpper(c) && !unicode.IsUpper(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
}

func namesSecret(word string) bool {
	return secret.Named(word) || slices.Contains([]string{"key", "keys", "env"}, word)
}
