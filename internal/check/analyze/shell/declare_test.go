package shell

import "testing"

func TestDeclare(t *testing.T) {
	table{
		"x='($(p))'; declare -a a; declare a=$x": "!unknown.syntax",
		"x='($(p))'; read -a a; declare a=$x":    "!unknown.syntax",
		"f() { :; }; readonly -f f":              "!unknown.syntax",
		"export x=a y=b; p $x$y":                 "p ab",
		"readonly x=a; export x=b; p $x":         "p a",
		"declare -i n; n=1+1; p $n":              "p #",
		"declare -u x=a; p $x":                   "p …",
		"declare -A m=([k]=v); p ${m[k]}":        "p … | p",
		"declare -n r=x":                         "!unknown.syntax",
		"declare -z x=a":                         "!unknown.syntax",
		"declare -a a='($(p))'":                  "!unknown.syntax",
		"export x={a,b}; p $x":                   "p …",
		"x=a; local x=b; p $x":                   "p a",
		"f() { local x; declare -g x=b; }; f":    "!unknown.syntax",
		"export $(output)":                       "!unknown.code",
		"export":                                 "!secret.print",
		"declare -p":                             "!secret.print",
		`x=a; unset x; p "$x"`:                   "p ''",
		`x=a; g() { unset x; p "$x"; }; f() { local x=b; g; }; f`: "p …",
	}.check(t)
}
