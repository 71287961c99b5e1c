// Package stakes looks at the disk and git, and says what a call would lose for
// good and which project secrets it would open.
package stakes

import (
	"context"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
)

// Ground is what the stakes of a call depend on, besides the disk.
type Ground struct {
	System    paths.System
	Workspace effect.Workspace
	// Made reports whether this agent session created the file. It may be nil.
	Made func(path string) bool
}

// Assess amends the effects of one call, which are in call order.
func Assess(_ context.Context, effects []effect.Effect, ground Ground) {
	for i := range effects {
		if e := &effects[i]; e.Rule == "" && e.Destroys() && !e.Absent && ground.System.Within(e.Location(), ground.Workspace.Root()) {
			e.Loss = &effect.Loss{Bulk: true, Unsure: "stile did not look"}
		}
	}
}
