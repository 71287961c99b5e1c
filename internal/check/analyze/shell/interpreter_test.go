package shell

import "testing"

func TestLists(t *testing.T) {
	table{
		"true || p; q":  "q",
		"false && p; q": "q",
		"p | q |& r":    "p | q | r",
		"p | true || q": "p | q",
		"time p":        "p",
		"if false; then p; elif maybe; then q; else r; fi": "q | r",
		"coproc p x": "!unknown.syntax | p x",
	}.check(t)
}

func TestCase(t *testing.T) {
	table{
		"case a in a) p;; b) q;; esac":                "p",
		"case $(output) in a) p;; *) q;; c) r;; esac": "p | q",
		"case a in a) p;& b) q;; c) r;; esac":         "p | q",
		"case a in a) p;;& b) q;; ?) r;; esac":        "p | r",
		"case a in $(p)) q;; esac":                    "p | q",
		"case $HOME in /nowhere) p;; esac":            "p",
		"x=a; case 1 in $((x=1))) ;; esac":            "!unknown.syntax",
	}.check(t)
}

func TestErrExit(t *testing.T) {
	table{
		"set -e; cd a; p":                   "p @/work/a",
		"set -euo pipefail; false; p":       "",
		"set -e; set +e; false; p":          "p",
		"set -e; false && q; p":             "p",
		"set -e; ! true; p":                 "p",
		"set -e; f() { false; p; }; f || q": "p | q",
		"set -e; x=$(false; p)":             "p",
		"set -e; (false; p); q":             "",
	}.check(t)
}
