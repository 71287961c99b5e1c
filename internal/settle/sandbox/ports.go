package sandbox

import (
	"os"
	"slices"

	"github.com/stile/stile/internal/settle/sandbox/ports"
	"github.com/stile/stile/internal/state/jobs"
)

// Serves reports whether all that listens on a port of this machine is the session's own.
func (spec Spec) Serves(port uint16) bool {
	listeners := ports.OnMachine()[port]
	foreign := func(l ports.Listener) bool { return !spec.owns(l.Holders()) }
	return listeners != nil && !spec.reserves(port) && !slices.ContainsFunc(listeners, foreign)
}

func (spec Spec) owns(holders []ports.Holder) bool {
	return slices.ContainsFunc(holders, func(h ports.Holder) bool { return jobs.Owns(spec.System, spec.Session, h.PID) })
}

func (spec Spec) reserves(port uint16) bool {
	return ports.Reserved(spec.System, spec.Config, os.Environ(), port)
}
