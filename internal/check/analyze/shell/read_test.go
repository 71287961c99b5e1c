package shell

import "testing"

func TestRead(t *testing.T) {
	table{
		"read x <<< a; p $x": "p a",
		`read x; p "$x"`:     "p …",
		`printf 'a\nb\n' | while read -r x; do p $x; done`:      "p a | p b",
		`while read x; do :; done <<< a; p "$x"`:                "p a | p …",
		`listing | while IFS= read -r f; do p "$f"; done`:       "p #",
		"read x y <<< 'a b'; p $y":                              "p …",
		"IFS=: read x <<< a:; p $x":                             "p …",
		`mapfile -t a < <(listing); p "${a[@]}"`:                "p #",
		"mapfile -C p a":                                        "!unknown.code",
		"read 'a[$(p)]'":                                        "!unknown.code",
		`set -- -a b; while getopts a: o; do p "$OPTARG"; done`: "p …",
	}.check(t)
}
