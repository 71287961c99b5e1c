package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func eachPage(t *testing.T, test func(t *testing.T, file, prose string, examples []fixture.Example)) {
	t.Helper()
	files, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(files) == 0 {
		t.Fatalf("the manual is %q, %v", files, err)
	}
	for _, file := range append(files, "../../README.md", "../../CHANGELOG.md") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			prose, examples := fixture.Page(t, file)
			test(t, file, prose, examples)
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`[^a-z0-9 -]`)
	eachPage(t, func(t *testing.T, file, prose string, _ []fixture.Example) {
		t.Helper()
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			target, anchor := file, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(file), match[1])
			}
			text, err := os.ReadFile(target)
			headed := slices.ContainsFunc(strings.Split(string(text), "\n"), func(line string) bool {
				words := punctuation.ReplaceAllString(strings.ToLower(line), "")
				return strings.HasPrefix(line, "#") && strings.Join(strings.Fields(words), "-") == anchor
			})
			if err != nil || anchor != "" && !headed {
				t.Errorf("%s leads nowhere", match[0])
			}
		}
	})
}

func TestTheManualNamesOnlyRealCommandsAndFlags(t *testing.T) {
	mention := regexp.MustCompile("(?m)(?:^|`|&& |\\$\\()stile ([a-z][^`'\"|)#<&\n]*)")
	eachPage(t, func(t *testing.T, _, prose string, examples []fixture.Example) {
		t.Helper()
		text := strings.ReplaceAll(prose, "\nstile ", "\n") // which only starts a sentence
		for _, example := range examples {
			text += "\n" + example.Commands()
		}
		for _, match := range mention.FindAllStringSubmatch(text, -1) {
			root := rootCommand()
			root.InitDefaultCompletionCmd()
			own, _, _ := strings.Cut(match[1], " -- ")
			cmd, args, err := root.Find(strings.Fields(own))
			if err != nil {
				t.Errorf("stile %s: %v", own, err)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, arg := range args {
				if name, isFlag := strings.CutPrefix(arg, "--"); isFlag && name != "" && cmd.Flag(name) == nil {
					t.Errorf("%s has no flag %s", cmd.CommandPath(), arg)
				}
			}
		}
	})
}

// The table ends the page, and -update rewrites it.
func TestTheManualListsTheBuiltInRules(t *testing.T) {
	const page, header = "../../docs/rules.md", "| id | action | the call would |\n|---|---|---|\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	introduction, _, _ := strings.Cut(string(text), header)
	want.WriteString(introduction + header)
	for _, rule := range effect.Rules() {
		fmt.Fprintf(&want, "| `%s` | %s | %s |\n", rule.ID, rule.Action, rule.Would)
	}
	if *update {
		if err := os.WriteFile(page, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(text) != want.String() {
		t.Error("docs/rules.md is out of date: run `go test ./cmd/stile -run Manual -update`")
	}
}
