package session

import (
	"os"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// The projects that stile has seen are kept as symlinks, which are made and read in one step.
func seenFolder(sys paths.System) string { return sys.State + "/seen" }

// See adds a project to those whose secrets the sandbox hides from all others. If it cannot, the next session tries again.
func See(sys paths.System, root string) {
	if root != "" && os.MkdirAll(seenFolder(sys), 0o700) == nil {
		_ = os.Symlink(root, seenFolder(sys)+"/"+textfile.Name(root))
	}
}

// Seen returns the top level of each project that stile has seen, and that is still there.
func Seen(sys paths.System) (roots []string) {
	entries, _ := os.ReadDir(seenFolder(sys)) // there may be none yet
	for _, entry := range entries {
		root, _ := os.Readlink(seenFolder(sys) + "/" + entry.Name()) // no folder has the empty name
		if _, err := os.Stat(root); err == nil {
			roots = append(roots, root)
		}
	}
	return roots
}

// ServicesFile returns the file that pins the ports which the project at root named when it was first seen.
func ServicesFile(sys paths.System, root string) string {
	return sys.State + "/services.v1/" + textfile.Name(sys.Key(root))
}
