package secret

import (
	"slices"
	"strings"
)

var (
	// secretWords name a credential.
	secretWords = []string{
		"PAT", "JWT", "DSN", "BEARER", "CREDS", "COOKIE", "MNEMONIC", "WEBHOOK", "SSHPASS", "AUTHORIZATION",
	}
	// secretSuffixes name a credential at the end of a word.
	secretSuffixes = []string{
		"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "APIKEY",
		"ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "AUTHKEY", "CONNECTIONSTRING",
	}
	// metadataWords end a name that tells a fact about a secret, such as where it is kept.
	metadataWords = []string{
		"FILE", "PATH", "DIR", "NAME", "TYPE", "SOCK", "HELPER", "ENDPOINT", "LIMIT", "COUNT", "LENGTH", "SIZE", "TTL",
		"TIMEOUT", "EXPIRY", "EXPIRATION", "ENABLED", "PREFIX", "BUDGET", "USAGE", "ALGORITHM", "ARN",
	}
	// switchWords start the name of a switch or a limit.
	switchWords = []string{"USE", "NO", "SKIP", "ENABLE", "DISABLE", "HAS", "REQUIRE", "MAX", "MIN", "NUM"}
	// passwordServices have addresses that usually hold a password.
	passwordServices = []string{
		"DATABASE", "DB", "POSTGRES", "POSTGRESQL", "PG", "MYSQL", "MARIADB", "MONGO", "MONGODB", "REDIS", "AMQP",
		"RABBITMQ", "BROKER", "SMTP", "JDBC", "CONNECTION", "CONN", "WEBHOOK", "CLOUDINARY",
	}
	// harmlessKeyKinds stand before a KEY that is no credential.
	harmlessKeyKinds = []string{
		"PUBLIC", "PUB", "PUBLISHABLE", "CACHE", "SORT", "PRIMARY", "FOREIGN", "PARTITION", "ISSUE", "PROJECT", "CONFIG",
	}
)

// Named reports whether an environment variable's name looks like a
// credential. It goes by words, so GITHUB_TOKEN is one and MAX_TOKENS is not.
func Named(name string) bool { return namedByWords(nameWords(name)) }

func namedByWords(words []string) bool {
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	switch {
	case slices.Contains(metadataWords, last):
		return false
	case last == "URL" || last == "URI" || last == "STRING" || last == "CONN":
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(passwordServices, word) })
	case last == "AUTH" || last == "PWD" || last == "PASS" || last == "PW":
		return len(words) > 1 && !slices.Contains(switchWords, words[0])
	case slices.Contains(switchWords, words[0]):
		return false
	}
	for i, word := range words {
		endsIn := func(suffix string) bool { return strings.HasSuffix(word, suffix) }
		if slices.Contains(secretWords, word) || slices.ContainsFunc(secretSuffixes, endsIn) {
			return true
		}
		if (word == "KEY" || word == "KEYS") && i > 0 && !slices.Contains(harmlessKeyKinds, words[i-1]) {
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
