package secret

import (
	"slices"
	"strings"
)

// A Variable is a secret one, whose real value confined code gets only by a grant.
type Variable struct{ Name, Real, StandIn string }

// line matches an assignment, whose value may be quoted over several lines, or else any one line.
// Its groups are all before the value, the name, the value and the line's end.
var line = lazily(`(?m)(?:([ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)(?:[ \t]*=[ \t]*|:[ \t]+))` +
	`(?:("(?:[^"\\]|\\(?s:.))*"|'[^']*'|` + "`[^`]*`" + `)[ \t]*(?:#[^\r\n]*)?|([^\r\n]*?)(?:[ \t]+#[^\r\n]*|[ \t]*))|[^\r\n]*)(\r\n?|\n|\z)`)

// Rewrite returns an environment file with a stand-in for each secret that is not granted, and all
// of its secrets. Comments and lines that set nothing are left empty, as old secrets are often kept there.
func Rewrite(text string, granted func(name string) bool) (rewritten string, secrets []Variable) {
	lines := line().FindAllStringSubmatch(text, -1)
	return rewrite(text, lines, ofLocalServices(lines), granted)
}

func rewrite(text string, lines [][]string, local []string, granted func(name string) bool) (rewritten string, secrets []Variable) {
	var out strings.Builder
	for _, parts := range lines {
		lead, name, end := parts[1], parts[2], parts[5]
		if name == "" || endsKey(name) {
			out.WriteString(end)
			continue
		}
		quote, value := unquote(parts)
		if fake := replace(name, value); fake != value && !slices.Contains(local, name) && !isAName(lines, value) {
			secrets = append(secrets, Variable{name, value, fake})
			if !granted(name) {
				value = fake
			}
		}
		out.WriteString(lead + quote + value + quote + end)
	}
	if len(secrets) == 0 && !slices.ContainsFunc(lines, hidesSecret) {
		return text, nil // so that git sees no change in a tracked file
	}
	return out.String(), secrets
}

// OnlyInValues reports whether an environment file has each of its secrets behind an equals sign on the same line.
func OnlyInValues(text string) bool {
	return !slices.ContainsFunc(line().FindAllStringSubmatch(text, -1), func(parts []string) bool {
		if disabled := line().FindStringSubmatch(strings.TrimLeft(parts[0], "# \t")); disabled[2] != "" {
			parts = disabled
		}
		if parts[2] == "" {
			return hidesSecret(parts)
		}
		return !strings.Contains(parts[1], "=") || strings.Contains(parts[3], "\n") || endsKey(parts[2])
	})
}

// endsKey reports whether what looks like a name and a sign is the last line of a key that was pasted with no quotes.
func endsKey(name string) bool {
	return looksRandom(name) && name != strings.ToUpper(name) && !strings.ContainsAny(name, "_.")
}

func unquote(parts []string) (quote, value string) {
	if quoted := parts[3]; quoted != "" {
		return quoted[:1], quoted[1 : len(quoted)-1]
	}
	return "", parts[4]
}

// ofLocalServices returns the variables from which the file builds the URL of a service
// on this machine, and the password of one whose host is here, as DB_HOST says of DB_PASSWORD.
func ofLocalServices(lines [][]string) (names []string) {
	var remote []string
	for _, parts := range lines {
		_, value := unquote(parts)
		if isLoopback(value) {
			for _, match := range reference().FindAllStringSubmatch(value, -1) {
				names = append(names, match[1])
			}
		}
		service, isHost := strings.CutSuffix(parts[2], "HOST")
		if !isHost || !slices.ContainsFunc(nameWords(service), func(word string) bool { return slices.Contains(passwordServices, word) }) {
			continue
		}
		passwords := []string{service + "PASSWORD", service + "PASS", service + "PWD", service + "ROOT_PASSWORD"}
		if value == "::1" || isLoopback("tcp://"+value) {
			names = append(names, passwords...)
		} else {
			remote = append(remote, passwords...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(remote, name) })
}

// isAName reports whether the file shows a value anyway, as the name of a user or a database.
func isAName(lines [][]string, value string) bool {
	return slices.ContainsFunc(lines, func(parts []string) bool {
		_, other := unquote(parts)
		return other == value && slices.Contains([]string{"USER", "USERNAME", "PGUSER", "NAME", "DB", "DATABASE"}, lastWord(parts[2])) && !InSettings(parts[2], other)
	})
}

func lastWord(name string) string { return name[strings.LastIndexByte(name, '_')+1:] }

// hidesSecret reports whether the part of a line that sets nothing is more than a comment in plain words.
func hidesSecret(parts []string) bool {
	rest := strings.TrimSpace(parts[0][len(parts[1])+len(parts[3])+len(parts[4]):])
	return looksRandom(parts[2]) || rest != "" && (rest[0] != '#' || strings.ContainsAny(rest, "=:0123456789") ||
		slices.ContainsFunc(strings.Fields(rest), func(word string) bool { return namedSecret(word) || looksRandom(word) }))
}
