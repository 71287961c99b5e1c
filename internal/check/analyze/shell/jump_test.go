package shell

import "testing"

func TestJumps(t *testing.T) {
	table{
		"exit; p":                            "",
		"(exit 0); p":                        "p",
		"(exit 1) && p; q":                   "q",
		"exit 1 2; p":                        "p",
		"exit --help; p":                     "p",
		"exit $(output); p":                  "p",
		"exit $?; p":                         "",
		"return; p":                          "p",
		"f() { return 1; p; }; f && q; r":    "r",
		"for i in 1 2; do p $i; break; done": "p 1",
		"for i in 1 2; do continue; p; done; q $i":                            "q 2",
		"for i in 1 2; do for j in a b; do p $i$j; continue 2; done; q; done": "p 1a | p 2a",
		"for i in 1 2; do for j in a b; do break 2; done; q; done; p $i$j":    "p 1a",
		"break; p": "p",
	}.check(t)
}

func TestJumpsCloseRedirections(t *testing.T) {
	table{
		"f() { return; } >/dev/null; p $(f; echo a)":              "p a",
		"p $(for i in 1; do { break; } >/dev/null; done; echo a)": "p a",
	}.check(t)
}
