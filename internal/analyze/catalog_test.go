package analyze_test

import (
	"slices"
	"testing"

	"github.com/stile/stile/internal/analyze"
	"github.com/stile/stile/internal/catalog"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/fixture"
	"github.com/stile/stile/internal/policy"
	"github.com/stile/stile/internal/session"
	"github.com/stile/stile/internal/stakes"
)

// project judges commands, as text, in the fixture's project.
type project struct {
	analyze.Ground
	fixture.Folder
	t *testing.T
}

func newProject(t *testing.T) project {
	t.Helper()
	sys := fixture.Home(t)
	dir := sys.Home + "/project"
	return project{analyze.Ground{System: sys, Workspace: session.Discover(sys, dir)}, fixture.At(t, dir), t}
}

func (p project) decide(command string) effect.Decision {
	call := effect.Call{Dir: p.Workspace.Root(), Tool: "Bash", Op: effect.OpShell, Command: command}
	effects := analyze.Call(call, p.Ground)
	stakes.Assess(p.t.Context(), effects, stakes.Ground{System: p.System, Workspace: p.Workspace})
	return policy.Decide(policy.Request{Call: call, Effects: effects, Places: policy.Locate(p.System, p.Workspace, config.Config{}, effects)})
}

// decidedBy reports whether want is the action, or a rule that gives the strictest action.
func decidedBy(d effect.Decision, want string) bool {
	return d.Action.String() == want || slices.ContainsFunc(d.Effects, func(e effect.Effect) bool {
		return e.Action == d.Action && string(e.Rule) == want
	})
}

func TestCatalogExamples(t *testing.T) {
	p := newProject(t)
	for _, example := range catalog.Examples() {
		if got := p.decide(example.Command); !decidedBy(got, example.Want) {
			t.Errorf("%s:%d: %s: want %s, got %s: %s", example.File, example.Line, example.Command, example.Want, got.Action, got.Reason)
		}
	}
}
