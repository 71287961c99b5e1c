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

func (s *settlement) isForOwnServer(ctx context.Context, v *effect.Verdict) bool {
	port, ok := requestedPort(v)
	spec := sandbox.Spec{System: s.Report.System, Config: s.Report.Config, Session: s.Report.Call.Session}
	if ok && s.sandbox == nil { // or else the call may start the server itself
		spec.AwaitServer(ctx, port)
	}
	return ok && spec.Serves(port)
}

// leaveVacantPorts lets the sandbox settle even a DELETE, if nothing listens there but what the call's own code may start.
func (s *settlement) leaveVacantPorts() {
	for i := range s.verdicts {
		if port, ok := requestedPort(&s.verdicts[i]); ok && ports.OnMachine()[port] == nil {
			s.verdicts[i].Settlers |= effect.Sandbox
		}
	}
}

// requestedPort returns the port of this machine that an open verdict is about. It
// reports false where the user or a team has asked for a say in such requests.
func requestedPort(v *effect.Verdict) (uint16, bool) {
	byDefault := v.Rule == v.Effect.Rule && v.Action == v.Rule.Info().Action && v.Settlers&effect.Memory != 0
	port, err := strconv.ParseUint(v.Needs.Value, 10, 16)
	return uint16(port), err == nil && v.Needs.Kind == effect.PortGrant && v.Rule != effect.SandboxGrant && byDefault
}
