package settle

import (
	"context"
	"slices"
	"strconv"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/settle/sandbox/ports"
)

// pinServices comes before a session's first call can change the project's files.
func (s *settlement) pinServices(context.Context) (*effect.Outcome, error) {
	if r := s.Report; r.Call.Session != "" && r.Disk == check.ThisDisk && len(r.Workspace.Roots) > 0 {
		ports.Pinned(r.System, r.Workspace.Roots[0])
	}
	return nil, nil
}

// ownServers settles requests to the session's own servers, which are confined, if no more than its code keeps the call open.
func (s *settlement) ownServers(ctx context.Context) (*effect.Outcome, error) {
	if s.personOnly || s.Report.Disk != check.ThisDisk {
		return nil, nil
	}
	verdicts, served, open := slices.Clone(s.verdicts), false, false
	for i := range verdicts {
		switch v := &verdicts[i]; {
		case v.Action.Runs():
		case s.isForOwnServer(ctx, v):
			v.Action, served = effect.Allow, true
		case s.sandboxSuffices && v.Settlers&effect.Sandbox != 0:
			open = true
		default:
			return nil, nil
		}
	}
	s.verdicts = verdicts
	if !served || open || !s.may(effect.Sandbox) {
		return nil, nil
	}
	return &effect.Outcome{Action: effect.Allow, By: effect.BySandbox, Note: effect.Note{Kind: effect.OwnServer}}, nil
}

// isForOwnServer is false where the user or a team has asked for a say in such requests.
func (s *settlement) isForOwnServer(ctx context.Context, v *effect.Verdict) bool {
	r := s.Report
	byDefault := v.Rule == v.Effect.Rule && v.Action == v.Rule.Info().Action && v.Settlers&effect.Memory != 0
	if v.Needs.Kind != effect.PortGrant || v.Rule == effect.SandboxGrant || !byDefault {
		return false
	}
	port, _ := strconv.ParseUint(v.Needs.Value, 10, 16) // nothing listens on 0
	spec := sandbox.Spec{System: r.System, Config: r.Config, Session: r.Call.Session}
	if s.sandbox == nil { // or else the call may start the server itself
		spec.AwaitServer(ctx, uint16(port))
	}
	return spec.Serves(uint16(port))
}
