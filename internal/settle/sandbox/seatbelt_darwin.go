package sandbox

import (
	"errors"
	"net"
	"net/netip"
	"os/exec"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

const (
	program = "sandbox-exec"
	missing = "sandbox-exec is not on this Mac"
	refused = "sandbox-exec cannot start, as it cannot inside another sandbox"
)

// command opens the listeners of the proxy and of the clients' broker first, since the profile names their ports.
func (m backend) command(box *Box) *exec.Cmd {
	spec := box.Spec
	spec.Grants = slices.Clip(spec.Grants)
	for range 2 {
		if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil { //nolint:noctx // it does not wait
			box.spare = append(box.spare, listener)
			spec.Grant(effect.Port(netip.MustParseAddrPort(listener.Addr().String()).Port()))
		}
	}
	return exec.Command(m.Program, append(box.Layout.Seatbelt(spec), "--", box.System.Binary, Command, keepStep)...) //nolint:noctx // the keeper ends when its link does
}

// keeperOf returns the id of sandbox-exec, which has become the keeper.
func (backend) keeperOf(pid int) int { return pid }

// The profile does all the restricting, and guards a missing path without a placeholder.
func shieldKeeper() error                                               { return nil }
func restrict([]rule, []string) error                                   { return nil }
func addPlaceholders(paths.System, *Layout) (release func(), err error) { return func() {}, nil }
func sweepAll() error                                                   { return errors.ErrUnsupported }
