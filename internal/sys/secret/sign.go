package secret

import (
	"slices"
	"strings"
)

// A sign is how surely a name tells that the value beside it is secret.
type sign uint8

const (
	noSign sign = iota
	// vagueSign needs a value that looks made up.
	vagueSign
	sureSign
)

var (
	// vagueWords end names that stand beside secrets, and beside much else.
	vagueWords = []string{
		"SIG", "SIGNATURE", "SESSIONID", "SID", "OTP", "PRIVATE", "SK", "LICENSE", "LOGIN", "BASIC", "PASSWORDS", "TOKENS",
		"SEED", "SAS", "APPID", "AUTHENTICATION", "ASSERTION", "VERIFIER",
	}
	// innerWords are vague wherever in a name they stand, as in DB_PASS_PROD.
	innerWords = []string{"PASS", "PW", "PWD", "SESSION"}
	// sourceWords end names that say where a secret is to be found.
	sourceWords = []string{"STDIN", "FD", "ENV", "VAR", "COMMAND", "CMD", "REF", "MODE", "FIELD", "POLICY", "BYPASS", "COMPASS"}
)

// signOf is wider than [Named], since a record loses little by a wrong guess.
func signOf(name string) sign {
	words := nameWords(name)
	if len(words) == 0 {
		return noSign
	}
	switch last := words[len(words)-1]; {
	case slices.Contains(sourceWords, last), slices.Contains(switchWords, words[0]), name == "PWD", name == "OLDPWD", name == "PASS":
		return noSign
	case namedByWords(words):
		return sureSign
	case slices.Contains(vagueWords, last), strings.HasSuffix(last, "KEY"), last == "CODE" && slices.Contains([]string{"ACCESS", "AUTH", "RECOVERY"}, words[0]):
		return vagueSign
	case slices.Contains(secretEndings, last), last == "PSK", last == "MASTERAUTH",
		strings.HasSuffix(last, "PASS"), strings.HasSuffix(last, "PW"), strings.HasSuffix(last, "PWD"):
		return sureSign
	case slices.ContainsFunc(words, func(word string) bool { return slices.Contains(innerWords, word) }) && !slices.Contains(metadataWords, last):
		return vagueSign
	case len(words) > 1 && strings.HasPrefix(name, "X-") && last != "ID" && last != "VERSION": // a service's own header
		return vagueSign
	}
	return noSign
}
