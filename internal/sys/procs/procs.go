// Package procs looks at this machine's processes.
package procs

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/sys/textfile"
)

// Descendants returns the processes that pid has started, directly or not, and that have not been adopted by another.
func Descendants(pid int) []int {
	children := map[int][]int{}
	for child, p := range all() {
		children[p.parent] = append(children[p.parent], child)
	}
	family := []int{pid}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
		delete(children, family[i]) // the table is not read at one instant, so it may hold a cycle
	}
	return family[1:]
}

// Lineage returns a live process, its parent, and so on up.
func Lineage(pid int) (lineage []int) {
	for !slices.Contains(lineage, pid) {
		p, ok := lookUp(pid)
		if !ok {
			break
		}
		lineage, pid = append(lineage, pid), p.parent
	}
	return lineage
}

// Parent returns the id of a live process's parent, or 0.
func Parent(pid int) int {
	p, _ := lookUp(pid)
	return p.parent
}

// Birth tells a live process from any other that has had its id. It is empty if there is none.
func Birth(pid int) string {
	p, _ := lookUp(pid)
	return p.birth
}

// Name returns what a live process is called.
func Name(pid int) string {
	p, _ := lookUp(pid)
	return p.name
}

// Group returns the live members of a process group.
func Group(id int) (members []int) {
	for pid, p := range all() {
		if p.group == id {
			members = append(members, pid)
		}
	}
	return members
}

// CommandLine returns a process's arguments, joined by spaces. It is empty where there is no /proc.
func CommandLine(pid int) string { return strings.ReplaceAll(read(pid, "cmdline"), "\x00", " ") }

// Environment returns the variables that a process was started with. It is empty where there is no /proc.
func Environment(pid int) []string { return words(read(pid, "environ")) }

// OnTerminal reports whether one of a process's descriptors is a terminal. That is not known where there is no /proc.
func OnTerminal(pid, fd int) (is, known bool) {
	device, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/" + strconv.Itoa(fd))
	return strings.HasPrefix(device, "/dev/pts/") || strings.HasPrefix(device, "/dev/tty"), err == nil
}

// InnerID returns the id by which a process knows itself, which differs in a namespace of process ids.
func InnerID(pid int) int {
	_, rest, _ := strings.Cut(read(pid, "status"), "\nNSpid:")
	ids, _, _ := strings.Cut(rest, "\n")
	if id, err := strconv.Atoi(ids[strings.LastIndexByte(ids, '\t')+1:]); err == nil {
		return id
	}
	return pid
}

// Listening returns those of the processes that hold a listening TCP socket. They must share a network.
func Listening(pids []int) []int {
	if len(pids) == 0 {
		return nil
	}
	const stateColumn, inodeColumn, listens = 3, 9, "0A"
	sockets := map[string]bool{}
	for row := range strings.Lines(read(pids[0], "net/tcp") + read(pids[0], "net/tcp6")) {
		if columns := strings.Fields(row); len(columns) > inodeColumn && columns[stateColumn] == listens {
			sockets["socket:["+columns[inodeColumn]+"]"] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(pids), func(pid int) bool {
		open, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/fd/*") // the pattern is sound
		return !slices.ContainsFunc(open, func(fd string) bool { file, _ := os.Readlink(fd); return sockets[file] })
	})
}

func read(pid int, file string) string {
	text, _ := textfile.ReadAtOnce("/proc/" + strconv.Itoa(pid) + "/" + file) // it may have ended
	return string(text)
}

// words splits a list in which a NUL ends each word.
func words(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(list, "\x00"), "\x00")
}

type process struct {
	parent, group int
	name, birth   string
}
