package sandbox

import (
	"errors"
	"fmt"
	"os"
)

// Command is the first argument by which the sandbox starts stile for a step of
// its own. The arguments after it are for [Inside].
const Command = "--sandbox-step"

const (
	keepStep  = "keep"
	probeStep = "probe"
	sweepStep = "sweep"
	mountStep = "mount"
)

// The exit statuses that are not the program's own, as env and the shells have them.
const (
	StatusNotStarted    = 125
	statusNotExecutable = 126
	statusNotFound      = 127
)

var errNotStarted = errors.New("the sandbox could not be set up")

// Inside carries out a step and returns the exit status.
func Inside(args []string) int {
	err := errors.New("this is not a step of the sandbox")
	switch {
	case len(args) == 1 && args[0] == keepStep:
		err = keep()
	case len(args) == 4 && args[0] == probeStep:
		trial{args[1], args[2], args[3]}.probe()
		return 0
	case len(args) == 1 && args[0] == sweepStep:
		err = sweepAll()
	case len(args)%2 == 1 && args[0] == mountStep:
		err = mountPairs(args[1:])
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "stile:", err)
	return StatusNotStarted
}
