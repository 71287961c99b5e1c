package undo

import (
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// StampOf gives no stamp, since any program can set a file's times here.
func StampOf(name string) (stamp string, changed time.Time) {
	if info, err := os.Lstat(name); err == nil {
		changed = info.ModTime()
	}
	return "", changed
}

func uptime() time.Duration { return windows.DurationSinceBoot() }
