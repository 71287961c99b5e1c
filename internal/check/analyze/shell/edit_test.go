package shell

import "testing"

func TestEdits(t *testing.T) {
	table{
		"f=a/b.tar.gz; p ${f##*/} ${f%.*} ${f%%.*} ${f#*.}":  "p b.tar.gz a/b.tar a/b tar.gz",
		"f=aXa; p ${f/a/b} ${f//a/b} ${f^^} ${f,,} ${f:1:1}": "p bXa bXb AXA axa X",
		`f=$(output); p "${f%.go}"`:                          "p …",
		`n=$(count); p "${n:0:2}" "${n:9}" "${n#1}"`:         "p # … …",
		"x=a; : ${x@P}": "!unknown.syntax",
	}.check(t)
}
