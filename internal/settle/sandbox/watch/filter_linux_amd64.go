package watch

import (
	"maps"

	"golang.org/x/sys/unix"
)

// This processor has older forms of the calls too.
func init() { //nolint:gochecknoinits // only this processor has the constants
	maps.Copy(changes, map[uint32]change{
		unix.SYS_OPEN:     {opens, 0, false},
		unix.SYS_CREAT:    {replaces, 0, false},
		unix.SYS_MKDIR:    {makesFolder, 0, false},
		unix.SYS_SYMLINK:  {makes, 1, false},
		unix.SYS_RENAME:   {replaces, 1, false},
		unix.SYS_RENAMEAT: {replaces, 3, true},
		unix.SYS_UNLINK:   {removes, 0, false},
		unix.SYS_RMDIR:    {removes, 0, false},
	})
}
