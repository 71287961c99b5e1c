package procs

import "golang.org/x/sys/unix"

// AdoptOrphans does nothing, since launchd adopts them all.
func AdoptOrphans() error { return nil }

func parents() map[int]int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, there is none to be found
	table := map[int]int{}
	for i := range all {
		table[int(all[i].Proc.P_pid)] = int(all[i].Eproc.Ppid)
	}
	return table
}
