//go:build unix

package sandbox

import "syscall"

func inodeOf(file string) inode {
	var stat syscall.Stat_t
	if syscall.Lstat(file, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return inode{}
	}
	return inode{uint64(stat.Dev), stat.Ino, uint64(stat.Nlink)} //nolint:unconvert // the types differ between systems
}
