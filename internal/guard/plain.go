package guard

import (
	"context"
	"os"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/session"
)

// byRules decides a call that needs no more than the rules and an undo point, as most calls do.
func (e sessionReport) byRules(ctx context.Context) (effect.Decision, bool) {
	d := e.Decision()
	if d.Action == effect.Deny {
		return d, d.Rule != effect.PlanMode // a plan may have been approved meanwhile
	}
	needsMore := func(v effect.Verdict) bool {
		return v.RunsCode() || v.SendsSignal() || v.Effect.Rule == effect.PlanSubmit
	}
	if d.Action != effect.Allow || e.Stake.Sweeps || e.MayBeClosed() || slices.ContainsFunc(e.Verdicts, needsMore) || !d.OnlyReads() && !e.servicesPinned() {
		return d, false
	}
	saved, err := undo.At(e.System, e.Config.Undo).SaveBefore(ctx, e.Call, e.Workspace, e.Stake)
	d.Undo = saved.ID
	return d, err == nil
}

// servicesPinned reports whether the project's ports are noted, as they must be before a call changes its files.
func (e sessionReport) servicesPinned() bool {
	_, err := os.Lstat(session.ServicesFile(e.System, e.Workspace.Root()))
	return err == nil
}
