package guard

import (
	"cmp"
	"context"
	"fmt"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/session"
)

// Admit evaluates a command that a confined call wants run outside, with the folders of its path grants in
// the workspace. It asks nobody: if accept takes the verdicts, it saves what is at stake and records the command.
func (g Guard) Admit(ctx context.Context, call effect.Call, granted []string, accept func([]effect.Verdict) bool) (accepted bool, err error) {
	e, err := g.evaluate(ctx, call, effect.MasksAlways, granted, func() (*session.Session, error) { return session.Peek(g.System, call.Session, call.Dir) })
	if err = cmp.Or(err, e.stateErr); err != nil || !accept(e.Verdicts) {
		return false, err
	}
	d := e.Decision()
	if !d.Action.Runs() {
		d.Action, d.By = effect.Allow, effect.BySandbox
	}
	if len(e.Stake.Scopes)+len(e.Stake.Histories) > 0 {
		saved, err := undo.At(g.System, e.Config.Undo).Save(ctx, e.Workspace, e.Stake, call.Label())
		if err != nil && e.Config.InForce(effect.NoUndo).Asks() && d.By != "" {
			return false, fmt.Errorf("no undo point can be made: %w", err)
		}
		d.Undo = saved.ID
	}
	return true, journal.Append(g.System, call, d, e.Mode)
}
