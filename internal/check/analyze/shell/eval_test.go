package shell

import "testing"

func TestEval(t *testing.T) {
	table{
		"eval 'cd a &&' p":      "p @/work/a",
		"eval x=a; p $x":        "p a",
		`eval "$(echo p a)"`:    "p a",
		`eval "p $(count)"`:     "p #",
		`eval "p \$$(count)"`:   "!run.hidden | p $#",
		`eval "p $(output)"`:    "!run.hidden | p …",
		`eval "p $(listing)"`:   "!unknown.code | p #",
		"x='eval $x'; eval $x":  "!unknown.limit",
		". ./lib.sh you; greet": "</work/lib.sh | hello you",
		"source <(echo p)":      "p",
	}.check(t)
}

func TestTrap(t *testing.T) {
	table{
		"trap 'p $x' EXIT; x=a":             "p a",
		"trap p EXIT; cd a || exit":         "p | p @/work/a",
		"trap 'p $x' ERR; x=a; false; x=b":  "p … | p a | p b",
		"trap 'p $x' EXIT; x=a; maybe; x=b": "p a | p b",
		"trap p EXIT; while :; do :; done":  "p",
		"trap 'p; s=$?; exit $s' INT":       "p",
		"trap 'cd /a' INT":                  "!unknown.syntax",
		"trap 'x=a' ERR":                    "!unknown.syntax",
		"trap \"trap p EXIT\" EXIT":         "p",
		"f() { trap f EXIT; p; }; f":        "p",
		"trap p DEBUG":                      "p | !unknown.syntax",
		"trap - EXIT; trap '' INT":          "",
		"trap $(output)":                    "… | !run.hidden | !unknown.syntax",
	}.check(t)
}
