package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxProcesses counts threads too. Set inside, it counts only the sandbox's. A build
// may start a compiler for each processor, with a thread for each processor.
var maxProcesses = uint64(4096 + 2*runtime.NumCPU()*runtime.NumCPU() + 256*runtime.NumCPU())

// shieldKeeper stops the program from tracing the keeper, or taking its descriptors.
func shieldKeeper() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

func capProcesses() error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(unix.RLIMIT_NPROC, &limit); err != nil {
		return err
	}
	limit = syscall.Rlimit{Cur: min(limit.Cur, maxProcesses), Max: min(limit.Max, maxProcesses)}
	if err := syscall.Setrlimit(unix.RLIMIT_NPROC, &limit); err != nil {
		return fmt.Errorf("capping processes: %w", err)
	}
	return nil
}

// restrict applies to this thread and to the program that it starts. There are rules only
// under Landlock alone, where a cap would count all of the user's processes.
func restrict(rules []rule, sockets []string) (err error) {
	if len(rules) > 0 {
		err = enforce(rules)
	} else {
		err = capProcesses()
	}
	if err != nil {
		return err
	}
	// Where signals cannot be scoped, the self-test finds that the sandbox needs process ids of its own.
	_ = landlock(unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_SIGNAL})
	// No Unix socket that was made outside the sandbox can be reached, but for those granted.
	closed := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX, Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	if err := filterCalls(landlock(closed, sockets...) != nil); err != nil {
		return fmt.Errorf("filtering system calls: %w", err)
	}
	return nil
}

// landlock takes the handled rights away. It fails on a kernel that does not know them.
func landlock(handled unix.LandlockRulesetAttr, sockets ...string) error {
	handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_REFER
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	// Landlock forbids moving a file between folders unless that is granted.
	if err := allowBeneath(ruleset, "/", unix.LANDLOCK_ACCESS_FS_REFER); err != nil {
		return err
	}
	for _, socket := range sockets {
		_ = allowBeneath(ruleset, socket, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX) // it stays closed
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func allowBeneath(ruleset uintptr, p string, rights uint64) error {
	fd, err := unix.Open(p, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// Where seccomp keeps the facts of a call. An argument's low half comes first.
const (
	numberAt = 0
	archAt   = 4
	arg0At   = 16
	arg1At   = 24
)

// filterCalls refuses the calls that reach past the namespaces: the kernel's
// keyring, typing into a terminal, a virtual machine's host, a new user namespace,
// in which mounts could be rearranged, and io_uring and clone3, whose arguments it
// cannot see. With noUnix it refuses Unix sockets too, but for connected pairs.
func filterCalls(noUnix bool) error {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return errors.New("this processor is not supported")
	}
	const otherABI = 1 << 30 // x32 numbers its calls from here
	f := filter{load(archAt), jump(unix.BPF_JEQ, arch, 1, 0), refuse(unix.ENOSYS), load(numberAt), jump(unix.BPF_JGE, otherABI, 0, 1), refuse(unix.ENOSYS)}
	for _, call := range [...]uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP, unix.SYS_CLONE3} {
		f = append(f, jump(unix.BPF_JEQ, call, 0, 1), refuse(unix.ENOSYS))
	}
	const whole, socketType = ^uint32(0), 0xf
	f = f.refuseWith(unix.SYS_IOCTL, arg1At, whole, unix.TIOCSTI).refuseWith(unix.SYS_IOCTL, arg1At, whole, unix.TIOCLINUX)
	f = f.refuseWith(unix.SYS_SOCKET, arg0At, whole, unix.AF_VSOCK)
	for _, call := range [...]uint32{unix.SYS_CLONE, unix.SYS_UNSHARE} {
		f = f.refuseWith(call, arg0At, unix.CLONE_NEWUSER, unix.CLONE_NEWUSER)
	}
	// Lowering another process's limits would kill it.
	f = append(f, load(numberAt), jump(unix.BPF_JEQ, unix.SYS_PRLIMIT64, 0, 3), load(arg0At), jump(unix.BPF_JEQ, 0, 1, 0), refuse(unix.EPERM))
	if noUnix {
		f = f.refuseWith(unix.SYS_SOCKET, arg0At, whole, unix.AF_UNIX)
		// One end of a datagram pair can send anywhere, and the kernel takes raw for datagram.
		f = f.refuseWith(unix.SYS_SOCKETPAIR, arg1At, socketType, unix.SOCK_DGRAM).refuseWith(unix.SYS_SOCKETPAIR, arg1At, socketType, unix.SOCK_RAW)
	}
	f = append(f, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	// Without the flag, older kernels slow the program down against speculation.
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

type filter []unix.SockFilter

// refuseWith refuses a call whose masked argument has the value.
func (f filter) refuseWith(call, argAt, mask, value uint32) filter {
	return append(f, load(numberAt), jump(unix.BPF_JEQ, call, 0, 4),
		load(argAt), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND, K: mask}, jump(unix.BPF_JEQ, value, 0, 1), refuse(unix.EPERM))
}

func load(at uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at}
}

func jump(test uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: ifSo, Jf: ifNot}
}

func refuse(errno unix.Errno) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}
