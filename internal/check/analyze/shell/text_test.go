package shell

import "testing"

func TestParsing(t *testing.T) {
	table{
		"p\nq )":      "p | !unknown.syntax",
		`p "unclosed`: "!unknown.syntax",
		"p # q; r":    "p",
		"p a\\\nb":    "p ab",
	}.check(t)
}

func TestAbortedLinesLeadToTheNext(t *testing.T) {
	table{
		"x=a; : $((1/0)); x=b\np $x":                        "p a | p b",
		"x=a; : $((1/0)); x=b; p $x":                        "p b",
		"x=a; : $((4/2)); x=b\np $x":                        "p b",
		"x=a; UID=1; x=b\np $x":                             "p a | p b",
		"x=a; : $((08)); x=b\np $x":                         "p a | p b",
		"x=a; readonly r=1; r=2; x=b\np $x":                 "p a | p b",
		"x=a; f() { local x=c; : $((1/0)); }; f; x=b\np $x": "p a | p b",
		"x=a; : ${x:0:-9}; x=b\np $x":                       "p a | p b",
		"p x$(echo a $((1/0)))":                             "p x | p xa #",
	}.check(t)
}
