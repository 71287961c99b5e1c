//go:build !linux && !darwin

package procs

func parents() map[int]int { return nil }
