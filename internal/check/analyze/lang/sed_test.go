package lang

import "testing"

var sedCases = table{
	"": {
		``, `10,20p`, `$d`, `0~3p`, `/a/,+2d`, `\,a/b,I!d`, `s/a/b/g`, `s|/a|/w b|2`, `s/[/]/w/`, `s/[]/]/e/`,
		`s/[[:alpha:]/]/x/`, `s/[\]/x/`, `s/a\/w b/c/`, "s/a/b\\\nw c/", `y/abc/w e/`, `/a/{s/b/c/;p}`, `1!G;h;$!d`,
		`:a;N;$!ba;s/\n/ /g`, `/x/{n;b}`, `5q`, `# w file`, `p # e`, `1a w file; e date`, "1i\\\nw one\\\ne two", `$a\`,
		"/a/c\\\n  text", "1p\r\n2p\r\n", `§,§p`, `s/§/§/`, `/§/a §`, `sxaxbx`,
	},
	">out":          {`w out`, `s/a/b/gw out`, `/a/W out`, `:a;w out`, `:a w out`, "1a text\nw out", "a\\\\\nw out", "/a/{\nw out\n}", ":a;a\\\nw out"},
	">out;p}":       {`w out;p}`},
	">§.txt":        {`w §.txt`},
	"<in":           {`/a/r in`, `R in`},
	"!date; uptime": {`1e date; uptime`},
	"unknown.code": {
		`e`, `s/a/b/e`, `s/a/b/ g e`, `e echo §`, `e a\nb`, `§`, `1§`, `s/a/b/§`, `s§a§b§`, `sxax§x`,
		`s/a/b`, `s/[/b/`, `/a`, `{p`, `p}`, `pp`, `k`, `w`, `y/a/`,
	},
}

func TestSed(t *testing.T) { sedCases.check(t, Sed) }
