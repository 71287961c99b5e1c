//go:build !linux && !darwin

package procs

func all() map[int]process { return nil }

func lookUp(int) (process, bool) { return process{}, false }
