package stile

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/session"
	"github.com/stile/stile/internal/stakes"
	"github.com/stile/stile/internal/undo"
)

// noUndo starts the reason of a question whose Yes would be for good.
const noUndo = "It cannot be undone"

// protect makes an undo point of what a call that may yet run would destroy. If
// that cannot all be saved, only a person can allow the call, and is told.
func (g *Guard) protect(ctx context.Context, r ruling, d Decision) (Decision, []undo.Omission) {
	if d.Action == Deny || d.Confined || strings.HasPrefix(d.Reason, noUndo) {
		return d, nil
	}
	saved, err := g.save(ctx, r, r.stake)
	d.Undo = saved.ID
	if i := slices.IndexFunc(saved.Omitted, func(o undo.Omission) bool { return r.stake.Dooms(g.sys, o.Path) }); i >= 0 {
		err = saved.Omitted[i].Err(g.sys)
	}
	switch {
	case err != nil:
		d = g.withoutUndo(r, d, err)
	case d.Action.Asks() && slices.ContainsFunc(d.Effects, func(e Effect) bool { return g.escapesUndo(r, d, e) }):
		d.Reason = noUndo + ". " + d.Reason
	}
	return d, saved.Omitted
}

// withoutUndo leaves to a person a call that could not be taken back.
func (g *Guard) withoutUndo(r ruling, d Decision, cause error) Decision {
	switch {
	case !d.Action.Runs():
		d.Action, d.Reason = Ask, fmt.Sprintf("%s: %v. %s", noUndo, cause, d.Reason)
	case r.userAccepts(d):
		d.Warnings = append(d.Warnings, "this call cannot be undone: "+cause.Error())
	default:
		d = overrule(d, r.config.InForce(effect.NoUndo), effect.NoUndo, fmt.Sprintf("%s: %v. %s", noUndo, cause, effect.NoUndo.Info().Advice))
		// A remembered answer is held to the effects that ask.
		d.Effects = append(slices.Clip(d.Effects), Effect{Kind: effect.Write, Action: d.Action, Rule: effect.NoUndo})
	}
	return d
}

// userAccepts reports whether the user has let the call run whatever it loses.
func (r ruling) userAccepts(d Decision) bool {
	losesWork := slices.ContainsFunc(d.Effects, func(e Effect) bool { return e.Loss != nil })
	return losesWork || d.By != "" || d.Rule == effect.UserRule || r.mode == effect.Bypass || r.config.InForce(effect.NoUndo).Runs()
}

// escapesUndo reports whether an effect in question destroys something that the call's point does not hold.
func (g *Guard) escapesUndo(r ruling, d Decision, e Effect) bool {
	if e.Action.Runs() || e.Loss == nil && (!e.Destroys() || e.Absent) {
		return false
	}
	outside := e.Path != "" && g.sys.Innermost(e.Location(), r.session.Workspace.Roots) == ""
	return d.Undo == "" || outside || e.Rule == effect.GitPrune || e.Rule == effect.DataDestroy
}

func (g *Guard) save(ctx context.Context, r ruling, stake stakes.Stake) (undo.Saved, error) {
	if len(stake.Scopes)+len(stake.Histories) == 0 {
		return undo.Saved{}, nil
	}
	command := r.call.Label()
	if r.call.Op != effect.OpShell {
		command = r.call.Tool + " " + command
	}
	// The context bounds the wait for a person, and saving has a bound of its own.
	return undo.At(g.sys, r.config.Undo).Save(context.WithoutCancel(ctx), r.session.Workspace, stake, command)
}

// made reports whether a file holds only the session's own work.
func (g *Guard) made(s *session.Session, cfg config.Config) func(file string) bool {
	points := undo.At(g.sys, cfg.Undo)
	return func(file string) bool {
		return s.Made(file) || slices.ContainsFunc(s.PointsBefore(file), func(id string) bool { return points.FoundNoWork(id, file) })
	}
}

// expectChanges has the session count as its own what the call goes on to change within its
// undo point. Unconfined code may run for long beside the user, and git brings in the user's work, so theirs do not count.
func (r ruling) expectChanges() error {
	if r.decision.Undo == "" || slices.ContainsFunc(r.findings, func(e Effect) bool { return e.Git != nil }) || r.stake.Sweeps && r.decision.By != effect.BySandbox {
		return nil
	}
	return r.session.ExpectChanges(r.call.ID, r.decision.Undo)
}
