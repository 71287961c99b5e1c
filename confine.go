package stile

import (
	"context"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sandbox"
)

// confine settles a call that only unknown code holds at review, if it can be
// both contained and undone. Any other call comes back still under review.
func (g *Guard) confine(ctx context.Context, r ruling, d Decision) Decision {
	wrapper := r.call.Wrapper
	network, fits := sandbox.Fits(r.call, d, r.config)
	if wrapper == nil || !fits {
		return d
	}
	sys := g.sys
	sys.Binary = wrapper.Program()
	launcher := []string{sys.Binary, "run", "--session=" + r.call.Session}
	if network {
		launcher = append(launcher, "--network")
	}
	command, ok := wrapper.Wrap(launcher)
	if !ok {
		return d
	}
	layout, err := sandbox.Ready(ctx, sys, r.session.Workspace, r.config)
	if err != nil {
		d.Reason = "It cannot run confined; `stile doctor` says why. " + d.Reason
		return d
	}
	if !layout.Admits(d.Effects) {
		return d
	}
	if d.Undo, err = g.saveWorkspace(ctx, r); err != nil {
		d.Reason = fmt.Sprintf("It could not be undone, since the workspace cannot be saved (%v). %s", err, d.Reason)
		return d
	}
	d.Action, d.By, d.Confined, d.Command = Allow, effect.BySandbox, true, command
	d.Reason = "It runs confined, and `stile undo` can take it back. [" + string(d.Rule) + "]"
	if told := slices.IndexFunc(d.Effects, func(e Effect) bool { return e.Action == Notify }); told >= 0 {
		d.Action, d.Reason = Notify, "It would "+d.Effects[told].Rule.Info().Would+". "+d.Reason
	}
	return d
}
