package shell

import "testing"

func TestPrinting(t *testing.T) {
	table{
		"printf %n x": "!unknown.syntax",
		`p "$(echo a  b)" "$(echo -n a; echo b)"`:            "p 'a b' ab",
		"p $(printf '%s/%s ' a b c d)":                       "p a/b c/d",
		`p $(echo -e 'a\tb')`:                                "p a b",
		`p $(printf '\x61') $(echo '\0141') $(printf %5d 1)`: "p … … …",
		"printf -v x %s/b a; p $x":                           "p a/b",
		"printf -v 'a[$(p)]' x":                              "!unknown.code",
		`printf "$(output)" a`:                               "!unknown.code",
	}.check(t)
}
