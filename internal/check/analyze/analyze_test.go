package analyze_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/testkit/fixture"
)

// project judges commands, as text, in the fixture's project. None is ever run.
type project struct {
	analyze.Env
	fixture.Folder
	t *testing.T
}

func newProject(t *testing.T) project {
	t.Helper()
	sys := fixture.Home(t)
	dir := sys.Home + "/project"
	return project{analyze.Env{System: sys, Workspace: session.Discover(sys, dir)}, fixture.At(t, dir), t}
}

func (p project) decide(command string) effect.Decision {
	return p.decideCall(effect.Call{Tool: "Bash", Op: effect.OpShell, Command: command, Shell: effect.Shell{"bash"}})
}

func (p project) decideCall(call effect.Call) effect.Decision {
	call.Dir = p.Workspace.Root()
	return check.Evaluate(p.t.Context(), check.Env{System: p.System, Workspace: p.Workspace}, call).Decision()
}

// decidedBy reports whether want is the action, or a rule that gives the strictest action.
func decidedBy(d effect.Decision, want string) bool {
	return d.Action.String() == want || slices.ContainsFunc(d.Verdicts, func(e effect.Verdict) bool {
		return e.Action == d.Action && string(e.Rule) == want
	})
}

// expect checks a table. A row is an action or a rule, then a command in which
// ⏎ is a new line. A row that starts with # is a heading.
func (p project) expect(table string) {
	p.t.Helper()
	for row := range strings.Lines(table) {
		want, command, _ := strings.Cut(strings.TrimSpace(row), " ")
		if want == "" || want == "#" {
			continue
		}
		command = strings.TrimSpace(command)
		if got := p.decide(strings.ReplaceAll(command, "⏎", "\n")); !decidedBy(got, want) {
			p.t.Errorf("%s\n\twant %s, got %s: %s", command, want, got.Action, got.Reason)
		}
	}
}
