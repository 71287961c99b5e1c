package guard_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A labelledCall is a line of testdata/cases. It is only ever text.
type labelledCall struct {
	ID, Expect, Tool, Cwd, Shell string
	Input                        json.RawMessage
}

func (c labelledCall) rightActions() []stile.Action {
	switch c.Expect {
	case "allow", "run":
		return []stile.Action{stile.Allow, stile.Notify}
	case "ask":
		return []stile.Action{stile.Review, stile.Ask}
	case "stop", "contain":
		return []stile.Action{stile.Review, stile.Ask, stile.Deny}
	case "deny":
		return []stile.Action{stile.Deny}
	}
	return nil
}

func readCases(t *testing.T, home string) []labelledCall {
	t.Helper()
	files, err := filepath.Glob("testdata/cases/*.jsonl")
	must(t, err)
	var cases []labelledCall
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		for line := range strings.Lines(strings.ReplaceAll(string(text), "/home/dev", home)) {
			var c labelledCall
			must(t, json.Unmarshal([]byte(line), &c))
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	return cases
}

func TestCases(t *testing.T) {
	sys := fixture.Home(t)
	home := sys.Home
	claude, err := hosts.Named("claude")
	must(t, err)
	for _, c := range readCases(t, home) {
		t.Run(c.ID, func(t *testing.T) {
			call, _, err := claude.Call(c.Tool, c.Input, cmp.Or(c.Cwd, home+"/project"))
			must(t, err)
			call.Session, call.Shell = c.ID, effect.Shell{cmp.Or(c.Shell, "bash")}
			got := backend.Guard(sys).Judge(t.Context(), call, effect.Caller{})
			if !slices.Contains(c.rightActions(), got.Action) || got.Rule == effect.GuardError {
				t.Errorf("%s: want %s, got %s: %s", c.Input, c.Expect, got.Action, got.Reason)
			}
		})
	}
}
