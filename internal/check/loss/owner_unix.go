//go:build unix

package loss

import (
	"os"
	"syscall"
)

// belongsToOthers reports whether a folder belongs to someone else, as a container's data often does.
func belongsToOthers(dir string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(dir, &stat) == nil && int(stat.Uid) != os.Getuid()
}
