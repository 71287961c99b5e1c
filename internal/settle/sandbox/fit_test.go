package sandbox

import (
	"testing"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestAQueryFitsOnlyIfTheRegistryAnswersItWithoutALogin(t *testing.T) {
	sys := fixture.Home(t)
	env := check.Env{System: sys, Workspace: effect.Workspace{Roots: []string{sys.Home + "/project"}}}
	for command, want := range map[string]bool{"npm --json view left": true, "pip index versions left": true, "npm whoami": false} {
		report := check.Evaluate(t.Context(), env, effect.Call{Op: effect.OpShell, Dir: env.Workspace.Root(), Command: command})
		spec := Spec{System: sys, Workspace: env.Workspace}
		if fits := spec.Fit(report.Verdicts); fits != want || spec.Registries != want {
			t.Errorf("%s: fits is %t and Registries %t, want %t", command, fits, spec.Registries, want)
		}
	}
}
