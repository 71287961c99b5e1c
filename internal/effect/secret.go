package effect

import (
	"slices"
	"strings"
)

// SecretName reports whether an environment variable's name looks like a
// credential. It goes by words, so GITHUB_TOKEN is one and MAX_TOKENS is not.
func SecretName(name string) bool {
	words := nameWords(name)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	switch {
	case describesSecret(last):
		return false
	case last == "URL" || last == "URI" || last == "STRING" || last == "CONN":
		return slices.ContainsFunc(words, addressHoldsPassword)
	case last == "AUTH" || last == "PWD" || last == "PASS" || last == "PW":
		return len(words) > 1 && !isSwitch(words[0])
	case isSwitch(words[0]):
		return false
	}
	for i, word := range words {
		if secretWord(word) {
			return true
		}
		if (word == "KEY" || word == "KEYS") && i > 0 && !harmlessKey(words[i-1]) {
			return true
		}
	}
	return false
}

// nameWords splits SNAKE_CASE and camelCase into words in upper case.
func nameWords(name string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, c := range name {
		lower, upper := 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z'
		if !lower && (afterLower || !upper) {
			spaced.WriteByte(' ')
		}
		if lower || upper {
			spaced.WriteRune(c)
		}
		afterLower = lower
	}
	return strings.Fields(strings.ToUpper(spaced.String()))
}

func secretWord(word string) bool {
	switch word {
	case "PAT", "JWT", "DSN", "BEARER", "CREDS", "COOKIE", "MNEMONIC", "WEBHOOK", "SSHPASS", "AUTHORIZATION":
		return true
	}
	for _, suffix := range [...]string{
		"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS",
		"APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "AUTHKEY", "CONNECTIONSTRING",
	} {
		if strings.HasSuffix(word, suffix) {
			return true
		}
	}
	return false
}

// describesSecret reports whether a last word makes the name a fact about a
// secret, such as where it is kept, and not the secret itself.
func describesSecret(last string) bool {
	switch last {
	case "FILE", "PATH", "DIR", "NAME", "TYPE", "SOCK", "HELPER", "ENDPOINT", "LIMIT", "COUNT", "LENGTH", "SIZE",
		"TTL", "TIMEOUT", "EXPIRY", "EXPIRATION", "ENABLED", "PREFIX", "BUDGET", "USAGE", "ALGORITHM", "ARN":
		return true
	}
	return false
}

func isSwitch(first string) bool {
	switch first {
	case "USE", "NO", "SKIP", "ENABLE", "DISABLE", "HAS", "REQUIRE", "MAX", "MIN", "NUM":
		return true
	}
	return false
}

func addressHoldsPassword(word string) bool {
	switch word {
	case "DATABASE", "DB", "POSTGRES", "POSTGRESQL", "PG", "MYSQL", "MARIADB", "MONGO", "MONGODB", "REDIS",
		"AMQP", "RABBITMQ", "BROKER", "SMTP", "JDBC", "CONNECTION", "CONN", "WEBHOOK", "CLOUDINARY":
		return true
	}
	return false
}

func harmlessKey(before string) bool {
	switch before {
	case "PUBLIC", "PUB", "PUBLISHABLE", "CACHE", "SORT", "PRIMARY", "FOREIGN", "PARTITION", "ISSUE", "PROJECT", "CONFIG":
		return true
	}
	return false
}
