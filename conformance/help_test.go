package main

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stile/stile/internal/check/analyze/catalog"
)

func TestDoubtsAboutHelp(t *testing.T) {
	for _, c := range []struct{ program, help, want string }{
		{"sort", "  -r, --reverse     reverse the order", ""},
		{"sort", "  -o, --output=FILE  write the result to FILE", ""},
		{"sort", "      --report=FILE\n          write a summary", "passes as any flag"},
		{"sort", "  -o, --only  keep the first", "-o takes no word"},
		{"rm", "  -v, --verbose LEVEL  say more", "-v takes a word"},
		{"rm", "    -v, --verbose=false:\n\tSay more", ""},
		{"rm", "  -v   upload a log", "declared harmless"},
	} {
		entry, _ := catalog.Describe(c.program)
		options := parseOptions("Usage: x\n\n" + c.help + "\n\n-z is only mentioned in this sentence.\n")
		if len(options) != 1 {
			t.Fatalf("%q: options %+v, want one", c.help, options)
		}
		if got := doubtAbout(entry, options[0]); got != c.want {
			t.Errorf("%s, %q: doubt %q, want %q", c.program, c.help, got, c.want)
		}
	}
}

func TestDoubtsAboutACommandTree(t *testing.T) {
	list := commandTree{Flags: map[string]json.RawMessage{"--limit": nil, "--log-file": nil, "--attestation-file": nil}}
	c := comparison{seen: map[string]bool{}}
	c.withCommands(commandTree{Commands: map[string]commandTree{"list": list, "delete": list}}, []string{"gcloud", "projects"})
	if want := []string{"gcloud projects list --log-file: passes as any flag"}; c.entries != 1 || !slices.Equal(c.findings, want) {
		t.Errorf("%d entries, findings %q, want one and %q", c.entries, c.findings, want)
	}
}
