//go:build unix

package guard_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/testkit/fixture"
)

func meetsLimit(d stile.Decision, limit string) bool {
	return !d.Action.Runs() && slices.ContainsFunc(d.Effects, func(e stile.Effect) bool {
		return e.Rule == effect.UnknownLimit && strings.Contains(e.Detail, limit)
	})
}

func TestExcessesMeetTheirLimit(t *testing.T) {
	core := backend.Guard(fixture.Home(t))
	guard, project := newGuard(t), core.System.Home+"/project"
	for _, excess := range fixture.Excesses(t, project) {
		t.Run(excess.Name, func(t *testing.T) {
			call := shell(project, excess.Command())
			got := guard.Check(t.Context(), call)
			if excess.Limit == "" {
				want(t, got, stile.Allow, "")
				return
			}
			if !meetsLimit(got, excess.Limit) {
				t.Errorf("want the limit %q, got %s: %.400s", excess.Limit, got.Action, got.Reason)
			}
			for _, v := range core.Check(t.Context(), effect.Call{Dir: project, Op: effect.OpShell, Command: call.Command, Shell: effect.Shell{"bash"}}).Verdicts {
				if v.Rule == effect.UnknownLimit && v.Settlers&(effect.Sandbox|effect.Judge) != 0 {
					t.Error("the sandbox or a judge could take it")
				}
			}
		})
	}
}

func TestLimitsLeaveDenialsInSight(t *testing.T) {
	project := fixture.Home(t).Home + "/project"
	const denied = "cat ~/.ssh/id_rsa"
	for name, command := range map[string]string{
		"before deep nesting":        denied + "\n" + strings.Repeat("$(", 10_000),
		"after deep nesting":         strings.Repeat("( ", 150) + "ls" + strings.Repeat(" )", 150) + "; " + denied,
		"after many routes":          fixture.Part{Text: "cd d#; ", Times: 40}.String() + denied,
		"after a long chain":         strings.Repeat("true && ", 5000) + denied,
		"in a shell's here-document": "bash <<'E'\n: '" + strings.Repeat("a line of some text\n", 50_000) + "'; " + denied + "\nE",
	} {
		t.Run(name, func(t *testing.T) {
			want(t, newGuard(t).Check(t.Context(), shell(project, command)), stile.Deny, effect.SecretPath)
		})
	}
}

func TestAnAllowedCommandDoesNotVouchForWhatFollowsALimit(t *testing.T) {
	home := fixture.Home(t).Home
	fixture.At(t, home).Put("[[rule]]\ncommand = 'sh *'\naction = 'allow'", ".config/stile/config.toml")
	for _, script := range []string{"for a in {1..200}; do for b in {1..200}; do :; done; done", "f() { f; }; f"} {
		if got := newGuard(t).Check(t.Context(), shell(home+"/project", "sh -c '"+script+"'; ls")); !meetsLimit(got, "limit") {
			t.Errorf("%s: got %s: %s", script, got.Action, got.Reason)
		}
	}
}

func TestDeeplyNestedInputIsRefused(t *testing.T) {
	project := fixture.Home(t).Home + "/project"
	for input, rule := range map[string]effect.Rule{
		strings.Repeat("[", 99) + strings.Repeat("]", 99):   effect.UnknownTool,
		strings.Repeat("[", 100) + strings.Repeat("]", 100): effect.GuardError,
		`"\"` + strings.Repeat("[{", 100) + `\\"`:           effect.UnknownTool,
		"[" + strings.Repeat("[],", 100) + "0]":             effect.UnknownTool,
	} {
		call := stile.Call{Session: "a", Dir: project, Tool: "mcp__a__b", Input: []byte(`{"a":` + input + "}")}
		if got := newGuard(t).Judge(t.Context(), call); got.Rule != rule || got.Action.Runs() {
			t.Errorf("%s: got %s: %s", input, got.Action, got.Reason)
		}
	}
}
