// Package version tells which stile this is.
package version

import (
	"runtime/debug"
	"strings"
)

// released is set by release/build.sh, which asks git itself: Go records nothing in
// a worktree, and remembers a commit's version from before the commit was tagged.
var released string

// String returns the tag, or else a Go pseudo-version, which ends in the commit.
// "+dirty" follows if the tree differed from that commit.
func String() string {
	if released != "" {
		return released
	}
	build, _ := debug.ReadBuildInfo()
	return recordedIn(build)
}

// Exact reports whether the version tells this build's sources from all others.
func Exact() bool { return String() != unknown && !strings.HasSuffix(String(), "+dirty") }

// LinkerFlag returns what gives this version to another program built from the same sources,
// if Go would not: it records none for a folder of the module cache.
func LinkerFlag() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Sum != "" {
		return " -X " + build.Main.Path + "/internal/sys/version.released=" + String()
	}
	return ""
}

const unknown = "unknown (Go recorded no commit: build in a git clone, with -buildvcs=true)"

func recordedIn(build *debug.BuildInfo) string {
	if build == nil {
		return unknown
	}
	if v := build.Main.Version; v != "" && v != "(devel)" {
		return v
	}
	// Go can know the commit and still make no version of it.
	var commit, dirty string
	for _, setting := range build.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = "+dirty"
		}
	}
	if commit == "" {
		return unknown
	}
	return commit + dirty
}
