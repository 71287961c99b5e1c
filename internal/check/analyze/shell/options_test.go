package shell

import "testing"

func TestOptions(t *testing.T) {
	table{
		"set":                                "!secret.print",
		`set -- a b c; shift; p "$@"`:        "p b c",
		"set -- a; set -; p $1":              "p a",
		`set -- a b; shift $(count); p "$1"`: "p …",
		"set -f; p *.go":                     "p *.go",
		"set -a; x=a; sh -c 'p $x'":          "p a",
		"set -P; cd link && p":               "p @/far/away",
		"set -k":                             "!unknown.syntax",
		"shopt -s dotglob; p *":              "p .hidden a.go b.go",
		"shopt -s nullglob; p *.o":           "p | p *.o",
		"shopt -s lastpipe":                  "!unknown.syntax",
		"shopt -s errexit; false; p":         "p | !unknown.syntax",
	}.check(t)
}
