//go:build !unix

package sandbox

func inodeOf(string) inode { return inode{} }
