package shell

import "testing"

func TestBraces(t *testing.T) {
	table{
		"p a{b,c}d {1..3}":     "p abd acd 1 2 3",
		`p "{a,b}" \{a,b} {a}`: "p {a,b} {a,b} {a}",
		"p {~,b}/x {,}~":       "p /home/me/x b/x /home/me /home/me",
		"{p,a}":                "p a",
		"x=a; p $x{b,c}":       "p ab ac | !unknown.syntax",
		": {$,}HOME":           "!unknown.syntax",
		": {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}": "!unknown.limit",
	}.check(t)
}
