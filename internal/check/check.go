// Package check evaluates a call: what it would do, what that would lose, and
// what the policy says. It reads the disk and asks git, but opens no database and
// no connection, and changes nothing.
package check

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// Env is all that a report depends on, besides the call and the disk.
type Env struct {
	System    paths.System
	Workspace effect.Workspace
	Config    config.Config
	Mode      effect.Mode
	// Made reports whether a file holds only the session's own work. It may be nil.
	Made func(file string) bool
	Disk Disk
	// Granted are the roots of the workspace that it has only by a path grant.
	Granted []string
	Server  Server
	// PathsReviewed says that a person has been asked about paths one by one, and so may have closed one for the session.
	PathsReviewed bool
	// Masks says when the call's output is masked. Where it may not be, what the
	// call would print is searched for the Known secrets, unless that is nil.
	Masks effect.Masks
	Known loss.KnownSecrets
}

// Disk says how far the disk may be believed.
type Disk uint8

// The kinds of disk.
const (
	// ThisDisk is the one that the call will run on.
	ThisDisk Disk = iota
	// AnyDisk is for a call that is only imagined. Nothing counts as lost, and secrets go by their names.
	AnyDisk
	// UnseenDisk is another machine's, so that analysis can clear nothing.
	UnseenDisk
)

// Report is what the rules make of a call. Nothing changes it once it is made.
type Report struct {
	Env
	Call effect.Call
	// Effects are all that analysis found, with their losses.
	Effects []effect.Effect
	// Stake is what must be saved for the call to be undone.
	Stake loss.Stake
	policy.Ruling

	places policy.Places
}

// Evaluate makes the report on a call.
func Evaluate(ctx context.Context, env Env, call effect.Call) Report {
	if env.Disk == UnseenDisk {
		effects := []effect.Effect{unseen(call)}
		env.markGrants(call, effects)
		return Report{Env: env, Call: call, Effects: effects}.decided()
	}
	effects := effectsOf(env, call)
	var stake loss.Stake
	if env.Disk == AnyDisk {
		loss.NameSecrets(effects)
	} else {
		stake = loss.Assess(ctx, effects, loss.Env{
			System: env.System, Workspace: env.Workspace, Made: env.Made, Sought: env.sought(call, effects), Garbles: garbles(effects),
		})
	}
	env.markGrants(call, effects)
	effects = append(effects, slices.Concat(env.requests(call, effects), env.writesBack(call, effects), env.sendsSecret(ctx, call, effects), encodesReply(effects))...)
	r := Decide(env, call, effects)
	r.Stake = stake
	return r
}

// Decide makes the report on a call whose effects are known.
func Decide(env Env, call effect.Call, effects []effect.Effect) Report {
	places := policy.Locate(env.System, env.Workspace, env.Config, effects)
	return Report{Env: env, Call: call, Effects: effects, places: places}.decided()
}

// Under returns the report that another configuration would have given.
func (r Report) Under(cfg config.Config) Report {
	if !slices.Equal(cfg.All().Paths, r.Config.All().Paths) {
		r.places = policy.Locate(r.System, r.Workspace, cfg, r.Effects)
	}
	r.Config = cfg
	return r.decided()
}

func (r Report) decided() Report {
	r.Ruling = policy.Decide(policy.Request{Call: r.Call, Effects: r.Effects, Places: r.places, Config: r.Config, Mode: r.Mode})
	return r
}

// Finds reports whether analysis found an effect of the rule, whatever then decided it.
func (r Report) Finds(rule effect.Rule) bool {
	return slices.ContainsFunc(r.Effects, func(e effect.Effect) bool { return e.Rule == rule })
}

// MayBeClosed reports whether a remembered answer may deny a path of the call, though the rules allow it.
func (r Report) MayBeClosed() bool {
	return r.PathsReviewed && slices.ContainsFunc(r.Verdicts, func(v effect.Verdict) bool { return v.IsOutside() })
}

// Decision returns the decision of the rules alone.
func (r Report) Decision() effect.Decision {
	return effect.Decision{
		Action: r.Action, Risk: r.Risk, Rule: r.Reason.Rule, Reason: r.Reason.String(), Verdicts: r.Verdicts, Warnings: r.Config.Warnings,
	}
}

func effectsOf(env Env, call effect.Call) []effect.Effect {
	reading := analyze.Env{System: env.System, Workspace: env.Workspace, OnlyBuiltIn: env.Config.TeamRestricts(effect.UnknownCode)}
	reading.GuardsNames = env.PathsReviewed || policy.GuardsNames(env.Config)
	if call.Op == "" {
		reading.Pages, reading.OnlyBuiltIn = env.Server.Pages, reading.OnlyBuiltIn || env.Config.TeamRestricts(effect.UnknownTool)
	}
	effects := analyze.Call(call, reading)
	env.believeHint(call, effects)
	if call.Op == "" && call.Command != "" {
		// The tool stays unknown, since it may run the command anywhere, but a hazard in it counts.
		call.Op = effect.OpShell
		effects = append(effects, analyze.Call(call, reading)...)
	}
	return effects
}

func unseen(call effect.Call) effect.Effect {
	if call.Op == "" && call.Command == "" {
		return effect.Of(effect.UnknownTool, "")
	}
	e := effect.Of(effect.UnknownSyntax, "run on a machine that this server cannot see")
	if call.Command != "" { // which lets a rule for the whole command tighten
		e.Commands = []effect.Command{{Text: call.Command, Wraps: true}}
	}
	return e
}
