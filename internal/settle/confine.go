package settle

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/settle/undo"
)

// confine settles a call that only its code keeps open, if it can be both contained and undone.
func (s *settlement) confine(ctx context.Context) (*effect.Outcome, error) {
	network, fits := sandbox.Fits(s.Report.Call, s.verdicts, s.Report.Config)
	if !fits || !s.may(effect.Sandbox) {
		return nil, nil
	}
	command, err := s.wrap(ctx, policy.HoldUnknown, network, s.saved.Omitted)
	if err != nil {
		s.note(effect.Note{Kind: effect.NoSandbox})
	}
	if command == "" {
		return nil, nil
	}
	return confined(command, effect.Confined), nil
}

func (s *settlement) confineReadOnly(ctx context.Context) (*effect.Outcome, error) {
	r := s.Report
	if !r.Mode.OnlyReads() || !r.Finds(effect.UnknownCode) {
		return nil, nil
	}
	offline := r.Config
	offline.Sandbox.Network = false
	if _, fits := sandbox.Fits(r.Call, s.verdicts, offline); fits && s.may(effect.Sandbox) {
		if command, _ := s.wrap(ctx, policy.HoldReadOnly, false, nil); command != "" {
			return confined(command, effect.ConfinedReadOnly), nil
		}
	}
	rule, advice := policy.Forbidding(r.Mode)
	s.overrule(effect.Deny, rule, effect.Note{Kind: effect.NotConfinable, Mode: r.Mode, Detail: advice})
	return s.byRules(), nil
}

func confined(command string, kind effect.NoteKind) *effect.Outcome {
	return &effect.Outcome{Action: effect.Allow, By: effect.BySandbox, Command: command, Note: effect.Note{Kind: kind}}
}

// runAllowed lets a call run that the rules allow. Where the sandbox works, it holds
// the writes of the call's code to the jail, or off what the undo point has left out.
func (s *settlement) runAllowed(ctx context.Context) (*effect.Outcome, error) {
	if !s.action.Runs() {
		return nil, nil
	}
	r := s.Report
	// A build must be able to write its own output.
	unsaved := slices.DeleteFunc(slices.Clone(s.saved.Omitted), func(o undo.Omission) bool { return o.Derived || !r.Stake.Sweeps })
	command := ""
	switch {
	case !r.RunsCodeInJail && len(unsaved) == 0, !s.hasSandbox(ctx):
	case r.RunsCodeInJail:
		command = s.holdToJail(ctx, unsaved)
	case sandbox.AsksForUnconfined(r.Call.Command):
		s.withoutUndo(unsaved[0].Err(r.System))
	default:
		command, _ = s.wrap(ctx, policy.HoldKept, true, unsaved)
	}
	if s.action.Asks() {
		return nil, nil
	}
	if command == "" && len(unsaved) > 0 {
		s.saveErr = unsaved[0].Err(r.System)
	}
	return &effect.Outcome{Action: s.action, Command: command}, nil
}

// holdToJail returns the command that runs the call in the jail, or else stops the call.
func (s *settlement) holdToJail(ctx context.Context, unsaved []undo.Omission) string {
	if slices.ContainsFunc(s.Report.Effects, func(e effect.Effect) bool { return e.Rule == effect.GitLocal || e.Git != nil }) {
		s.overrule(effect.Deny, effect.Jail, effect.Note{Kind: effect.GitInJail})
		return ""
	}
	command, _ := s.wrap(ctx, policy.HoldJail, true, unsaved)
	if command == "" || sandbox.AsksForUnconfined(s.Report.Call.Command) {
		s.raise(effect.Ask, effect.Effect{Kind: effect.Run, Rule: effect.Jail, Detail: "run code outside the jail"}, effect.Note{Kind: effect.OutsideJail})
		return ""
	}
	return command
}

func (s *settlement) hasSandbox(ctx context.Context) bool {
	return s.Caller.Wrapper != nil && s.Report.Config.Sandbox.Confine != config.ConfineOff && sandbox.Works(ctx, s.spec().System) == nil
}

func (s *settlement) spec() sandbox.Spec {
	spec := sandbox.Spec{System: s.Report.System, Workspace: s.Report.Workspace, Config: s.Report.Config}
	for _, dir := range s.Report.Granted {
		spec.Grants = append(spec.Grants, effect.Grant{Kind: effect.PathGrant, Value: dir})
	}
	spec.System.Binary = s.Caller.Wrapper.Program()
	return spec
}

// wrap returns the command that runs the call in the sandbox. That is empty if the
// call is not one for it, or with an error if there is no sandbox to be had.
func (s *settlement) wrap(ctx context.Context, hold policy.Hold, network bool, unsaved []undo.Omission) (string, error) {
	if s.Caller.Wrapper == nil {
		return "", nil
	}
	spec := s.spec()
	spec.Hold, spec.Network = hold, network
	for _, o := range unsaved {
		spec.Kept = append(spec.Kept, o.Path)
	}
	command, ok := s.Caller.Wrapper.Wrap(spec.Launcher(s.Report.Call.Session))
	if !ok {
		return "", nil
	}
	layout, err := sandbox.Ready(ctx, spec)
	if err != nil || !layout.Admits(s.verdicts) {
		return "", err
	}
	return command, nil
}
