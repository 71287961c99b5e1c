package sandbox

import (
	"context"
	"errors"
	"os"
	"slices"
	"syscall"
)

const (
	program = "sandbox-exec"
	missing = "sandbox-exec is not on this Mac"
	refused = "sandbox-exec cannot start, as it cannot inside another sandbox"
)

func (m backend) confine(ctx context.Context, job Job, layout *Layout) (status int, err error) {
	cmd := job.command(ctx, m.Program, slices.Concat(layout.Seatbelt(job.Network), []string{"--"}, job.Args))
	cmd.Dir, cmd.ExtraFiles = job.Dir, []*os.File{job.Report}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal
	signals := catchSignals()
	defer signals.stop()
	if err := cmd.Start(); err != nil {
		return 0, errors.Join(errNotStarted, err)
	}
	go signals.forward(cmd.Process.Pid)
	defer syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) //nolint:errcheck // there may be no job left
	return wait(cmd)
}

func (m backend) keep(ctx context.Context, job Job, layout *Layout) (status int, err error) {
	return job.runAttached(ctx, m.Program, slices.Concat(layout.seatbelt("(version 1)\n(allow default)\n"), []string{"--"}, job.Args))
}

func enter([]string) error { return errors.ErrUnsupported }
func sweepAll() error      { return errors.ErrUnsupported }
