//go:build unix

package shell

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

// standIn defines p, the only program of the texts that the real zsh runs here. It prints its words.
const standIn = `exec 9>&1; p() { builtin print -ru9 -- "ran:${(j:|:)@}"; }; eval `

// ranByZsh returns the words of each p that the real zsh runs.
func ranByZsh(t *testing.T, text string) (ran []string) {
	t.Helper()
	for line := range strings.Lines(runIn(t, "zsh", standIn+"'"+strings.ReplaceAll(text, "'", `'\''`)+"'", t.TempDir())) {
		if words, ok := strings.CutPrefix(line, "ran:"); ok {
			ran = append(ran, strings.TrimSuffix(words, "\n"))
		}
	}
	if len(ran) == 0 {
		t.Errorf("%s: zsh ran no p", text)
	}
	return ran
}

// foresees reports whether a p with these words is among the commands. A hole stands for any text.
func (h *recorder) foresees(words string, exactly bool) bool {
	return slices.ContainsFunc(h.commands, func(cmd Command) bool {
		predicted := effect.Join(cmd.Words[1:], "|")
		pattern := strings.ReplaceAll(regexp.QuoteMeta(predicted.Text), effect.Hole, ".*")
		return cmd.Words[0].Text == "p" && (predicted.Known() || !exactly) && regexp.MustCompile("^"+pattern+"$").MatchString(words)
	})
}

// TestZshAgreesWithTheReading has the real zsh run each line of a file. Under "exact" every word must be
// foreseen. Under "covered" a hole may stand for it, or the text may be reported as unknown syntax.
func TestZshAgreesWithTheReading(t *testing.T) {
	for _, kind := range []string{"exact", "covered"} {
		texts, err := os.ReadFile("testdata/zsh-" + kind + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for text := range strings.SplitSeq(strings.TrimSpace(string(texts)), "\n") {
			h := followIn(effect.Zsh, text)
			reported := slices.ContainsFunc(h.events, func(event string) bool { return event[0] == '!' })
			for _, words := range ranByZsh(t, text) {
				if exact := kind == "exact"; exact && reported || !reported && !h.foresees(words, exact) {
					t.Errorf("%s\nzsh ran p with %s, and the reading has %q", text, words, h.events)
				}
			}
		}
	}
}

func TestZshFilesAndFolders(t *testing.T) {
	table{
		"p >! a":                "p | >/work/a",
		"p >>| a &>! b":         "p | >>/work/a | >/work/b",
		"p > *.go":              "p | >/work/a.go | >/work/b.go",
		"true | cd src && p":    "p @/work/src",
		"cd work other && p":    "p @/other",
		"d=/far; p ~d/a":        "p /far/a",
		"p =git":                "p =git | p /usr/bin/git",
		"x='a.g?'; p $x $~x":    "p a.g? a.go",
		"noglob p *.go":         "p *.go",
		"setopt globdots; p *n": "p .hidden",
		"p *(e:q:)":             "!unknown.syntax | p …",
		"chpwd() { p; }":        "!unknown.syntax | p",
		"functions[q]=p":        "!unknown.syntax | p",
		"zmodload zsh/files":    "!unknown.syntax",
		"local":                 "!secret.print",
	}.checkIn(t, effect.Zsh)
}

func TestZshTakesTheUsersOptions(t *testing.T) {
	for startup, want := range map[string][]string{
		"# setopt globdots\nunsetopt sh_word_split": {"p a.go b.go 'a b'"},
		"setopt autocd GLOB_DOTS\r\n":               {"p .hidden a.go b.go 'a b'"},
		"setopt sh_word_split":                      {"p a.go b.go 'a b'", "p a.go b.go a b"},
	} {
		h, s := newRecorder(linux()), script("x='a b'; p * $x")
		h.files["/home/me/.zshrc"], s.Dialect = effect.Literal(startup), effect.Zsh
		if h.shell.Run(s); !slices.Equal(h.events, want) {
			t.Errorf("%q: got %q, want %q", startup, h.events, want)
		}
	}
}
