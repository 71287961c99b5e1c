package shell

import "testing"

func TestPrefixes(t *testing.T) {
	table{
		"command cd a && p": "p @/work/a",
		"builtin cd a && p": "p @/work/a",
		"command -v p":      "",
		"command -z exit":   "!unknown.syntax",
		"exec p a":          "p a",
		"exec -a q p":       "p | !unknown.syntax",
	}.check(t)
}

func TestUnfollowed(t *testing.T) {
	table{
		"alias l='p a'":                 "p a | !unknown.syntax",
		"hash -p /tmp/x p":              "!unknown.code",
		"enable -f x.so p":              "!unknown.code",
		"type p; wait; jobs; umask 022": "",
	}.check(t)
}
