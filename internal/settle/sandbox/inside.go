package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
)

// Command is the first argument by which the sandbox starts stile for a step of
// its own. The arguments after it are for [Inside].
const Command = "--sandbox-step"

const (
	enterStep = "enter"
	probeStep = "probe"
	sweepStep = "sweep"
)

// The exit statuses that are not the program's own, as env and the shells have them.
const (
	StatusNotStarted    = 125
	statusNotExecutable = 126
	statusNotFound      = 127
)

var errNotStarted = errors.New("the sandbox could not be set up")

// execError says why the program could not take over.
type execError struct {
	program string
	cause   error
}

func (e execError) Error() string { return fmt.Sprintf("%q: %v", e.program, e.cause) }

// Inside carries out a step and returns the exit status.
func Inside(args []string) int {
	err := errors.New("this is not a step of the sandbox")
	switch {
	case len(args) > 1 && args[0] == enterStep:
		err = enter(args[1:])
	case len(args) == 3 && args[0] == probeStep:
		fmt.Print(probe(args[1], args[2]))
		return 0
	case len(args) == 1 && args[0] == sweepStep:
		err = sweepAll()
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "stile:", err)
	switch failed, ok := errors.AsType[execError](err); {
	case !ok:
		return StatusNotStarted
	case errors.Is(failed.cause, exec.ErrNotFound), errors.Is(failed.cause, fs.ErrNotExist):
		return statusNotFound
	}
	return statusNotExecutable
}
