package copilot

import (
	"strings"

	"golang.org/x/sys/unix"
)

// arguments returns the words that a process was started with, among others.
func arguments(pid int) []string {
	words, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(words), "\x00")
}
