// Package version tells which stile this is.
package version

import "runtime/debug"

// String returns the tag or commit that Go stamped into the binary.
func String() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
