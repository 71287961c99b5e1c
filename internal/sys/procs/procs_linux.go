package procs

import (
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// AdoptOrphans keeps every process that this one starts among its descendants.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// Arguments returns the words that a process was started with, its program first.
func Arguments(pid int) []string { return words(read(pid, "cmdline")) }

// all returns the live processes.
func all() map[int]process {
	entries, _ := os.ReadDir("/proc") // without it, there is none to be found
	table := map[int]process{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, ok := lookUp(pid); ok {
			table[pid] = p
		}
	}
	return table
}

// The fields of a process's status, counted from the one after its name.
const stateField, parentField, groupField, threadsField, startField = 0, 1, 2, 17, 19

func lookUp(pid int) (p process, live bool) {
	text := read(pid, "stat")
	nameEnd := strings.LastIndexByte(text, ')')
	fields := strings.Fields(text[nameEnd+1:])
	// A process whose first thread has ended looks dead, though others run.
	if len(fields) <= startField || fields[stateField] == "Z" && fields[threadsField] == "1" {
		return p, false
	}
	p.parent, _ = strconv.Atoi(fields[parentField])
	p.group, _ = strconv.Atoi(fields[groupField])
	p.name = text[strings.IndexByte(text, '(')+1 : nameEnd]
	p.birth = fields[startField] + "." + boot()
	return p, true
}

// boot is part of a birth, since a start is counted from it.
var boot = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // the start alone is nearly as good
	return strings.TrimSpace(string(id))
})
