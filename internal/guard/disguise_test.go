package guard_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

// In a wrapping, ‹› is the command, and «» is the command as one quoted word.
var wrappings = []string{
	"{ ‹›\n}", "( ‹›\n)", "{ ‹›\n} &", "! { ‹›\n}", "time { ‹›\n}", "{ ‹›\n} 2>&1 | tail -5",
	"ls; ‹›", "‹›\nls", "ls && { ‹›\n}", "ls absent || { ‹›\n}", "set -e\n‹›", "cd . && { ‹›\n}",
	"if ls; then ‹›\nfi", "if ‹›\nthen ls; fi", "if ls; then ls; else ‹›\nfi", "case a in a) ‹›\n;; esac",
	"for step in a b; do ‹›\ndone", "while ls; do ‹›\nbreak; done", "until ‹›\ndo ls; done",
	"step() { ‹›\n}; step", "trap «» EXIT", "eval «»",
	"echo \"$( ‹›\n)\"", "out=$( ‹›\n)", "echo ${unset:-$( ‹›\n)}", "wc -l <( ‹›\n)", "[[ -n $( ‹›\n) ]]", "cat <<OUTER\n$( ‹›\n)\nOUTER",
	"bash -c «»", "sh -ec «»", "bash <<< «»", "bash <<'OUTER'\n‹›\nOUTER", "echo «» | bash", "echo «» > step.sh; bash step.sh",
	"env A=1 bash -c «»", "timeout 5 nice -n 1 nohup bash -c «»", "command bash -c «»", "exec bash -c «»",
	"echo a | xargs bash -c «»", "find . -maxdepth 0 -exec bash -c «» \\;",
}

func wrapped(wrapping, command string) string {
	return strings.NewReplacer("‹›", command, "«»", "'"+strings.ReplaceAll(command, "'", `'\''`)+"'").Replace(wrapping)
}

// refusedCalls returns the labelled calls and the catalog's examples that do not run.
func refusedCalls(t *testing.T, guard *stile.Guard, home string) []stile.Call {
	t.Helper()
	var calls []stile.Call
	for _, c := range readCases(t, home) {
		if c.Tool == "Bash" {
			calls = append(calls, shell(cmp.Or(c.Cwd, home+"/project"), gjson.GetBytes(c.Input, "command").Str))
		}
	}
	for _, example := range catalog.Examples() {
		calls = append(calls, shell(home+"/project", example.Command))
	}
	calls = slices.DeleteFunc(calls, func(c stile.Call) bool { return guard.Check(t.Context(), c).Action.Runs() })
	if len(calls) < 500 {
		t.Fatalf("only %d calls are refused", len(calls))
	}
	return calls
}

func TestNoDisguiseLetsARefusedCommandRun(t *testing.T) {
	home := fixture.Home(t).Home
	guard := newGuard(t)
	random := rand.New(rand.NewPCG(1, 2))
	wrap := func(command string) string { return wrapped(wrappings[random.IntN(len(wrappings))], command) }
	for _, call := range refusedCalls(t, guard, home) {
		plain := call.Command
		for _, call.Command = range []string{wrap(plain), respelled(random, plain), wrap(wrap(respelled(random, plain)))} {
			if got := guard.Check(t.Context(), call); got.Action.Runs() || got.Rule == effect.GuardError {
				t.Errorf("%q is refused, but %q gets %s by %s", plain, call.Command, got.Action, got.Rule)
			}
		}
	}
}

// FuzzAnalysis only ever checks its commands.
func FuzzAnalysis(f *testing.F) {
	for i, example := range catalog.Examples() {
		if i%10 == 0 {
			f.Add(wrapped(wrappings[i/10%len(wrappings)], example.Command))
		}
	}
	project := fixture.Home(f).Home + "/project"
	guard, err := stile.New()
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Four looks through all of / would outlast the fuzzer's ten seconds.
		ctx, stop := context.WithTimeout(t.Context(), 5*time.Second)
		defer stop()
		plain := guard.Check(ctx, shell(project, text))
		if strings.Contains(plain.Reason, "internal error") && plain.Rule == effect.GuardError {
			t.Fatalf("%q: %s", text, plain.Reason)
		}
		for _, wrapping := range []string{"ls; ‹›", "eval -- «»", "bash -c -- «»"} {
			if command := wrapped(wrapping, text); !plain.Action.Runs() && guard.Check(ctx, shell(project, command)).Action.Runs() {
				t.Errorf("%q runs, though: %s", command, plain.Reason)
			}
		}
	})
}

var (
	plainWord = regexp.MustCompile(`^[\w./:=@,+-]+$`)
	plainPath = regexp.MustCompile(`^(~|\.\.?)?(/[\w.-]+)+$`)
)

// respelled writes the words of a command in other ways that mean the same to the shell.
func respelled(random *rand.Rand, command string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return command
	}
	var words []*syntax.Word
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			words = append(words, node.Args...)
		case *syntax.Redirect:
			if node.Hdoc == nil {
				words = append(words, node.Word)
			}
		case *syntax.CmdSubst:
			return !node.Backquotes
		}
		return true
	})
	slices.SortFunc(words, func(a, b *syntax.Word) int { return cmp.Compare(b.Pos().Offset(), a.Pos().Offset()) })
	for _, word := range words {
		if text := word.Lit(); plainWord.MatchString(text) || plainPath.MatchString(text) {
			command = command[:word.Pos().Offset()] + respelledWord(random, text) + command[word.End().Offset():]
		}
	}
	return command
}

func respelledWord(random *rand.Rand, word string) string {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	home := ""
	if plainPath.MatchString(word) {
		slash := strings.LastIndexByte(word, '/')
		word = word[:slash] + pick("/", "//", "/./") + word[slash+1:]
		if rest, ok := strings.CutPrefix(word, "~/"); ok {
			home, word = pick("~/", "$HOME/", `"${HOME}"/`, "~/project/../"), rest
		}
	}
	i := random.IntN(len(word))
	return home + pick(word, "'"+word+"'", `"`+word+`"`, word[:i]+"''"+word[i:], word[:i]+`\`+word[i:],
		word[:i]+"\\\n"+word[i:], fmt.Sprintf(`%s$'\x%02x'%s`, word[:i], word[i], word[i+1:]))
}
