package paths

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
)

// A Resolver resolves many clean paths that share their folders, of which most are absent and few are links.
type Resolver struct {
	sys     System
	folders map[string]pathState
}

// A pathState is what the disk says of a path and all above it.
type pathState uint8

const (
	plain pathState = iota
	absent
	linked
)

// Resolver starts with no knowledge of the disk.
func (s System) Resolver() Resolver { return Resolver{s, map[string]pathState{}} }

// Real is [System.Real].
func (v Resolver) Real(p string) string {
	if v.stateOf(p) == linked {
		return v.sys.Real(p)
	}
	return p
}

func (v Resolver) stateOf(p string) pathState {
	if end := strings.LastIndexByte(p, '/'); end > 0 {
		above, known := v.folders[p[:end]]
		if !known {
			above = v.stateOf(p[:end])
			v.folders[p[:end]] = above
		}
		if above != plain {
			return above
		}
	}
	var start [1]byte // the target is not needed, and os.Readlink would allocate for it and for the error
	switch _, err := syscall.Readlink(Native(p), start[:]); {
	case err == nil:
		return linked
	case errors.Is(err, fs.ErrNotExist):
		return absent
	}
	return plain
}
