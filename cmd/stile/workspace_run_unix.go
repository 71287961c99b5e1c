//go:build unix

package main

import (
	"fmt"
	"syscall"
)

// become replaces stile with the program, so that nothing stands between it and the terminal.
func become(program string, args, env []string) error {
	return fmt.Errorf("%s: %w", args[0], syscall.Exec(program, args, env))
}
