package sandbox

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// otherEnd unlocks a new terminal, and returns the name of its other end.
func otherEnd(terminal *os.File) (string, error) {
	number, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPTN)
	return fmt.Sprint("/dev/pts/", number), errors.Join(err, unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCSPTLCK, 0))
}
