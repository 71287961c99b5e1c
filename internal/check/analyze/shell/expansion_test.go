//go:build unix

package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// These texts only assign and print. Bash runs them with no PATH, and with
// show as a function that prints its arguments.
const showing = `
show a\ b "a\b" "a\\b" 'a\b' a\\b "\$" \" "\'" a"b"'c' $"a"
show $'a\tb' $'\x41\101\u0041' $'it\'s' $'\e\a\?\"' $'100%s' $'\q' $'a\0b'c $'\xg' $'\1x'
show {a,b}{1,2} {a,{b,c}} {1..5..2} {05..07} {c..a} {a,} {a\,b} {a,b\} "{"a,b} {a,"b c"} a{}b {-1..1}
show ~ ~/a ~"/a" \~ a=~/b a=b:~/c -a=~
x=~:~/a:a~; y=a=~; z="~"; show $x $y $z
x=" a  b "; show $x a$x "$x"b ""$x $x""
IFS=" :"; x="a : b::c :"; show $x
IFS=:; x=":a:"; show $x b$x
IFS=; x="a b"; show $x
unset IFS; set -- a b; show "$*"
IFS=/; set -- a b; x=$*; y=$@; show "$*" $* "$x" "$y"
set -- "a b" "" c; show "$@" $@ "x$@y" "${@:2}" "${@:1:1}" $# "${10}" $10
set --; show "$@" "a$@" "$*" a
x=; show "${x:-a b}" ${x:-a b} ${x:-"a b"} ${x:-'a'} ${x:-~} "${x:-~}" ${x:-a\ b} "${x:-"a"}"
x=; show "${x:-'a'}"
x=; show "${x:-\a}"
x=a; show ${x:+b c} "${x:+"$x"}" ${x:+} "${x+}"
x=a.b.c; show ${x#*.} ${x##*.} ${x%.*} ${x%%.*} ${x#"*".} ${x#[ab]} ${x%\.c} "${x#'a'}" ${x#}
x=a/b/c; show ${x/\//-} ${x//\//-} ${x/b} "${x//[ac]/d e}" ${x/*\//z} "${x/a/'q'}" ${x//?/.}
x=abc; show ${x:1} ${x:1:1} ${x:5} ${x:0:0}a ${x^^} ${x::2}
a=(a "b c" ""); show "${a[@]}" ${a[@]} "${a[*]}" $a "${a[1]}" ${#a[@]} "${a[@]:1}" "${a[@]/b/d}" "${a[5]}"
a=(a b); a=c; a+=d; show "${a[@]}"
show "$(echo a; echo; echo)" $(echo "a  b") "$(echo -n)" "$(echo -e 'a\\b\n')" "$(echo - -n)" "$(echo -- a)"
show "$(printf '%s-%s,' a b c)" "$(printf '%%%b' 'a\tb')" "$(printf 'a\\b\q')" "$(printf -- -a)" "$(printf '%s')"
x=1; y=$x x=2; show $y $x
x=a; case $x in [!a]) show 1;; [[:alpha:]]) show 2;; esac
x='a*'; case ab in "$x") show 1;; $x) show 2;; esac
case a/.b in a*b) show 1;; *) show 2;; esac
case '' in "") show 1;; *) show 2;; esac
case '*' in \*) show 1;; esac; case a in \*) show 2;; esac
[[ a == b && a == b || ! a == b && a ]] && show 1
[ ! ] && [ -n ] && [ ! = ! ] && show 1
read -r x <<< 'a b'; show "$x"
f() { local x; show "$x" "$#"; }; x=a; f
`

func TestExpansionsAgreeWithBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil || exec.CommandContext(t.Context(), bash, "-c", "((BASH_VERSINFO >= 5))").Run() != nil {
		t.Skip("bash 5 is not installed")
	}
	for text := range strings.Lines(strings.TrimSpace(showing)) {
		cmd := exec.CommandContext(t.Context(), bash, "-c", `PATH=/nowhere; show() { printf '[%s]' "$@"; }; `+text)
		cmd.Dir = t.TempDir()
		cmd.Env = []string{"HOME=" + cmd.Dir}
		printed, _ := cmd.Output()
		want := strings.ReplaceAll(string(printed), cmd.Dir, linux().Home)
		var got []string
		for _, shown := range follow(text).commands {
			var words string
			for _, word := range shown.Words[1:] {
				words += "[" + word.String() + "]"
			}
			got = union(got, []string{words})
		}
		if !slices.Equal(got, []string{want}) {
			t.Errorf("%s got: %q\nbash: %q", text, got, want)
		}
	}
}
