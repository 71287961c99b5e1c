package shell

import "testing"

func TestArithmetic(t *testing.T) {
	table{
		"p $((1 + 2))":                 "p #",
		"x=a; ((x = 1)); p $x":         "p #",
		"x=a; let x++; p $x":           "p #",
		"x=/a; ((0 && (x = 1))); p $x": "p …",
		"x=/a; ((x++)); p $x":          "p …",
		"n=$(count); p $((n + 1))":     "p #",
		"p $(($(q) + 1))":              "p # | q | !unknown.code",
		"x='a[$(p)]'; : $((x))":        "!unknown.code",
		"x='a[$(p)]'; [[ x -eq 1 ]]":   "!unknown.code",
		"x=x; : $((x))":                "!unknown.code",
	}.check(t)
}
