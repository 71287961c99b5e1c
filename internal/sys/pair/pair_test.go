package pair

import (
	"os"
	"testing"

	"github.com/stile/stile/internal/sys/version"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A test's own version is not exact, so only the files can tell one build from another.
func TestAStampHoldsUntilEitherProgramChanges(t *testing.T) {
	sys := fixture.Empty(t)
	sys.Binary = sys.Home + "/stile"
	files := fixture.At(t, sys.Home)
	for _, step := range []struct {
		what, hookVersion string
		replaced          []string
		sound             bool
	}{
		{"another version", "v0.0.1", []string{"stile", "stile-hook"}, false},
		{"the first look", version.String(), nil, true},
		{"only stile", version.String(), []string{"stile"}, false},
		{"and then the hook", version.String(), []string{"stile-hook"}, true},
		{"only the hook", version.String(), []string{"stile-hook"}, false},
	} {
		files.Put(step.what, step.replaced...)
		if Stamped(sys) {
			t.Errorf("%s: the stamp still holds", step.what)
		}
		if err := Confirm(sys, step.hookVersion); (err == nil) != step.sound || Stamped(sys) != step.sound {
			t.Errorf("%s: %v, and stamped is %v", step.what, err, Stamped(sys))
		}
	}
	if err := os.Remove(sys.HookBinary()); err != nil || Check(t.Context(), sys) == nil {
		t.Errorf("a missing hook passes: %v", err)
	}
}
