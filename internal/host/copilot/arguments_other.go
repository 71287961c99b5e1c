//go:build !darwin

package copilot

import (
	"os"
	"strconv"
	"strings"
)

// arguments returns the words that a process was started with, if the system tells.
func arguments(pid int) []string {
	words, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.Split(string(words), "\x00")
}
