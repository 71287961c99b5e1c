package sandbox

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/stile/stile/internal/settle/sandbox/ports"
	"github.com/stile/stile/internal/state/jobs"
)

const startUp = 10 * time.Second

// AwaitServer gives the session's jobs, if it has any, some seconds to start listening on a port.
func (spec Spec) AwaitServer(ctx context.Context, port uint16) {
	ctx, cancel := context.WithTimeout(ctx, startUp)
	defer cancel()
	for ports.OnMachine()[port] == nil && ctx.Err() == nil && len(jobs.Live(spec.System, spec.Session)) > 0 {
		time.Sleep(50 * time.Millisecond)
	}
}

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
