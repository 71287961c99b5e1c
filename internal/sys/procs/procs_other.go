//go:build !linux && !darwin

package procs

// Arguments returns nothing, since this system does not tell.
func Arguments(int) []string { return nil }

func all() map[int]process { return nil }

func lookUp(int) (process, bool) { return process{}, false }
