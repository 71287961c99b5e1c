//go:build unix

package undo

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// StampOf identifies the present state of a file, and says when it last changed,
// which no program can set back. A file that is not there has no stamp.
func StampOf(name string) (stamp string, changed time.Time) {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) != nil {
		return "", time.Time{}
	}
	return fmt.Sprintf("%x.%x.%x.%x", stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()), time.Unix(stat.Ctim.Unix())
}

// uptime is how long this machine has been running, asleep or not.
func uptime() time.Duration {
	var since unix.Timespec
	_ = unix.ClockGettime(bootClock, &since) // it fails only for an unknown clock
	return time.Duration(since.Nano())
}
