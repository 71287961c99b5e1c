package shell

import "testing"

func TestCommentsEndAtTheirLine(t *testing.T) {
	table{
		"p a # b \\\nq":       "p a | q",
		"p \\\n  # b \\\n  c": "p | c",
		"p '#' \\\nq":         "p # q",
	}.check(t)
}
