package shell

import "testing"

func TestWords(t *testing.T) {
	table{
		`x=; : "${x:='$(p)'}"`:            "!unknown.syntax",
		`x=; : "${x:-'$(p)'}"`:            "!unknown.syntax",
		`p ~ ~/a ~me ~you/a ~root "~" a~`: "p /home/me /home/me/a /home/me /home/you/a /root ~ a~",
		"cd /a && p ~+ ~-":                "p /a /work @/a",
		`p 'a b' "c"d\ e ''`:              "p 'a b' 'cd e' ''",
		`p $'\x2fetc\057a'`:               "p /etc/a",
		`p $'\cA'`:                        "p …",
		`p 'q $(r)' "\$(r)"`:              "p 'q $(r)' $(r)",
		"p @(a|$(q))":                     "p @(a|$(q)) | !unknown.syntax",
	}.check(t)
}
