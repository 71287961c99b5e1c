package stile

import (
	"context"
	"fmt"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/stakes"
	"github.com/stile/stile/internal/undo"
)

// saveWorkspace makes an undo point of all that exists only in the workspace, and returns its id.
func (g *Guard) saveWorkspace(ctx context.Context, r ruling) (string, error) {
	return g.save(ctx, r, stakes.Stake{Scopes: stakes.Everything(r.session.Workspace)})
}

// protect makes an undo point of what a call that may yet run would destroy. If
// it cannot, a loss is no longer a judge's to allow, and the user is told.
func (g *Guard) protect(ctx context.Context, r ruling, d Decision) Decision {
	if d.Action == Deny || d.Confined {
		return d
	}
	id, err := g.save(ctx, r, r.stake)
	switch d.Undo = id; {
	case err == nil:
	case d.Action.Asks():
		d.Action, d.Reason = Ask, fmt.Sprintf("It cannot be undone: %v. %s", err, d.Reason)
	default:
		d.Warnings = append(d.Warnings, "this call cannot be undone: "+err.Error())
	}
	return d
}

func (g *Guard) save(ctx context.Context, r ruling, stake stakes.Stake) (string, error) {
	if len(stake.Scopes)+len(stake.Histories) == 0 {
		return "", nil
	}
	command := r.call.Label()
	if r.call.Op != effect.OpShell {
		command = r.call.Tool + " " + command
	}
	// The context bounds the wait for a person, and saving has a bound of its own.
	return undo.At(g.sys, r.config.Undo).Save(context.WithoutCancel(ctx), r.session.Workspace, stake, command)
}
