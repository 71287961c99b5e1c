package loss

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// secretSigns are words of a search that [secret.Named] lets pass: too
// vague for a variable's name, or the start of a well-known kind of key.
var secretSigns = []string{
	"key", "keys", "pass", "passw", "passwords", "pwd", "private", "akia", "asia", "aiza", "eyj", "sk", "sk_live",
	"sk_test", "ghp", "gho", "github_pat", "glpat", "xox", "xoxb", "xoxp",
}

const (
	// These lines share no two letters in a row, so only a pattern that takes
	// any line of an environment file matches both.
	anySetting   = "QZ_XJ=q7zX9jK2vW0pB4mYt8Lr5Ns3Hd6Fg1CaeUoEiOuI"
	otherSetting = "JX_ZQ=IuOiEoUeaC1gF6dH3sN5rL8tYm4Bp0Wv2Kj9Xz7q"
)

// seeksSecrets reports whether a search looks for secrets or matches everything.
func seeksSecrets(search *effect.Search) bool {
	return search.Inverted || slices.ContainsFunc(search.Patterns, func(pattern string) bool {
		alternatives := strings.FieldsFunc(pattern, func(c rune) bool { return c == '|' || c == '\n' })
		return slices.ContainsFunc(alternatives, namesSecret) || matchesAnySetting(pattern)
	})
}

// namesSecret tells API_KEY and password from prose and from names in code,
// such as "token usage" and parseAuthToken.
func namesSecret(pattern string) bool {
	if strings.Contains(pattern, "-----") || strings.Contains(pattern, "PRIVATE KEY") || strings.Contains(pattern, "://") && strings.Contains(pattern, "@") {
		return true
	}
	for _, class := range [...]string{`\b`, `\s`, `\w`, `\S`, `\d`, "(?i)"} {
		pattern = strings.ReplaceAll(pattern, class, ".")
	}
	if len(strings.Fields(pattern)) > 1 && !strings.ContainsAny(pattern, "=:[") {
		return false
	}
	words := strings.FieldsFunc(pattern, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) })
	return slices.ContainsFunc(words, func(word string) bool {
		return camelHumps(word) < 2 && (secret.Named(word) || slices.Contains(secretSigns, strings.ToLower(strings.Trim(word, "_"))))
	})
}

// camelHumps counts the capitals that follow a small letter.
func camelHumps(word string) int {
	count := 0
	for i := 1; i < len(word); i++ {
		if unicode.IsUpper(rune(word[i])) && unicode.IsLower(rune(word[i-1])) {
			count++
		}
	}
	return count
}

// matchesAnySetting reads the pattern as an extended and as a basic expression,
// since it is not told which the program takes.
func matchesAnySetting(pattern string) bool {
	if !strings.ContainsAny(pattern, `\.*+?[{(|^$`+"\n") {
		return len(pattern) < 2 && strings.Contains(anySetting, pattern) || pattern == "…"
	}
	pattern = strings.ReplaceAll(pattern, "\n", "|")
	basic := strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")", `\{`, "{", `\}`, "}", `\+`, "+", `\?`, "?", `\<`, `\b`, `\>`, `\b`,
		"(", `\(`, ")", `\)`).Replace(pattern)
	understood := false
	for _, reading := range slices.Compact([]string{pattern, basic}) {
		if expression, err := regexp.Compile(reading); err == nil {
			understood = true
			if expression.MatchString(anySetting) && expression.MatchString(otherSetting) {
				return true
			}
		}
	}
	// What Go cannot read, such as a look-ahead, is narrow only if it spells out a word.
	return !understood && !slices.ContainsFunc(strings.FieldsFunc(pattern, func(c rune) bool { return !unicode.IsLetter(c) }),
		func(word string) bool { return len(word) > 3 })
}
