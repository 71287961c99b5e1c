// Package stack spares a short-lived process the growing of its stacks.
package stack

// Reserve gives the goroutine's stack the room that a call's analysis takes. A
// stack that grows frame by frame is copied and walked each time, and in a new
// process every walk faults in more of the binary's tables.
//
//go:noinline
func Reserve() {
	if never {
		var room [48 << 10]byte
		keep(&room)
	}
}

// The packages that load after this one compile their expressions on the main stack.
var _ = func() bool { Reserve(); return true }()

// never keeps the compiler from dropping the frame, and the program from touching it.
var never bool

//go:noinline
func keep(*[48 << 10]byte) {}
