package lang

import (
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

// table maps a summary of a reading to texts that must give it. In a text, §
// stands for a hole.
type table map[string][]string

func withHoles(text string) string { return strings.ReplaceAll(text, "§", effect.Hole) }

func summary(r Reading) string {
	var parts []string
	for prefix, list := range map[string][]string{"<": r.Reads, ">": r.Writes, ">>": r.Appends, "!": r.Shell, "rm:": r.Removes} {
		for _, text := range list {
			parts = append(parts, prefix+text)
		}
	}
	for _, finding := range r.Findings {
		parts = append(parts, string(finding.Rule))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func (cases table) check(t *testing.T, read func(string) Reading) {
	t.Helper()
	for want, texts := range cases {
		for _, text := range texts {
			if got := summary(read(withHoles(text))); got != withHoles(want) {
				t.Errorf("%q\n got: %q\nwant: %q", text, got, want)
			}
		}
	}
}
