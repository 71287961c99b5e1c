package paths

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

// A Survey resolves many clean paths that share their folders, of which most are absent and few are links.
type Survey struct {
	sys     System
	folders map[string]finding
}

// A finding is what the disk says of a path and all above it.
type finding uint8

const (
	plain finding = iota
	absent
	linked
)

// Survey starts with no knowledge of the disk.
func (s System) Survey() Survey { return Survey{s, map[string]finding{}} }

// Real is [System.Real].
func (v Survey) Real(p string) string {
	if v.look(p) == linked {
		return v.sys.Real(p)
	}
	return p
}

func (v Survey) look(p string) finding {
	if end := strings.LastIndexByte(p, '/'); end > 0 {
		above, known := v.folders[p[:end]]
		if !known {
			above = v.look(p[:end])
			v.folders[p[:end]] = above
		}
		if above != plain {
			return above
		}
	}
	switch _, err := os.Readlink(Native(p)); {
	case err == nil:
		return linked
	case errors.Is(err, fs.ErrNotExist):
		return absent
	}
	return plain
}
