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
	r := s.Report
	other := func(v effect.Verdict) bool { return !v.Action.Runs() && !v.SendsSignal() || s.needsSandbox(v) }
	switch {
	case !s.may(effect.Sandbox), slices.ContainsFunc(s.verdicts, other), s.sandbox != nil, s.Caller.Wrapper == nil, s.Caller.Sandboxed:
		return nil, nil
	case r.Call.Op != effect.OpShell, r.Config.Sandbox.Confine == config.ConfineOff, effect.AsksForUnconfined(r.Call.Command):
		return nil, nil
	}
	spec := sandbox.Spec{System: s.system(), Session: r.Call.Session, SignalsOnly: true}
	if _, ok := s.Caller.Wrapper.Wrap(spec.Launcher()); !ok || !jobs.Any(r.System, r.Call.Session) || !watch.Available() {
		return nil, nil
	}
	s.sandbox = &spec
	return &effect.Outcome{Action: effect.Allow, By: effect.BySandbox, Note: effect.Note{Kind: effect.OwnJobsOnly}}, nil
}
