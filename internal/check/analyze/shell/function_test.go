package shell

import "testing"

func TestFunctions(t *testing.T) {
	table{
		"f() { p; }":                                         "",
		`f() { p "$1" $#; }; f a b`:                          "p a 2",
		`f() { p "$@"; }; f "a b" c`:                         "p 'a b' c",
		"f() { cd a; }; f && p":                              "p @/work/a",
		"f() { local x=in; g; }; g() { p $x; }; x=out; f; g": "p in | p out",
		"f() { x=in; }; f; p $x":                             "p in",
		"set -- a; f() { shift; }; f b; p $1":                "p a",
		"maybe && f() { p; }; f":                             "p | f",
		"f() { p; }; unset -f f; f":                          "f",
		"cd() { p; }; cd a; q":                               "p | q",
		"f() { p; }; command f":                              "f",
		"f() { f; }; f":                                      "!unknown.limit",
		"f() { f | f & }; f":                                 "!catastrophe",
		"function export { p; }; export a=b":                 "p | !unknown.syntax",
		`command_not_found_handle() { p "$1"; }`:             "p …",
		"f() { p; }; export -f f":                            "p | !unknown.code",
	}.check(t)
}

func TestADefinitionEndsWithItsBody(t *testing.T) {
	table{
		"f() { q; } && p":                  "p",
		"f() { q; } >out | p":              "p",
		"function f { q; } || r && p":      "p",
		"cd src && f() ( q ) && p && f":    "p @/work/src | q @/work/src",
		"false && f() { q; } || p":         "!unknown.syntax",
		"! f() { q; } && p":                "!unknown.syntax | p",
		"f() { p; } && g() { q; } && f; g": "p | q",
	}.check(t)
}
