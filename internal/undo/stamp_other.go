//go:build !unix

package undo

import "time"

// stampOf has no time to go by that a program cannot set back.
func stampOf(string, time.Time) string { return "" }
