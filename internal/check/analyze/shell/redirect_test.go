package shell

import "testing"

func TestRedirections(t *testing.T) {
	table{
		"p <in >out 2>>log":              "p | </work/in | >/work/out | >>/work/log",
		"p &>a >|b >&c":                  "p | >/work/a | >/work/b | >/work/c",
		"p 2>&1 >&2 3>&- >/dev/null":     "p",
		"p <>a":                          "p | </work/a | >>/work/a",
		"cd /a && >f":                    ">/a/f",
		"{ cd /a; } >f":                  ">/work/f",
		"exec 3>f; p":                    "p | >/work/f",
		`p >"$(output)"`:                 "p | >/work/…",
		"p >/dev/tcp/example.com/80":     "p | !net.send",
		"{ x=a; } >/dev/null 2>&1; p $x": "p a",
		"exec 2>&-; true >&2 || p":       "p",
		": >&'$(p)'":                     "!unknown.syntax | >/work/$(p)",
		"true <1 || p":                   "</work/1 | p",
		"x=a; { x=b; } >f; p $x":         ">/work/f | p a | p b",
		"p x$(echo a 2>f)":               ">/work/f | p xa | p x",
	}.check(t)
}

func TestHereDocuments(t *testing.T) {
	table{
		"stdin <<'E'\n$(p) $x\nE":             "stdin '$(p) $x\n'",
		"x=a; stdin <<E\n$x \\$x \"$(p)\"\nE": "p | stdin 'a $x \"…\"\n'",
		"stdin <<-E\n\ta\n\tE":                "stdin 'a\n'",
		"stdin <<< ~/a":                       "stdin '/home/me/a\n'",
		"p \"$(cat <<'E'\nq; r\nE\n)\"":       "p 'q; r'",
	}.check(t)
}
