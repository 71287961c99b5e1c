package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/procs"
)

const (
	program = "bwrap"
	missing = "bubblewrap is not installed: install the package `bubblewrap`"
	refused = "bubblewrap cannot start, most likely because user namespaces are restricted: see kernel.apparmor_restrict_unprivileged_userns, " +
		"kernel.unprivileged_userns_clone and user.max_user_namespaces, or the container's security options"
)

// command starts the keeper in the box.
func (m backend) command(box *Box) *exec.Cmd {
	if m.Landlock {
		return exec.Command(box.System.Binary, Command, keepStep) //nolint:noctx // the keeper ends when its link does
	}
	args := []string{"--unshare-user", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--cap-drop", "ALL"}
	if !m.SharesPIDs {
		args = append(args, "--unshare-pid", "--as-pid-1")
	}
	box.Isolated = !box.Network
	if box.Isolated {
		args = append(args, "--unshare-net")
	}
	args = slices.Concat(args, box.Layout.bwrapArgs(), box.coverGit(), box.coverSettings(),
		[]string{"--chdir", box.Dir, "--", box.System.Binary, Command, keepStep})
	return exec.Command(m.Program, args...) //nolint:noctx // the keeper ends when its link does
}

// keeperOf returns the one child of bubblewrap, if the keeper was not started directly.
func (m backend) keeperOf(bwrap int) int {
	if m.Landlock {
		return bwrap
	}
	id := strconv.Itoa(bwrap)
	children, _ := os.ReadFile("/proc/" + id + "/task/" + id + "/children")
	if pid, err := strconv.Atoi(strings.TrimSpace(string(children))); err == nil {
		return pid
	}
	return append(procs.Descendants(bwrap), bwrap)[0] // not every kernel lists children
}

func (l *Layout) bwrapArgs() []string {
	args := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}
	// A folder cannot be renamed while anything is mounted on it, even out of sight.
	// Mounts that the writable ones then cover leave the workspace in one piece.
	for _, dir := range l.pins() {
		args = append(args, "--tmpfs", dir)
	}
	for _, m := range l.mounts {
		switch {
		case m.late:
		case m.overlay:
			args = append(args, m.overlayArgs()...)
		case m.standIn != "":
			args = append(args, "--ro-bind", m.standIn, m.path)
		case m.access == policy.Writable:
			args = append(args, "--bind", m.path, m.path)
		case m.vacant && m.access == policy.ReadOnly && len(l.spec.Clients) == 0: // cheaper than a bind, but hides what git checks out
			args = append(args, "--perms", "0555", "--tmpfs", m.path)
		case m.access == policy.ReadOnly:
			args = append(args, "--ro-bind", m.path, m.path)
		case m.isDir:
			args = append(args, "--perms", "0111", "--tmpfs", m.path)
		default: // a device that the mount forbids to open
			args = append(args, "--ro-bind", os.DevNull, m.path)
		}
	}
	if len(l.spec.Granted(effect.DeviceGrant)) > 0 {
		nvidia, _ := filepath.Glob("/dev/nvidia*") // the pattern is valid
		for _, device := range append(nvidia, "/dev/dri", "/dev/kfd", "/dev/dxg") {
			args = append(args, "--dev-bind-try", device, device)
		}
	}
	return args
}

func (m mount) overlayArgs() []string {
	args := []string{"--overlay-src", m.path}
	for _, layer := range slices.Backward(m.lowers) {
		args = append(args, "--overlay-src", layer)
	}
	if m.upper == "" {
		return append(args, "--tmp-overlay", m.path)
	}
	return append(args, "--overlay", m.upper, m.upper+workSuffix, m.path)
}
