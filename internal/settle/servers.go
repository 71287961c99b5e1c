package settle

import (
	"context"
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

// ownServers settles requests to the session's own servers, which are confined.
func (s *settlement) ownServers(context.Context) (*effect.Outcome, error) {
	r := s.Report
	if s.personOnly || r.Disk != check.ThisDisk {
		return nil, nil
	}
	session := sandbox.Spec{System: r.System, Config: r.Config, Session: r.Call.Session}
	served, open := false, false
	for i := range s.verdicts {
		v := &s.verdicts[i]
		port, _ := strconv.ParseUint(v.Grant.Value, 10, 16)
		switch {
		case v.Action.Runs():
		case v.Grant.Kind == effect.PortGrant && v.Settlers&effect.Sandbox != 0 && session.Serves(uint16(port)):
			v.Action, served = effect.Allow, true
		default:
			open = true
		}
	}
	if !served || open || !s.may(effect.Sandbox) {
		return nil, nil
	}
	return &effect.Outcome{Action: effect.Allow, By: effect.BySandbox, Note: effect.Note{Kind: effect.OwnServer}}, nil
}
