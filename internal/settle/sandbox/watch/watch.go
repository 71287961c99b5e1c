// Package watch shows a supervisor some of a program's system calls before the kernel
// carries them out, by seccomp notification. Only Linux has that, and only for one watcher.
//
// A path comes from the program's memory, which can change: it is fit only for messages.
package watch

import "syscall"

// A Signal is one that a process is about to send.
type Signal struct {
	// From is the sender. To is as kill(2) takes it, so a group if it is negative.
	From, To int
	Number   syscall.Signal
}

// An Answer is what becomes of a system call. Any but these two is its error number.
type Answer int

// The answers that are not errors.
const (
	Proceed Answer = -1 // the kernel carries it out, within the program's own rights
	Done    Answer = 0  // it succeeds, and the kernel does nothing
)

// A Handler hears of one call at a time.
type Handler struct {
	Signal func(Signal) Answer
	// Make gets the name of a file that the program is about to make or change, as that gave it.
	Make func(name string)
	// Write gets the real path of a change that a read-only mount refuses.
	Write func(path string, isFolder bool)
	// Connect gets the real path of a Unix socket that the program connects to.
	Connect func(path string, onReadOnlyMount bool)
}

// Scope says which calls are shown. Each costs some microseconds, in which a signal can interrupt it.
type Scope struct {
	// Files takes in changes to files, and connections.
	Files bool `json:"files"`
	// SignalsUpTo takes in signals to the ids that are no higher. A group counts as higher than any process.
	SignalsUpTo uint32 `json:"signals_up_to"`
}

// AllSignals is the [Scope.SignalsUpTo] that leaves out none.
const AllSignals = ^uint32(0)
