//go:build !race

// These tests have one goroutine and thousands of commands, so the race detector would only slow them.

package catalog_test

import (
	"testing"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/analyze/catalog"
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
