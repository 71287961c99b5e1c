package guard_test

import (
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/testkit/fixture"
)

func patch(dir, body string) stile.Call {
	return stile.Call{Session: "a", Dir: dir, Tool: "apply_patch", Op: stile.OpPatch, Patch: "*** Begin Patch\n" + body + "\n*** End Patch\n"}
}

func TestWhatAPatchOverwritesOrDeletesIsSaved(t *testing.T) {
	sys := fixture.Home(t)
	for _, body := range []string{
		"*** Add File: docs/plan.md\n+new",
		"*** Delete File: docs/plan.md",
		"*** Delete File: docs/plan.md\n*** Add File: docs/plan.md\n+new",
		"*** Update File: README.md\n*** Move to: docs/plan.md\n+new",
	} {
		decision := newGuard(t).Judge(t.Context(), patch(sys.Home+"/project", body))
		if got := bringsBack(t, sys, decision.Undo, "docs/plan.md"); got != "only copy" {
			t.Errorf("%q: restored %q", body, got)
		}
	}
}

func TestAPatchMayRemoveWhatAPatchMade(t *testing.T) {
	project := fixture.Home(t).Home + "/project"
	guard := newGuard(t)
	add := patch(project, "*** Add File: made.txt\n+text")
	add.ID = "1"
	guard.Judge(t.Context(), add)
	fixture.At(t, project).Put("text", "made.txt")
	must(t, guard.Ran(add, true))
	if got := guard.Check(t.Context(), patch(project, "*** Delete File: made.txt")); got.Action != stile.Allow {
		t.Errorf("got %s: %s", got.Action, got.Reason)
	}
}
