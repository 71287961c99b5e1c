//go:build unix

package main

import (
	"os"

	"golang.org/x/sys/unix"
)

func replaceStdin(with *os.File) error { return unix.Dup2(int(with.Fd()), 0) }
