package shell

import "testing"

func TestStreams(t *testing.T) {
	table{
		"echo a | stdin":                         "stdin 'a\n'",
		"echo a >&2 | stdin":                     "stdin ''",
		"{ echo a >&2; } 2>&1 | stdin":           "stdin 'a\n'",
		"exec 3<<< a; stdin <&3":                 "stdin 'a\n'",
		"{ read -n1 x; stdin; } <<< ab":          "stdin …",
		"{ read -n1 x; . /dev/stdin; } <<< '#p'": "… | !run.hidden",
		"stdin <<< a 2> >(p)":                    "stdin 'a\n' | p | >/dev/fd/63",
	}.check(t)
}
