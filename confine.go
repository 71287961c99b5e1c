package stile

import (
	"context"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/policy"
	"github.com/stile/stile/internal/sandbox"
	"github.com/stile/stile/internal/stakes"
	"github.com/stile/stile/internal/undo"
)

// confine settles a call that only unknown code holds at review, if it can be
// both contained and undone. Any other call comes back still under review.
func (g *Guard) confine(ctx context.Context, r ruling, d Decision) Decision {
	network, fits := sandbox.Fits(r.call, d, r.config)
	if !fits {
		return d
	}
	if r.call.Wrapper == nil {
		return d
	}
	saved, err := g.save(ctx, r, stakes.Stake{Scopes: stakes.Everything(r.session.Workspace)})
	if err != nil {
		return d // which protect explains
	}
	command, err := g.wrap(ctx, r, policy.HoldUnknown, network, saved.Omitted)
	if err != nil {
		d.Reason = "It cannot run confined; `stile doctor` says why. " + d.Reason
	}
	if command == "" {
		return d
	}
	d.Undo = saved.ID
	d = confined(d, command, "It runs confined, and `stile undo` can take it back.")
	if told := slices.IndexFunc(d.Effects, func(e Effect) bool { return e.Action == Notify }); told >= 0 {
		d.Action, d.Reason = Notify, "It would "+d.Effects[told].Rule.Info().Would+". "+d.Reason
	}
	return d
}

// confineReadOnly settles unknown code in a mode that only reads, where nobody can let it out.
func (g *Guard) confineReadOnly(ctx context.Context, r ruling) Decision {
	d, offline := r.decision, r.config
	offline.Sandbox.Network = false
	if _, fits := sandbox.Fits(r.call, d, offline); fits && d.Action == Review {
		if command, _ := g.wrap(ctx, r, policy.HoldReadOnly, false, nil); command != "" {
			return confined(d, command, "It runs confined, with the workspace read-only.")
		}
	}
	rule, advice := policy.Forbidding(r.mode)
	return overrule(d, Deny, rule, fmt.Sprintf("In %s mode unknown code runs only confined, and this call cannot be. Use plain commands that read. %s", r.mode, advice))
}

func (r ruling) runsCodeInJail() bool {
	return policy.Jailed(r.session.Workspace, r.config) && (r.finds(effect.RunProject) || r.finds(effect.UnknownCode))
}

// hold confines the writes of code that the rules let run: in a jail, and where
// its undo point has left something out.
func (g *Guard) hold(ctx context.Context, r ruling, d Decision, omitted []undo.Omission) Decision {
	// A build must be able to write its own output.
	omitted = slices.DeleteFunc(omitted, func(o undo.Omission) bool { return o.Derived })
	if !d.Action.Runs() || !r.runsCodeInJail() && (len(omitted) == 0 || !r.stake.Sweeps) {
		return d
	}
	if r.call.Wrapper != nil && r.config.Sandbox.Confine != config.ConfineOff && sandbox.Works(ctx, g.cell(r).System) == nil {
		if r.runsCodeInJail() {
			return g.holdToJail(ctx, r, d, omitted)
		}
		if sandbox.AsksForUnconfined(r.call.Command) {
			return g.withoutUndo(r, d, omitted[0].Err(g.sys))
		}
		if command, _ := g.wrap(ctx, r, policy.HoldKept, true, omitted); command != "" {
			d.Confined, d.Command = true, command
			return d
		}
	}
	if len(omitted) > 0 {
		d.Warnings = append(d.Warnings, omitted[0].Err(g.sys).Error())
	}
	return d
}

func (g *Guard) holdToJail(ctx context.Context, r ruling, d Decision, omitted []undo.Omission) Decision {
	if slices.ContainsFunc(r.findings, func(e Effect) bool { return e.Rule == effect.GitLocal || e.Git != nil }) {
		return overrule(d, Deny, effect.Jail, "Here the project's tools run in a jail, where git cannot be changed. Run them and the git command in separate calls.")
	}
	if command, _ := g.wrap(ctx, r, policy.HoldJail, true, omitted); command != "" && !sandbox.AsksForUnconfined(r.call.Command) {
		d.Confined, d.Command = true, command
		return d
	}
	d = overrule(d, Ask, effect.Jail, "It would run the project's code outside the jail, where it can write anywhere.")
	// A remembered answer is held to the effects that ask.
	d.Effects = append(slices.Clip(d.Effects), Effect{Kind: effect.Run, Action: Ask, Rule: effect.Jail, Detail: "run code outside the jail"})
	return d
}

func (g *Guard) cell(r ruling) sandbox.Cell {
	cell := sandbox.Cell{System: g.sys, Workspace: r.session.Workspace, Config: r.config}
	cell.System.Binary = r.call.Wrapper.Program()
	return cell
}

// wrap returns the command that runs the call in the sandbox. That is empty if the
// call is not one for it, or with an error if there is no sandbox to be had.
func (g *Guard) wrap(ctx context.Context, r ruling, hold policy.Hold, network bool, kept []undo.Omission) (string, error) {
	if r.call.Wrapper == nil {
		return "", nil
	}
	cell := g.cell(r)
	cell.Hold, cell.Network = hold, network
	for _, o := range kept {
		cell.Kept = append(cell.Kept, o.Path)
	}
	command, ok := r.call.Wrapper.Wrap(cell.Launcher(r.call.Session))
	if !ok {
		return "", nil
	}
	layout, err := sandbox.Ready(ctx, cell)
	if err != nil || !layout.Admits(r.decision.Effects) {
		return "", err
	}
	return command, nil
}

func confined(d Decision, command, reason string) Decision {
	d.Action, d.By, d.Confined, d.Command = Allow, effect.BySandbox, true, command
	d.Reason = reason + " [" + string(d.Rule) + "]"
	return d
}
