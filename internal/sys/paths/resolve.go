package paths

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is the number of symlinks after which Linux gives up too.
const maxLinks = 40

// ReadLink returns the target of the symlink at p, and false for anything else.
type ReadLink func(p string) (target string, ok bool)

// OnDisk is the [ReadLink] of the real file system.
func OnDisk(p string) (string, bool) {
	target, err := os.Readlink(Native(p))
	return target, err == nil
}

// Native spells p for this machine's system calls and programs.
func Native(p string) string { return filepath.FromSlash(p) }

// Resolve follows the symlinks in the absolute path p as the kernel would:
// ".." leaves the folder that a link led to, and a dangling link leads to where
// its target would be made. It reports false for a loop.
func (s System) Resolve(p string, readLink ReadLink) (string, bool) {
	volume, rest := s.volume(s.slashed(p))
	resolved, links := volume+"/", 0
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		switch name {
		case "", ".":
			continue
		case "..":
			resolved = s.Dir(resolved)
			continue
		}
		next := strings.TrimSuffix(resolved, "/") + "/" + name
		target, isLink := readLink(next)
		if !isLink {
			resolved = next
			continue
		}
		links++
		if links > maxLinks {
			return "", false
		}
		target = s.slashed(target)
		if s.IsAbs(target) {
			volume, target = s.volume(target)
			resolved = volume + "/"
		}
		rest = target + "/" + rest
	}
	return resolved, true
}

// Real is [System.Resolve] on the real disk. A loop leaves p as it is.
func (s System) Real(p string) string {
	if resolved, ok := s.Resolve(p, OnDisk); ok {
		return resolved
	}
	return p
}
