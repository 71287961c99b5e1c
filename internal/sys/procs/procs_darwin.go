package procs

import (
	"strconv"

	"golang.org/x/sys/unix"
)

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

func lookUp(pid int) (process, bool) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || info.Proc.P_stat == zombie {
		return process{}, false
	}
	return process{parent: int(info.Eproc.Ppid), birth: strconv.FormatInt(info.Proc.P_starttime.Nano(), 10)}, true
}
