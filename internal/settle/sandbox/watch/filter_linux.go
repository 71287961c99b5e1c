package watch

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Available reports whether a program that this process starts can be watched.
var Available = sync.OnceValue(func() bool {
	works := make(chan bool)
	go func() {
		runtime.LockOSThread() // for good, so that the filter ends with the thread
		listener, err := Install(Scope{})
		works <- err == nil && listener.Close() == nil
	}()
	return <-works
})

// Install has the calls of this thread, and of what it starts, wait for whoever serves the listener.
func Install(scope Scope) (listener *os.File, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return nil, err
	}
	f := scope.filter()
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	// From Linux 5.19, a call that is being looked at need not be open to interruption.
	for _, more := range [...]uintptr{unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|more, uintptr(unsafe.Pointer(&program)))
		if errno == 0 {
			return os.NewFile(fd, "listener"), nil
		}
		err = errors.Join(err, errno)
	}
	return nil, err
}

// filter need not check the calling convention: it is no wall, and the sandbox refuses all but one.
func (scope Scope) filter() []unix.SockFilter {
	const numberAt, argsAt = 0, 16
	load := func(at int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(at)}
	}
	test := func(how uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | how, K: value, Jt: ifSo, Jf: ifNot}
	}
	show, pass := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF}, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	f := []unix.SockFilter{load(numberAt)}
	if scope.SignalsUpTo > 0 {
		f = append(f, test(unix.BPF_JEQ, unix.SYS_KILL, 0, 4), load(argsAt), test(unix.BPF_JGT, scope.SignalsUpTo, 1, 0), show, pass)
		f = append(f, test(unix.BPF_JEQ, unix.SYS_PIDFD_SEND_SIGNAL, 0, 1), show)
	}
	if !scope.Files {
		return append(f, pass)
	}
	for number, c := range changes {
		if c.act == opens {
			f = append(f, test(unix.BPF_JEQ, number, 0, 4), load(argsAt+8*(c.path+1)), test(unix.BPF_JSET, unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT, 0, 1), show, pass)
		} else {
			f = append(f, test(unix.BPF_JEQ, number, 0, 1), show)
		}
	}
	return append(f, test(unix.BPF_JEQ, unix.SYS_CONNECT, 0, 1), show, pass)
}

// A change is a system call that changes a file.
type change struct {
	act act
	// path is the number of the argument that names the file. If at, the one before it is its folder.
	path int
	at   bool
}

type act int

const (
	opens       act = iota // by the flags that follow the path
	makes                  // only what is not there
	makesFolder            // likewise
	replaces
	removes
)

var changes = map[uint32]change{
	unix.SYS_OPENAT:    {opens, 1, true},
	unix.SYS_MKDIRAT:   {makesFolder, 1, true},
	unix.SYS_SYMLINKAT: {makes, 2, true},
	unix.SYS_RENAMEAT2: {replaces, 3, true},
	unix.SYS_UNLINKAT:  {removes, 1, true},
}
