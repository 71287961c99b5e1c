package settle

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/settle/sandbox/watch"
	"github.com/stile/stile/internal/state/jobs"
)

// holdSignals settles a call that has no code, and is open only for its signals, by letting them reach
// none but the session's own jobs. It gets no sandbox, so that it finds processes and ports as they are.
func (s *settlement) holdSignals(context.Context) (*effect.Outcome, error) {
	other := func(v effect.Verdict) bool { return !v.Action.Runs() && !v.SendsSignal() || s.needsSandbox(v) }
	if s.sandbox != nil || !s.may(effect.Sandbox) || slices.ContainsFunc(s.verdicts, other) {
		return nil, nil
	}
	s.sandbox = s.signalsOnly()
	if s.sandbox == nil {
		return nil, nil
	}
	return &effect.Outcome{Action: effect.Allow, By: effect.BySandbox, Note: effect.Note{Kind: effect.OwnJobsOnly}}, nil
}

// guardIDs holds the signals of any call that runs outside the sandbox, where that has process ids
// of its own. An id that the agent got from there would otherwise name a stranger.
func (s *settlement) guardIDs(ctx context.Context) {
	if s.sandbox != nil {
		return
	}
	if spec := s.signalsOnly(); spec != nil && !sandbox.DeliversSignals(ctx, spec.System) {
		s.sandbox = spec
	}
}

// signalsOnly returns nil unless the call sends signals, they can be held, and the session has had jobs to send them to.
func (s *settlement) signalsOnly() *sandbox.Spec {
	r := s.Report
	switch {
	case !slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return v.SendsSignal() }), s.Caller.Wrapper == nil, s.Caller.Sandboxed:
		return nil
	case r.Call.Op != effect.OpShell, r.Config.Sandbox.Confine == config.ConfineOff, effect.AsksForUnconfined(r.Call.Command):
		return nil
	}
	spec := sandbox.Spec{System: s.system(), Session: r.Call.Session, SignalsOnly: true}
	if _, ok := s.Caller.Wrapper.Wrap(spec.Launcher()); !ok || !jobs.Any(r.System, r.Call.Session) || !watch.Available() {
		return nil
	}
	return &spec
}
