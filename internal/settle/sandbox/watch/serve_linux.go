package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// call and reply are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	call struct {
		id     uint64
		pid    uint32
		_      uint32
		number uint32
		_      uint32
		_      uint64
		args   [6]uint64
	}
	reply struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

type server struct {
	Handler
	listener int
	root     *os.File // the program's
	memory   [unix.PathMax]byte
}

// Serve answers calls until the last watched process has gone, and then closes the listener.
// Settle returns once the handler has heard of every call that has been answered.
func Serve(listener *os.File, h Handler) (settle func()) {
	s := &server{Handler: h, listener: int(listener.Fd())}
	// From Linux 6.6, the caller's processor can be handed straight over and back.
	_ = unix.IoctlSetInt(s.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	var busy sync.Mutex
	go func() {
		defer func() { _, _ = listener.Close(), s.root.Close() }() // neither holds data
		for s.await() {
			var c call
			if s.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c)) { // or else it was interrupted
				busy.Lock()
				s.serve(&c)
				busy.Unlock()
			}
		}
	}()
	return func() { busy.Lock(); busy.Unlock() } //nolint:staticcheck // it only waits
}

func (s *server) await() bool {
	waiting := []unix.PollFd{{Fd: int32(s.listener), Events: unix.POLLIN}}
	for {
		// An error alone means that a signal came while the kernel was looking.
		if _, err := unix.Poll(waiting, -1); !errors.Is(err, unix.EINTR) && waiting[0].Revents != unix.POLLERR {
			return waiting[0].Revents&unix.POLLIN != 0
		}
	}
}

func (s *server) ioctl(request uintptr, data unsafe.Pointer) bool {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(s.listener), request, uintptr(data)); errno != unix.EINTR {
			return errno == 0
		}
	}
}

func (s *server) answer(c *call, a Answer) {
	r := reply{id: c.id, errno: -int32(a)}
	if a == Proceed {
		r = reply{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	}
	s.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // the caller may have been killed
}

// serve looks at the disk only after the caller has been let go: a refused call changes nothing there.
func (s *server) serve(c *call) {
	switch c.number {
	case unix.SYS_KILL:
		s.answer(c, s.Signal(Signal{From: int(c.pid), To: int(int32(c.args[0])), Number: syscall.Signal(int32(c.args[1]))}))
	case unix.SYS_PIDFD_SEND_SIGNAL:
		s.answer(c, s.Signal(Signal{From: int(c.pid), To: c.process(int32(c.args[0])), Number: syscall.Signal(int32(c.args[1]))}))
	case unix.SYS_CONNECT:
		var name string
		if address := s.read(c, c.args[1], min(c.args[2], unix.SizeofSockaddrUnix)); len(address) > 2 && binary.NativeEndian.Uint16(address) == unix.AF_UNIX {
			name = s.absolute(c, unix.AT_FDCWD, address[2:])
		}
		s.answer(c, Proceed)
		if socket, err := s.find(name, 0); err == nil && socket.kind == unix.S_IFSOCK {
			s.Connect(socket.path, socket.readOnly)
		}
	default:
		how, folder := changes[c.number], int32(unix.AT_FDCWD)
		if how.at {
			folder = int32(c.args[how.path-1])
		}
		name := s.absolute(c, folder, s.read(c, c.args[how.path], unix.PathMax))
		if how.act != removes {
			s.Make(name)
		}
		s.answer(c, Proceed)
		s.checkChange(name, how.act, c.args[how.path+1])
	}
}

func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.pid)) + "/" + name }

// process returns the id that a descriptor stands for, or 0.
func (c *call) process(fd int32) (pid int) {
	info, _ := os.ReadFile(c.proc(fmt.Sprint("fdinfo/", fd)))
	_, id, isPidfd := strings.Cut(string(info), "\nPid:")
	if !isPidfd { // a folder of /proc serves too
		folder, _ := os.Readlink(c.proc(fmt.Sprint("fd/", fd)))
		id = strings.TrimPrefix(folder, "/proc/")
	}
	_, _ = fmt.Sscan(id, &pid)
	return max(pid, 0)
}

// read returns as much of the caller's memory as can be had, until the next read.
func (s *server) read(c *call, address, size uint64) []byte {
	local := []unix.Iovec{{Base: &s.memory[0]}}
	local[0].SetLen(int(size))
	n, _ := unix.ProcessVMReadv(int(c.pid), local, []unix.RemoteIovec{{Base: uintptr(address), Len: int(size)}}, 0)
	return s.memory[:max(n, 0)]
}

// absolute returns a name as from the program's root, or "" if it cannot tell.
func (s *server) absolute(c *call, folder int32, name []byte) string {
	if s.root == nil {
		s.root, _ = os.OpenFile(c.proc("root"), unix.O_PATH, 0) // or else the next caller's will do
	}
	name, _, _ = bytes.Cut(name, []byte{0})
	if len(name) == 0 || name[0] == '/' {
		return string(name)
	}
	link := "cwd"
	if folder != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(int(folder))
	}
	dir, err := os.Readlink(c.proc(link))
	if err != nil {
		return ""
	}
	return dir + "/" + string(name)
}

// find follows a name as the program would. Only a socket, or what a read-only mount holds, has its real path looked up.
func (s *server) find(name string, flags uint64) (f found, err error) {
	if name == "" || s.root == nil {
		return f, unix.EINVAL
	}
	fd, err := unix.Openat2(int(s.root.Fd()), name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC | flags, Resolve: unix.RESOLVE_IN_ROOT})
	if err != nil {
		return f, err
	}
	defer unix.Close(fd) //nolint:errcheck // it holds no data
	var mount unix.Statfs_t
	var file unix.Stat_t
	if err := errors.Join(unix.Fstatfs(fd, &mount), unix.Fstat(fd, &file)); err != nil {
		return f, err
	}
	f = found{kind: file.Mode & unix.S_IFMT, readOnly: mount.Flags&unix.ST_RDONLY != 0}
	if f.readOnly || f.kind == unix.S_IFSOCK {
		f.path, err = os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	}
	return f, err
}

type found struct {
	path     string
	kind     uint32
	readOnly bool
}

// checkChange leaves out a call that would fail anyway, as when `mkdir -p` tries a folder that is there.
func (s *server) checkChange(name string, act act, flags uint64) {
	follow := uint64(unix.O_NOFOLLOW)
	if act == opens {
		follow = 0
	}
	target, err := s.find(name, follow)
	switch {
	case err == nil:
		overwrites := act == opens && target.kind == unix.S_IFREG && flags&unix.O_EXCL == 0 && flags&unix.O_ACCMODE != unix.O_RDONLY
		if target.readOnly && (overwrites || act == replaces || act == removes) {
			s.Write(target.path, false)
		}
	case errors.Is(err, unix.ENOENT) && act != removes && (act != opens || flags&unix.O_CREAT != 0):
		dir, base := path.Split(strings.TrimRight(name, "/"))
		if folder, err := s.find(dir, unix.O_DIRECTORY); err == nil && folder.readOnly {
			s.Write(path.Join(folder.path, base), act == makesFolder)
		}
	}
}
