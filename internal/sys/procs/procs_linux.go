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

// parents maps each live process to its parent.
func parents() map[int]int {
	entries, _ := os.ReadDir("/proc") // without it, there is none to be found
	table := map[int]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, ok := lookUp(pid); ok {
			table[pid] = p.parent
		}
	}
	return table
}

// The fields of a process's status, counted from the one after its name.
const stateField, parentField, threadsField, startField = 0, 1, 17, 19

func lookUp(pid int) (p process, live bool) {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // it may have ended
	fields := strings.Fields(string(text)[strings.LastIndexByte(string(text), ')')+1:])
	// A process whose first thread has ended looks dead, though others run.
	if len(fields) <= startField || fields[stateField] == "Z" && fields[threadsField] == "1" {
		return p, false
	}
	p.parent, _ = strconv.Atoi(fields[parentField])
	p.birth = fields[startField] + "." + boot()
	return p, true
}

// boot is part of a birth, since a start is counted from it.
var boot = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // the start alone is nearly as good
	return strings.TrimSpace(string(id))
})
