package shell

import "testing"

func TestParameters(t *testing.T) {
	table{
		`p $HOME $USER $PWD "$other"`:  "p /home/me me /work …",
		"p ${other:-d}":                "p … | p d",
		"x=; p ${x:-d} ${x-e} ${x:+f}": "p d",
		"unset x; : ${x:=d}; p $x":     "p d",
		"x=a; p ${x:-$(q)}":            "p a",
		"p ${HOME:-$(q)}":              "p /home/me | q",
		"x=y; y=a; p ${!x}":            "p a",
		"p ${!other}":                  "p … | !unknown.syntax",
		`a=(x y); p "${a[$(count)]}"`:  "p '' | p x | p y",
		"p $$ $? $RANDOM ${#HOME}":     "p # # # #",
		`p "$!"; q & r $!`:             "p … | q | r #",
		"p ${TMPDIR:-/tmp}/a":          "p /tmp/a",
		"p $TMPDIR/a":                  "p /tmp/a | p /a",
	}.check(t)
}
