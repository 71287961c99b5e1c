package shell

import "testing"

func TestSubstitutions(t *testing.T) {
	table{
		`p "$(q "$(r)")"`:                          "p … | q … | r",
		"p $(maybe && echo a || echo b)":           "p a | p b",
		"p $(cd src && pwd)":                       "p /work/src",
		"p $(cd gone && pwd)/a":                    "p /work/gone/a | p /a",
		"p $(cd src && echo a || echo b)":          "p a | p b",
		"x=$(cd gone && pwd) && p $x":              "p /work/gone",
		"x=$(cd src || exit 0; false) && p":        "p",
		"a=$(maybe && echo 1 || echo 2) b=$(p $a)": "p 1 | p 2",
		"p <(q) >(r)":                              "p /dev/fd/63 /dev/fd/64 | q | r",
		"(true) || p":                              "p",
	}.check(t)
}
