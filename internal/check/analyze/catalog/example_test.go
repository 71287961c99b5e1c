//go:build !race

// These tests have one goroutine and thousands of commands, so the race detector would only slow them.

package catalog_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/testkit/fixture"
)

// newProject returns the default settings in the fixture's project.
func newProject(t *testing.T) check.Env {
	t.Helper()
	sys := fixture.Home(t)
	return check.Env{System: sys, Workspace: session.Discover(sys, sys.Home+"/project")}
}

func evaluate(t *testing.T, env check.Env, e catalog.Example) check.Report {
	t.Helper()
	return check.Evaluate(t.Context(), env, e.Call(env.Workspace.Root()))
}

func TestExamples(t *testing.T) {
	env := newProject(t)
	for _, e := range catalog.Examples() {
		if got := evaluate(t, env, e).Decision(); !e.Holds(got) {
			t.Errorf("%s: %s: want %s, got %s: %s", e.Where(), e.Command, e.Want, got.Action, got.Reason)
		}
	}
}

// A line without an example could be made harmless by mistake, and no test would fail.
func TestEveryDangerousLineHasAnExample(t *testing.T) {
	env := newProject(t)
	list, err := os.ReadFile("testdata/redundant.txt")
	if err != nil {
		t.Fatal(err)
	}
	redundant := slices.DeleteFunc(strings.Split(string(list), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	examples, mutants := catalog.Examples(), catalog.Mutants()
	for _, m := range mutants {
		if i := slices.Index(redundant, m.Name()); i >= 0 {
			redundant = slices.Delete(redundant, i, i+1)
		} else if !slices.ContainsFunc(m.Near(examples), func(e catalog.Example) bool { return kills(t, env, e, m) }) {
			t.Errorf("%s:%d: no example fails if this line is made harmless. %s", m.File, m.Line, advice(t, env, m, examples))
		}
	}
	for _, name := range redundant {
		t.Errorf("testdata/redundant.txt names a line that is gone: %s", name)
	}
	t.Logf("%d dangerous lines, %d examples", len(mutants), len(examples))
}

// kills reports whether an example fails under the mutant. Analysis alone, which is quick, rules most out.
func kills(t *testing.T, env check.Env, e catalog.Example, m catalog.Mutant) (killed bool) {
	t.Helper()
	effects := func() []effect.Effect {
		return analyze.Call(e.Call(env.Workspace.Root()), analyze.Env{System: env.System, Workspace: env.Workspace})
	}
	before := effects()
	m.While(func() { killed = !reflect.DeepEqual(before, effects()) && !e.Holds(evaluate(t, env, e).Decision()) })
	return killed
}

// advice says which example would kill the mutant.
func advice(t *testing.T, env check.Env, m catalog.Mutant, examples []catalog.Example) string {
	t.Helper()
	for _, command := range m.Guesses(examples) {
		e := catalog.Example{Command: command}
		decision := evaluate(t, env, e).Decision()
		for _, v := range decision.Verdicts {
			if e.Want = string(v.Rule); e.Holds(decision) && kills(t, env, e, m) {
				return "If this rule is the right one, add to the program:\n  example " + e.Want + ": " + e.Command
			}
		}
	}
	return "Add `example RULE: COMMAND` to the program, where COMMAND gets RULE through this line alone. " +
		"If there is no such command, delete the line, or add this to testdata/redundant.txt:\n  " + m.Name()
}
