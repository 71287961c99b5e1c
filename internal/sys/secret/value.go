package secret

import (
	"crypto/sha256"
	"math/rand/v2"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var (
	// publicPrefixes start the names that frameworks send to the browser.
	publicPrefixes = []string{"VITE_", "NEXT_PUBLIC_", "NUXT_PUBLIC_", "EXPO_PUBLIC_", "PUBLIC_", "REACT_APP_", "VUE_APP_", "NG_APP_", "GATSBY_"}
	// secretEndings end a name that holds a secret more often than not.
	secretEndings = []string{"SALT", "PEPPER", "PIN", "PASS", "PASSCODE", "PHRASE", "AUTH", "PRIVATE", "SK", "HMAC", "SIGNATURE"}
	switches      = []string{"", "true", "false", "yes", "no", "on", "off", "null", "none", "0", "1"}
	// keyPrefixes say what kind of key follows, which libraries check.
	keyPrefixes = []string{
		"sk_live_", "sk_test_", "rk_live_", "rk_test_", "sk-ant-", "sk-proj-", "sk-", "whsec_", "ghp_", "github_pat_", "glpat-",
		"xoxb-", "xoxp-", "SG.", "re_", "hf_", "AKIA", "AIza", "base64:", "0x", "Bearer ",
	}

	// Patterns are compiled on demand, since every hook would pay for them.
	address = lazily(`^([a-zA-Z][\w+.:-]*://)(?:([^:@]*)(?::(.*))?@)?([^/?#@;]*)([^@]*)$`)
	// kept matches what gives a value its form: a reference, an escape, and the armour of a key.
	kept      = lazily(`\$\{\w+\}|\\[nrt"\\]|-----[A-Z ]+-----`)
	reference = lazily(`\$\{?([A-Z_][A-Z0-9_]*)\}?`)
	parameter = lazily(`[\w.-]+=[^&;\s]+`)
	longWord  = lazily(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[A-Za-z0-9+]{12,}`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// InEnvironment reports whether a variable of the user's shell holds a secret. Many harmless
// ones there look random, so unlike a line of a file it needs a name or a form that says so.
func InEnvironment(name, value string) bool {
	switch {
	case isPublic(name), isSwitch(value), isLoopback(value):
		return false
	case namedSecret(name):
		return true
	case strings.HasPrefix(value, "/"), len(value) < len("a://b:c@d"):
		return false
	case slices.Contains(strings.Split(name, "_"), "SESSION") && !strings.HasSuffix(name, "_ID") && !strings.HasSuffix(name, "_ADDRESS"):
		return len(value) >= 20 && !strings.ContainsAny(value, " :") // a password manager's
	}
	return Within(value)
}

// InSettings reports whether a line of an environment file holds a secret, and so gets a stand-in.
func InSettings(name, value string) bool { return replace(name, value) != value }

// replace returns a value as it is, or with stand-ins for the secrets in it.
func replace(name, value string) string {
	if isPublic(name) || isSwitch(value) || isLoopback(value) || reference().FindString(value) == value {
		return value
	}
	parts := address().FindStringSubmatch(value)
	switch {
	case parts != nil && !strings.ContainsAny(value, " \n"):
		return replaceInAddress(name, parts[1], parts[2], parts[3], parts[4], parts[5])
	case strings.HasPrefix(value, "file:"), strings.HasPrefix(value, "sqlite:"), strings.HasPrefix(value, "./"):
		return value
	case namedSecret(name), Within(value), slices.ContainsFunc(longWord().FindAllString(value, -1), looksRandom):
		return scramble(name, value)
	}
	return value
}

// replaceInAddress keeps the scheme and the host, so that a refused connection names the right one.
func replaceInAddress(name, scheme, user, password, host, rest string) string {
	web := strings.HasPrefix(scheme, "http")
	switch {
	case password != "":
		user = scrambleRandom(name, user) + ":" + scramble(name, password) + "@"
	case user != "" && (web || looksRandom(user)):
		user = scramble(name, user) + "@"
	case user != "":
		user += "@"
	}
	if web && namedSecret(name) { // such as a webhook, whose path is its key
		return scheme + user + host + scramble(name, rest)
	}
	rest = parameter().ReplaceAllStringFunc(scrambleRandom(name, rest), func(pair string) string {
		if key, value, _ := strings.Cut(pair, "="); namedSecret(key) || key == "sig" || strings.EqualFold(key, "pwd") {
			return key + "=" + scramble(name, value)
		}
		return pair
	})
	return scheme + user + host + rest
}

func isPublic(name string) bool {
	return slices.ContainsFunc(publicPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func isSwitch(value string) bool { return slices.Contains(switches, strings.ToLower(value)) }

func namedSecret(name string) bool {
	upper := strings.ToUpper(name)
	return Named(name) || upper == "KEY" || slices.Contains(secretEndings, upper[strings.LastIndexAny(upper, "_.-")+1:])
}

// isLoopback reports whether a value is one URL, of a service on this machine.
func isLoopback(value string) bool {
	if strings.Count(value, "://") != 1 || strings.ContainsAny(value, " \n") {
		return false
	}
	parts := address().FindStringSubmatch(value)
	if parts == nil {
		return false
	}
	host := parts[4]
	if at := strings.LastIndexByte(host, ':'); at > strings.LastIndexByte(host, ']') {
		host = host[:at]
	}
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// looksRandom tells a key from a word, by its digits or by how often its case changes.
func looksRandom(word string) bool {
	var digits, changes int
	for i, c := range word {
		if unicode.IsDigit(c) {
			digits++
		}
		if i > 0 && unicode.IsUpper(c) && unicode.IsLower(rune(word[i-1])) {
			changes++
		}
	}
	return digits > 0 && digits < len(word) && (len(word) >= 16 || changes > 1) || len(word) >= 16 && changes*5 >= len(word)
}

func scrambleRandom(name, text string) string {
	return longWord().ReplaceAllStringFunc(text, func(word string) string {
		if looksRandom(word) {
			return scramble(name, word)
		}
		return word
	})
}

// scramble returns a stand-in with the length, the separators and the kind of alphabet of
// a secret. All else comes from the name, so the stand-in cannot help to guess the secret.
func scramble(name, secret string) string {
	fake, start := []byte(secret), 0
	if at := slices.IndexFunc(keyPrefixes, func(prefix string) bool { return strings.HasPrefix(secret, prefix) }); at >= 0 {
		start = len(keyPrefixes[at])
	}
	alphabet, label := "abcdefghijklmnopqrstuvwxyz0123456789", "standin"
	for _, narrow := range [...]string{"0123456789abcdef", "123456789"} {
		if strings.Trim(strings.ToLower(secret[start:]), narrow+"0-") == "" {
			alphabet, label = narrow, ""
		}
	}
	if len(secret)-start < 2*len(label) {
		label = ""
	}
	random := rand.NewChaCha8(sha256.Sum256([]byte(name)))
	form := kept().FindAllStringIndex(secret, -1)
	for i := start; i < len(fake); i++ {
		switch {
		case len(form) > 0 && i >= form[0][0]:
			i, form = form[0][1]-1, form[1:]
		case strings.IndexByte("-.:=,{}[]\" \r\n", fake[i]) >= 0, i == 0 && fake[i] == '/':
		case label != "":
			fake[i], label = label[0], label[1:]
		default:
			fake[i] = alphabet[random.Uint64()%uint64(len(alphabet))]
		}
	}
	return string(fake)
}
