package sandbox

import (
	"errors"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// This is the filter for kernels whose Landlock cannot tell sockets apart.
func TestSeccompAloneRefusesUnixSocketsButConnectedPairs(t *testing.T) {
	runtime.LockOSThread() // never unlocked, so that the filter ends with the thread
	pair := func(kind int) error {
		_, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
		return err
	}
	single := func(family int) error {
		_, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		return err
	}
	if err := errors.Join(single(unix.AF_UNIX), pair(unix.SOCK_DGRAM), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), filterCalls(true)); err != nil {
		t.Fatal(err)
	}
	for name, err := range map[string]error{"a socket": single(unix.AF_UNIX), "a datagram pair": pair(unix.SOCK_DGRAM), "a raw pair": pair(unix.SOCK_RAW)} {
		if !errors.Is(err, unix.EPERM) {
			t.Errorf("%s got %v", name, err)
		}
	}
	if err := errors.Join(pair(unix.SOCK_STREAM), single(unix.AF_INET)); err != nil {
		t.Error(err)
	}
}
