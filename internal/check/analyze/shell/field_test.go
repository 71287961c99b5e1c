package shell

import "testing"

func TestFields(t *testing.T) {
	table{
		`x="a  b"; p $x "$x"`:       "p a b 'a  b'",
		`x=; p $x "$x"`:             "p ''",
		"IFS=:; x=a::b; p $x":       "p a '' b",
		"IFS=$(output); x=ab; p $x": "p …",
		`p *.go "*.go" \*.go *.c`:   "p a.go b.go *.go *.go *.c",
		`x='*.go'; p $x "$x"`:       "p a.go b.go *.go",
	}.check(t)
}
