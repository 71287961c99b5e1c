package procs

import (
	"encoding/binary"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// AdoptOrphans does nothing, since launchd adopts them all.
func AdoptOrphans() error { return nil }

// Arguments returns the words that a process was started with, its program first.
func Arguments(pid int) []string {
	// Their number comes first, then the program's path and some padding, and after them the environment.
	const countSize = 4
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < countSize {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[countSize:]), "\x00")
	all := words(strings.TrimLeft(rest, "\x00"))
	return all[:min(len(all), int(binary.NativeEndian.Uint32(data)))]
}

const zombie = 5

func all() map[int]process {
	list, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, there is none to be found
	table := map[int]process{}
	for i := range list {
		if list[i].Proc.P_stat != zombie {
			table[int(list[i].Proc.P_pid)] = describe(&list[i])
		}
	}
	return table
}

func lookUp(pid int) (p process, live bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || info.Proc.P_stat == zombie {
		return p, false
	}
	return describe(info), true
}

func describe(info *unix.KinfoProc) process {
	return process{
		parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid),
		name: unix.ByteSliceToString(info.Proc.P_comm[:]), birth: strconv.FormatInt(info.Proc.P_starttime.Nano(), 10),
	}
}
