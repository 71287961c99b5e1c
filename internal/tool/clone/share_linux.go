package clone

import (
	"os"

	"golang.org/x/sys/unix"
)

// createFrom makes a file that shares the source's blocks, or failing that an empty one.
func createFrom(source *os.File, name string) (target *os.File, shared bool, err error) {
	target, err = createEmpty(name)
	return target, err == nil && unix.IoctlFileClone(int(target.Fd()), int(source.Fd())) == nil, err
}
