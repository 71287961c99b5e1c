//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
)

func (job Job) command(ctx context.Context, program string, args []string) *exec.Cmd {
	closeInherited()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = job.Env, job.Stdin, job.Stdout, job.Stderr
	return cmd
}

// runAttached runs a program in stile's own process group, where signals reach it as they reach stile.
func (job Job) runAttached(ctx context.Context, program string, args []string) (status int, err error) {
	cmd := job.command(ctx, program, args)
	cmd.Dir, cmd.ExtraFiles = job.Dir, []*os.File{job.Report}
	if err := cmd.Start(); err != nil {
		return 0, errors.Join(errNotStarted, err)
	}
	return wait(cmd)
}

// closeInherited keeps from the sandbox any file or socket that stile's parent left open.
func closeInherited() {
	open, _ := os.ReadDir("/dev/fd") // bubblewrap cannot work without it either
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

func wait(cmd *exec.Cmd) (status int, err error) {
	err = cmd.Wait()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if ended, ok := exit.Sys().(syscall.WaitStatus); ok && ended.Signaled() {
		return 128 + int(ended.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// caught are the signals meant for the program. They wait until it has started.
type caught chan os.Signal

func catchSignals() caught {
	signals := make(caught, 8)
	for _, s := range [...]os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	return signals
}

// forward sends each signal to a process group, as a terminal would.
func (c caught) forward(group int) {
	for s := range c {
		if number, ok := s.(syscall.Signal); ok && group > 1 {
			_ = syscall.Kill(-group, number) // it may just have ended
		}
	}
}

func (c caught) stop() {
	signal.Stop(c)
	close(c)
}
