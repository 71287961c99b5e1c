package shell

import "testing"

func TestConditions(t *testing.T) {
	table{
		"[ a = b ] && p; [ a != b ] && q":            "q",
		`[ -z "" ] || p; [ ! -n a ] || q`:            "q",
		"[ 2 -lt 10 ] || p; q":                       "q",
		"[ a == a ] || p":                            "p",
		"[ -f a ] && p || q":                         "p | q",
		`[ "$HOME" = /nowhere ] && p`:                "p",
		`[ "$(echo a)" = b ] && p`:                   "p",
		`[[ ab == a* ]] || p; [[ ab == "a*" ]] || q`: "q",
		"[[ a == b && c == c || d == d ]] && p":      "p",
		"[[ ! a == a || b == b ]] && p":              "p",
		"[[ ! (a == a || b == b) ]] || p":            "p",
		"[[ a =~ $(p) ]] && q":                       "p | q",
		"[ -v 'a[$(p)]' ]":                           "!unknown.code",
	}.check(t)
}
