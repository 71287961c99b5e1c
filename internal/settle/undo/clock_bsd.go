//go:build unix && !linux

package undo

import "golang.org/x/sys/unix"

const bootClock = unix.CLOCK_MONOTONIC
