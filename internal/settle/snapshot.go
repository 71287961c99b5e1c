package settle

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/undo"
)

// snapshot makes an undo point of what the call could destroy. If that cannot
// all be saved, only a person can allow the call, and is told.
func (s *settlement) snapshot(ctx context.Context) (*effect.Outcome, error) {
	s.save(ctx)
	switch {
	case s.saveErr != nil:
		s.withoutUndo(s.saveErr)
	case s.action.Asks() && slices.ContainsFunc(s.verdicts, s.escapesUndo):
		s.note(effect.Note{Kind: effect.NotUndoable})
	}
	return s.refuseDenied(ctx)
}

func (s *settlement) save(ctx context.Context) {
	r := s.Report
	stake, workspace := r.Stake, r.Workspace
	if s.sandbox != nil && !r.Mode.OnlyReads() { // which can write in every root
		workspace = s.sandbox.Workspace
		stake = stake.With(loss.Everything(workspace))
	}
	s.saved, s.saveErr = undo.At(r.System, r.Config.Undo).SaveBefore(ctx, r.Call, workspace, stake)
}

// withoutUndo leaves to a person a call that could not be taken back.
func (s *settlement) withoutUndo(cause error) {
	s.saveErr, s.personOnly = cause, true
	switch {
	case !s.action.Runs():
		s.note(effect.Note{Kind: effect.NotUndoable, Detail: cause.Error()})
	case !s.userAcceptsLoss():
		s.raise(s.Report.Config.InForce(effect.NoUndo), effect.Of(effect.NoUndo, ""), effect.Note{Kind: effect.Unsaved, Detail: cause.Error()})
	}
}

// userAcceptsLoss reports whether the user's settings let an allowed call run whatever it loses.
func (s *settlement) userAcceptsLoss() bool {
	r := s.Report
	losesWork := slices.ContainsFunc(r.Effects, func(e effect.Effect) bool { return e.Loss != nil })
	return losesWork || r.Reason.Rule == effect.UserRule || r.Mode == effect.Bypass || r.Config.InForce(effect.NoUndo).Runs()
}

// escapesUndo reports whether an effect in question destroys something that the call's point does not hold.
func (s *settlement) escapesUndo(v effect.Verdict) bool {
	if v.Rule == effect.SandboxGrant && v.Path != "" {
		return true
	}
	if v.Action.Runs() || v.Loss == nil && (!v.Destroys() || v.Absent) {
		return false
	}
	outside := v.Path != "" && !s.Report.Workspace.Contains(s.Report.System, v.Location())
	return s.saved.ID == "" || outside || v.Rule == effect.GitPrune || v.Rule == effect.DataDestroy
}
