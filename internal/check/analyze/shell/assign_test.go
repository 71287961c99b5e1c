package shell

import "testing"

func TestAssign(t *testing.T) {
	table{
		"x=a; x+=b; p $x": "p ab",
		`a=(x "y z"); a+=(w); p "${a[@]}" ${#a[@]}`: "p x 'y z' w 3",
		`a=(x y); a[1]=z; p "${a[0]}"`:              "p …",
		"x=~/a:~/b; p $x":                           "p /home/me/a:/home/me/b",
		"PS4='$(p)'":                                "!unknown.syntax",
		"BASH_CMDS[p]=q":                            "!unknown.syntax",
		"BASH_REMATCH=a; _=a; p $BASH_REMATCH $_":   "p … …",
	}.check(t)
}
