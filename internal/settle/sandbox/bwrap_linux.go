package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/check/policy"
)

const (
	program = "bwrap"
	missing = "bubblewrap is not installed: install the package `bubblewrap`"
	refused = "bubblewrap cannot start, most likely because user namespaces are restricted: see kernel.apparmor_restrict_unprivileged_userns, " +
		"kernel.unprivileged_userns_clone and user.max_user_namespaces, or the container's security options"
)

// The descriptors that bubblewrap is given, after the standard three.
const (
	reportFD  = 3 + iota
	infoFD    // bubblewrap says which process leads the sandbox
	startedFD // the inside says that the program is about to start
)

func (m backend) confine(ctx context.Context, job Job, layout *Layout) (status int, err error) {
	release, err := addPlaceholders(job.System, layout)
	if err != nil {
		return 0, err
	}
	defer release()
	info, infoEnd, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer info.Close() //nolint:errcheck // only read
	started, startedEnd, err := os.Pipe()
	if err != nil {
		return 0, errors.Join(err, infoEnd.Close())
	}
	defer started.Close() //nolint:errcheck // only read

	cmd := job.command(ctx, m.Program, bwrapArgs(job, layout))
	cmd.ExtraFiles = []*os.File{job.Report, infoEnd, startedEnd}
	// In a group of its own, Ctrl-C does not end bubblewrap before the program can clean up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	runtime.LockOSThread() // the sandbox dies with the thread that started it
	defer runtime.UnlockOSThread()
	signals := catchSignals()
	defer signals.stop()
	if err := errors.Join(cmd.Start(), infoEnd.Close(), startedEnd.Close()); err != nil {
		return 0, err
	}
	report, _ := io.ReadAll(info) // empty if bubblewrap has failed
	if n, _ := started.Read(make([]byte, 1)); n == 0 {
		return 0, fmt.Errorf("%w (%w)", errNotStarted, cmd.Wait())
	}
	go signals.forward(int(gjson.GetBytes(report, "child-pid").Int()))
	return wait(cmd)
}

// keep takes nothing from the program but the layout's read-only paths: it shares
// the network, the processes and the terminal.
func (m backend) keep(ctx context.Context, job Job, layout *Layout) (status int, err error) {
	runtime.LockOSThread() // the program dies with the thread that started it, though its jobs do not
	defer runtime.UnlockOSThread()
	args := []string{"--die-with-parent", "--dev-bind", "/", "/"}
	for _, kept := range layout.mounts[1:] {
		args = append(args, "--ro-bind", kept.path, kept.path)
	}
	return job.runAttached(ctx, m.Program, slices.Concat(args, []string{"--chdir", job.Dir, "--"}, job.Args))
}

func bwrapArgs(job Job, layout *Layout) []string {
	args := []string{
		"--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
		"--cap-drop", "ALL", "--new-session", "--die-with-parent", "--info-fd", strconv.Itoa(infoFD),
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
	}
	if !job.Network {
		args = append(args, "--unshare-net")
	}
	// A folder cannot be renamed while anything is mounted on it, even out of sight.
	// Mounts that the writable ones then cover leave the workspace in one piece.
	for _, dir := range layout.pins() {
		args = append(args, "--tmpfs", dir)
	}
	for _, m := range layout.mounts {
		switch {
		case m.overlay:
			args = append(args, "--overlay-src", m.path, "--tmp-overlay", m.path)
		case m.access == policy.Writable:
			args = append(args, "--bind", m.path, m.path)
		case m.vacant && m.access == policy.ReadOnly: // cheaper than a bind, and what is forced into it never reaches the disk
			args = append(args, "--perms", "0555", "--tmpfs", m.path)
		case m.access == policy.ReadOnly:
			args = append(args, "--ro-bind", m.path, m.path)
		case m.isDir:
			args = append(args, "--perms", "0111", "--tmpfs", m.path)
		default: // a device that the mount forbids to open
			args = append(args, "--ro-bind", os.DevNull, m.path)
		}
	}
	return slices.Concat(args, []string{"--chdir", job.Dir, "--", job.System.Binary, Command, enterStep}, job.Args)
}

// enter closes what mounts leave open, and becomes the program.
func enter(args []string) error {
	runtime.LockOSThread() // restrictions belong to a thread
	if err := restrict(); err != nil {
		return err
	}
	if _, err := syscall.Write(startedFD, []byte{1}); err != nil {
		return err
	}
	syscall.CloseOnExec(startedFD)
	file, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return execError{args[0], errors.Unwrap(err)}
	}
	if err = syscall.Exec(file, args, os.Environ()); errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		err = syscall.Exec("/bin/sh", append([]string{"sh", file}, args[1:]...), os.Environ())
	}
	return execError{args[0], err}
}
