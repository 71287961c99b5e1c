package procs

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// AdoptOrphans keeps every process that this one starts among its descendants.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// parents maps each live process to its parent.
func parents() map[int]int {
	entries, _ := os.ReadDir("/proc") // without it, there is none to be found
	table := map[int]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if fields := stat(pid); len(fields) > 1 && fields[0] != "Z" {
			table[pid], _ = strconv.Atoi(fields[1])
		}
	}
	return table
}

// stat returns the fields of a process's status that follow its name, or none if it has ended.
func stat(pid int) []string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return strings.Fields(string(text)[strings.LastIndexByte(string(text), ')')+1:])
}
