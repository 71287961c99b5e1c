package sandbox

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// otherEnd unlocks a new terminal, and returns the name of its other end, which has the same minor number.
func otherEnd(terminal *os.File) (string, error) {
	fd := int(terminal.Fd())
	var info unix.Stat_t
	err := errors.Join(unix.IoctlSetInt(fd, unix.TIOCPTYGRANT, 0), unix.IoctlSetInt(fd, unix.TIOCPTYUNLK, 0), unix.Fstat(fd, &info))
	return fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(info.Rdev))), err
}
