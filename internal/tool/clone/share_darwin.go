package clone

import (
	"os"

	"golang.org/x/sys/unix"
)

// createFrom makes a file that shares the source's blocks, or failing that an empty one.
func createFrom(source *os.File, name string) (target *os.File, shared bool, err error) {
	if unix.Fclonefileat(int(source.Fd()), unix.AT_FDCWD, name, 0) == nil {
		target, err = os.Open(name)
		return target, true, err
	}
	target, err = createEmpty(name)
	return target, false, err
}
