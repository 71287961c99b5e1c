//go:build !unix

package main

import (
	"os"
	"os/exec"
	"os/signal"
)

// become runs the program and returns its status, since a process here cannot be replaced.
func become(program string, args, env []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console tells the program itself
	cmd := exec.Command(program, args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	return exitStatus(cmd.ProcessState.ExitCode())
}
