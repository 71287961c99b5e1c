//go:build !linux && !darwin

package procs

func parents() map[int]int { return nil }

func lookUp(int) (process, bool) { return process{}, false }
