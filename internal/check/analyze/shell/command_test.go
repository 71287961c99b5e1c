package shell

import "testing"

func TestAssignments(t *testing.T) {
	table{
		`f=../a && p "$f"`:                                   "p ../a",
		`b=..; f="$b/a"; p "${f}.bak"`:                       "p ../a.bak",
		"f=old; f=new p $f; q $f":                            "p old | q old",
		"if maybe; then f=a; g=1; else f=b; g=2; fi; p $f$g": "p a1 | p b2",
		"f=a; (f=b); f=c | :; f=d & : $(f=e); p $f":          "p a",
		"f=a; { f=b; }; p $f":                                "p b",
		"f=a; f=b :; p $f":                                   "p a | p b",
		"f=a; f=b export f; p $f":                            "p a | p b",
		"f=a sh -c 'p $f'":                                   "p a",
		"f=a; sh -c 'p $f'":                                  "p …",
		"export f=a; sh -c 'p $f $0 $1' zero one":            "p a zero one",
		"unset HOME; sh -c 'p $HOME'":                        "p …",
	}.check(t)
}
