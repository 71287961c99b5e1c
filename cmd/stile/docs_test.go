package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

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
