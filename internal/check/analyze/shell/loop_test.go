package shell

import "testing"

func TestLoops(t *testing.T) {
	table{
		`for f in a "b c"; do p "$f"; done`:                    "p a | p 'b c'",
		"for f in *.go; do p $f; done":                         "p a.go | p b.go",
		"for f in; do p; done; q":                              "q",
		"for f in $(true); do p $f; done":                      "p #",
		"set -- a b; for f; do p $f; done":                     "p a | p b",
		`for f in $(listing); do p "$f"; done`:                 "p #",
		"x=a; for f in $(output); do x=b; done; p $x":          "p a | p b",
		"for ((i = 0; i < 3; i++)); do p f$i; done":            "p f#",
		"for i in {1..1000}; do p $i; done":                    "p #",
		"x=a; while maybe; do p $x; x=b; done":                 "p a | p b",
		"until true; do p; done; q":                            "q",
		"while true; do p; done; q":                            "p",
		"i=0; while [ $i -lt 3 ]; do p $i; i=$((i + 1)); done": "p 0 | p #",
		"select x in a b; do p $x; done":                       "p …",
		"while :; do p & done":                                 "p | !run.harmful",
		"while maybe; do p & done":                             "p",
		`p "$(while maybe; do echo a; done)"`:                  "p …",
	}.check(t)
}
