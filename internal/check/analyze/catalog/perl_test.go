package catalog

import "testing"

func TestOnlySubstitutes(t *testing.T) {
	for want, scripts := range map[bool][]string{
		true: {`s/a/b/`, `s/^(\w+)\s*$/$1: ${2}x/gm; s#a/b#c#`, `s/\$x\@y/\$z/`, `s|a\|b||`},
		false: {
			`s/a/b/e`, `s/a/b/ge`, `s/a/b/; unlink`, `s/a/b/ if unlink`, `s/a/b`, `s{a}{b}`, `s/a/@{[f()]}/`, `s/a/${\f()}/`, `s/a/$ENV{A}/`,
			`s/a/$1[f()]/`, `s/a/${1}->{f()}/`, `s/a/${1+f()}/`, `s/(?{f()})//`, `s/(??{f()})//`, `s/(*{f()})//`, `s/a/\\@{[f()]}/`, `s/a/\c\@{[f()]}/`,
		},
	} {
		for _, script := range scripts {
			if onlySubstitutes(script) != want {
				t.Errorf("%s: want %v", script, want)
			}
		}
	}
}
