package sandbox

import (
	"errors"
	"os/exec"

	"github.com/stile/stile/internal/sys/paths"
)

const (
	program = "sandbox-exec"
	missing = "sandbox-exec is not on this Mac"
	refused = "sandbox-exec cannot start, as it cannot inside another sandbox"
)

func (m backend) command(box *Box) *exec.Cmd {
	return exec.Command(m.Program, append(box.Layout.Seatbelt(box.Network), "--", box.System.Binary, Command, keepStep)...) //nolint:noctx // the keeper ends when its link does
}

// keeperOf returns the id of sandbox-exec, which has become the keeper.
func (backend) keeperOf(pid int) int { return pid }

// The profile does all the restricting, and guards a missing path without a placeholder.
func shieldKeeper() error                                               { return nil }
func restrict() error                                                   { return nil }
func addPlaceholders(paths.System, *Layout) (release func(), err error) { return func() {}, nil }
func sweepAll() error                                                   { return errors.ErrUnsupported }
