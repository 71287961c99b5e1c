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
		return slices.ContainsFunc(slices.DeleteFunc(alternatives, namesOneVariable), namesSecret) || matchesAnySetting(pattern)
	})
}

// namesOneVariable reports whether a pattern asks where a variable such as STRIPE_KEY is used. API_KEY could be anyone's.
func namesOneVariable(pattern string) bool {
	const generic = " API AWS ACCESS AUTH CLIENT ID KEY PASS PASSWORD PRIVATE SECRET TOKEN "
	name := strings.TrimSuffix(strings.TrimPrefix(pattern, "process.env."), `\`) // as before the \| of grep
	words := strings.Split(name, "_")
	return len(words) > 1 && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" && !slices.Contains(words, "") &&
		slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(generic, " "+word+" ") })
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
	words := strings.FieldsFunc(pattern, func(c rune) bool { return c != '_' && c != '-' && !unicode.IsLetter(c) })
	words = slices.DeleteFunc(words, func(word string) bool { // gpg-key is as narrow as GPG_KEY
		return !strings.Contains(word, "_") && word == strings.ToLower(word) && namesOneVariable(strings.ToUpper(strings.ReplaceAll(word, "-", "_")))
	})
	return slices.ContainsFunc(strings.Split(strings.Join(words, "-"), "-"), func(word string) bool {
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

// matchesAnySetting reports whether a pattern takes any line of an environment file.
func matchesAnySetting(pattern string) bool {
	if isLiteral(pattern) {
		return len(pattern) < 2 && strings.Contains(anySetting, pattern) || pattern == "…"
	}
	expressions := readings(pattern, "")
	if len(expressions) == 0 { // what Go cannot read is narrow only if it spells out a word
		return !slices.ContainsFunc(strings.FieldsFunc(pattern, func(c rune) bool { return !unicode.IsLetter(c) }), func(word string) bool { return len(word) > 3 })
	}
	return slices.ContainsFunc(expressions, func(e *regexp.Regexp) bool { return e.MatchString(anySetting) && e.MatchString(otherSetting) })
}

func isLiteral(pattern string) bool { return !strings.ContainsAny(pattern, `\.*+?[{(|^$`+"\n") }

// readings compiles a pattern as an extended and as a basic expression, since it is not told which the program takes.
func readings(pattern, flags string) (expressions []*regexp.Regexp) {
	extended := strings.NewReplacer(`\\`, `\\`, `\<`, `\b`, `\>`, `\b`).Replace(pattern)
	basic := strings.NewReplacer(`\\`, `\\`, `\|`, "|", `\(`, "(", `\)`, ")", `\{`, "{", `\}`, "}", `\+`, "+", `\?`, "?", "(", `\(`, ")", `\)`, "|", `\|`).Replace(extended)
	for _, reading := range slices.Compact([]string{extended, basic}) {
		expression, err := regexp.Compile(flags + strings.ReplaceAll(reading, "\n", "|"))
		if err == nil {
			expressions = append(expressions, expression)
		} else if strings.Contains(pattern, "(?") {
			break // Perl's look-around, which is no basic expression
		}
	}
	return expressions
}

// matcher returns a test of whether a search may match in a text. A pattern that cannot be read may.
func matcher(search *effect.Search) func(text string) bool {
	fold, flags := func(text string) string { return text }, "(?m)"
	if search.AnyCase {
		fold, flags = strings.ToLower, "(?mi)"
	}
	var literals []string
	var expressions []*regexp.Regexp
	for _, pattern := range search.Patterns {
		literals = append(literals, strings.Split(fold(pattern), "\n")...)
		if pattern = strings.ReplaceAll(pattern, "…", ".*"); isLiteral(pattern) {
			continue
		}
		read := readings(pattern, flags)
		if expressions = append(expressions, read...); len(read) == 0 {
			return func(string) bool { return true }
		}
	}
	return func(text string) bool {
		return slices.ContainsFunc(literals, func(literal string) bool { return strings.Contains(fold(text), literal) }) ||
			slices.ContainsFunc(expressions, func(e *regexp.Regexp) bool { return e.MatchString(text) })
	}
}
