package loss

import (
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestTooManyEntriesIsALoss(t *testing.T) {
	system := fixture.Home(t)
	top := system.Home + "/project"
	for seen, wantLoss := range map[int]bool{0: false, maxEntries: true} {
		effects := []effect.Effect{{Kind: effect.Delete, Path: top + "/scripts", Tree: &effect.Tree{}}}
		env := Env{System: system, Workspace: effect.Workspace{Roots: []string{top}}}
		a := newAssessor(t.Context(), env)
		a.left -= seen
		a.assessChange(&effects[0])
		if loss := effects[0].Loss; (loss != nil) != wantLoss || wantLoss && loss.Unsure != errTooMany.Error() {
			t.Errorf("after %d entries the loss is %+v", seen, loss)
		}
	}
}
