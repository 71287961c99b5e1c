//go:build unix

package undo

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf goes by the time of the last change, which no program can set back. A
// file that changed after settled has no stamp: it could change again within
// the same tick of the disk's clock.
func stampOf(name string, settled time.Time) string {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) != nil || stat.Ctim.Nano() > settled.UnixNano() {
		return ""
	}
	return fmt.Sprintf("%x.%x.%x.%x", stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())
}
