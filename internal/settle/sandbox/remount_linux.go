package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/check/policy"
)

// Bubblewrap mounts only at the start, and never on a symlink. Other mounts are made by a step that joins the
// sandbox's namespaces. A Go program cannot join a user namespace by itself, so nsenter does that part.

// enterer returns where nsenter is, or "". PATH is not searched, since it may lead into a workspace.
func enterer() string {
	for _, file := range [...]string{"/usr/bin/nsenter", "/bin/nsenter", "/run/current-system/sw/bin/nsenter"} {
		if _, err := os.Stat(file); err == nil {
			return file
		}
	}
	return ""
}

func (b *Box) keeperFile(name string) string { return "/proc/" + strconv.Itoa(b.Keeper) + "/" + name }
func (b *Box) namespace() string             { return b.keeperFile("ns/mnt") }

// mountInside adds read-only and hidden mounts to a sandbox that is up.
func (b *Box) mountInside(ctx context.Context, mounts []mount) error {
	if len(mounts) == 0 {
		return nil
	}
	namespace, err := os.Open(b.namespace())
	if err != nil {
		return err
	}
	defer namespace.Close() //nolint:errcheck // it holds no data
	fd, err := unix.IoctlRetInt(int(namespace.Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return err
	}
	owner := os.NewFile(uintptr(fd), "user namespace")
	defer owner.Close() //nolint:errcheck // as above
	args := []string{"--user=/proc/self/fd/4", "--preserve-credentials", b.System.Binary, Command, mountStep}
	for _, m := range mounts {
		source := m.path
		switch {
		case m.standIn != "":
			source = m.standIn
		case m.access == policy.Hidden && isDir(m.path):
			source = b.Layout.private() + "/empty"
			_ = os.MkdirAll(source, 0o700) // or else the step fails
		case m.access == policy.Hidden:
			source = os.DevNull
		}
		args = append(args, source, m.path)
	}
	step := exec.CommandContext(ctx, enterer(), args...)
	step.Env, step.ExtraFiles = []string{}, []*os.File{namespace, owner}
	if said, err := step.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}

// mountPairs is the step's work. It takes each source from outside, and mounts it read-only on its target inside.
func mountPairs(pairs []string) error {
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_FS | unix.CLONE_NEWNS); err != nil { // only its own mounts can be cloned
		return err
	}
	var trees []int
	for pair := range slices.Chunk(pairs, 2) {
		// A symlink that confined code has swapped in must not lead to something hidden.
		source, err := unix.Openat2(unix.AT_FDCWD, pair[0], &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW, Resolve: unix.RESOLVE_NO_SYMLINKS})
		if err != nil {
			return err
		}
		tree, err := unix.OpenTree(source, "", unix.OPEN_TREE_CLONE|unix.AT_EMPTY_PATH)
		if err != nil {
			return err
		}
		if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV}); err != nil {
			return err
		}
		trees = append(trees, tree)
	}
	if err := unix.Setns(linkFD, unix.CLONE_NEWNS); err != nil {
		return err
	}
	for i, tree := range trees {
		if err := unix.MoveMount(tree, "", unix.AT_FDCWD, pairs[2*i+1], unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil {
			return err
		}
	}
	return nil
}
