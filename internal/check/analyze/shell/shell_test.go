package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

func script(text string) Script {
	return Script{Command: Command{Site: Site{Dir: "/work"}}, Text: effect.Literal(text)}
}

func TestSitesTellTheirRoute(t *testing.T) {
	var got []string
	for _, cmd := range follow("cd aaa; p  x >f; true").commands {
		got = append(got, fmt.Sprintf("%s in %s, way %d of %d, when %v", cmd.Source, cmd.Dir, cmd.Evaluation, cmd.Visit.Evaluations, cmd.When))
	}
	want := []string{
		"p  x >f in /work/aaa, way 1 of 2, when [cd aaa succeeds]",
		"p  x >f in /work, way 2 of 2, when [cd aaa fails]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConditionsAreThoseOfEveryRoute(t *testing.T) {
	commands := follow("cd /a || exit; (cd /b; true); p").commands
	if len(commands) != 1 || !slices.Equal(commands[0].When, []string{"cd /a succeeds"}) {
		t.Errorf("got %+v", commands)
	}
}

func TestFactsHoldOnlyAfterSuccess(t *testing.T) {
	for text, want := range map[string]bool{
		"prove && p":              true,
		"prove || exit; p":        true,
		"(prove) && p":            true,
		"set -e; prove; p":        true,
		"prove; p":                false,
		"prove || p":              false,
		"! prove && p":            false,
		"prove & p":               false,
		"prove | true && p":       false,
		"{ prove || true; } && p": false,
		"x=$(prove) && p":         false,
		"x=a; prove || x=b; while maybe; do [ $x = a ] && p; x=a; done": false,
	} {
		unproved := slices.ContainsFunc(follow(text).commands, func(cmd Command) bool {
			return cmd.Words[0].Text == "p" && len(cmd.Facts) == 0
		})
		if unproved == want {
			t.Errorf("%s: proved is %t", text, !unproved)
		}
	}
}

func TestErrExitMayNotApplyToAnAgentsCommand(t *testing.T) {
	h := newRecorder(linux())
	h.shell.Run(script("set -e; cd a; p"))
	if want := []string{"p @/work/a", "p"}; !slices.Equal(h.events, want) {
		t.Errorf("got %q, want %q", h.events, want)
	}
}

func TestProgramsReceiveVariables(t *testing.T) {
	var got []string
	for _, v := range follow("plain=1; PATH=/x; export shared=2; once=3 p").commands[0].Env {
		got = append(got, v.Name+"="+v.Value.Text)
	}
	if want := []string{"PATH=/x", "once=3", "shared=2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBuiltinsAreNoted(t *testing.T) {
	if got, want := follow("export a=1; echo $a").notes, []string{"export a=1", "echo 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputReachesFilesAndCaller(t *testing.T) {
	h := newRecorder(linux())
	output := h.shell.Run(script("echo a; echo b >&2; echo c"))
	if output.Text != "a\nc\n" {
		t.Errorf("printed %q", output.Text)
	}
	if got := follow("cat >f <<E\ntext\nE").files["/work/f"].Text; got != "text\n" {
		t.Errorf("wrote %q", got)
	}
}

func TestOriginsSurvive(t *testing.T) {
	for text, want := range map[string]effect.Origin{
		`p "${API_TOKEN%x}"`:                  effect.FromSecret,
		`x=$API_TOKEN; eval 'p "$x"'`:         effect.FromSecret,
		`p "$(printf '\x61')"`:                effect.FromDecoding,
		`read x </dev/tcp/host/1 && p "$x"`:   effect.FromNetwork,
		`p "$(echo "$API_TOKEN" | cat)"`:      effect.FromSecret,
		`for x in $API_TOKEN; do p "$x";done`: effect.FromSecret,
	} {
		commands := follow(text).commands
		if got := commands[len(commands)-1].Words[1].From; got&want == 0 {
			t.Errorf("%s: origin %08b lacks %08b", text, got, want)
		}
	}
}

func TestCarriageReturns(t *testing.T) {
	table{"p a\r#; q": "p a␍# | q", "exit\r\np #\r\n": "exit␍ | p"}.check(t)

	h := newRecorder(paths.System{OS: paths.Windows, Home: "C:/Users/me"})
	h.shell.Run(script("cd /c/src && p ~\r\n"))
	if want := []string{"p C:/Users/me @C:/src"}; !slices.Equal(h.events, want) {
		t.Errorf("got %q, want %q", h.events, want)
	}
}

func TestManyRoutesAreBlurredNotDropped(t *testing.T) {
	for text, want := range map[string]string{
		numbered("cd d%d; ", 12) + "p":                         "p @?",
		"x=; " + numbered("maybe && x=$x/%d; ", 12) + `p "$x"`: "p …",
		"while maybe; do cd d; done; p":                        "p @?",
		`x=a; while maybe; do x=$x$x; done; p "$x"`:            "p …",
	} {
		if got := follow(text).events; !slices.Contains(got, want) {
			t.Errorf("%s: %q is not among %q", text, want, got)
		}
	}
}

func TestRunawayTextsMeetALimit(t *testing.T) {
	for name, text := range map[string]string{
		"nested loops":    strings.Repeat("for i in {1..99}; do ", 4) + ":" + strings.Repeat("; done", 4),
		"doubling list":   `set -- a; for i in {1..99}; do set -- "$@" "$@"; done`,
		"doubling words":  `x=a; for i in {1..17}; do x="$x $x"; done; for i in {1..99}; do : $x; done`,
		"forking evals":   `x='eval $x; eval $x'; eval $x`,
		"forking lookups": "a='" + strings.Repeat("b+", 200) + "'; b='" + strings.Repeat("c+", 200) + "'; c='" + strings.Repeat("d+", 200) + "'; : $((a))",
		"deep nesting":    strings.Repeat("( ", 600) + "p" + strings.Repeat(" )", 600),
		"long text":       strings.Repeat(": ;", MaxSteps),
	} {
		t.Run(name, func(t *testing.T) {
			if got := follow(text).events; !slices.Contains(got, "!unknown.limit") {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestBottomlessNestingMeetsALimit(t *testing.T) {
	for _, opening := range []string{"(", "$(", "{ ", "${a:-", "if "} {
		if got := follow(strings.Repeat(opening, 200_000)).events; !slices.Equal(got, []string{"!unknown.limit"}) {
			t.Errorf("%s: got %q", opening, got)
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, seed := range []string{
		`cd a || exit; f() { local x=${1:-~}; p "${x%/*}" {a,b}*; }; f "$@" >out 2>&1`,
		"while read -r x; do case $x in a|b*) break;; *) eval \"$x\";; esac; done <<-E\n\t$(p) `q`\n\tE",
		`a=(1 [2]=b); for ((i = 0; i < ${#a[@]}; i++)); do printf -v y '%s\n' "${a[i]:1:2}" $'\x41'; done`,
		`a=(b c); for x in $a[1,2] ${(s:,:)y:h} $~z:t *(.om[1]) =p <1-9>; do () { print -l $argv >! f } {1..$n}; done | read -A v &!`,
		`set -eo pipefail; trap 'p $?' EXIT; [[ ! -f a && $x =~ b ]] | q <(r) {fd}>&- & declare -A m; pushd -`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, cmd := range append(follow(text).commands, followIn(effect.Zsh, text).commands...) {
			if cmd.Evaluation < 1 || cmd.Evaluation > cmd.Visit.Evaluations {
				t.Errorf("%q is reached by way %d of %d", cmd.Source, cmd.Evaluation, cmd.Visit.Evaluations)
			}
		}
	})
}
