package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/sys/procs"
)

// settleFor is how long an editor or git gets to finish replacing a file.
const settleFor = 40 * time.Millisecond

// A fileWatch notices when a guarded path is replaced or removed from outside,
// which drops its mount, and when the program opens a file with stand-ins.
type fileWatch struct {
	box    *Box
	events *os.File
	paths  map[int32]string // by the number of the kernel's watch

	mu     sync.Mutex
	opened []mount
}

// watchFiles is the service that keeps the mounts in place, and tells of stand-ins.
func watchFiles(ctx context.Context, box *Box) (stop func(), err error) {
	if box.Layout.Weak { // it has no mounts
		return nil, nil
	}
	if err := box.mountInside(ctx, box.Layout.links); err != nil {
		return nil, errors.Join(errors.New("a protected symbolic link cannot be kept from being replaced"), err)
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, errors.Join(errors.New("guarded files cannot be watched: raise fs.inotify.max_user_instances"), err)
	}
	w := &fileWatch{box: box, events: os.NewFile(uintptr(fd), "inotify"), paths: map[int32]string{}}
	add := func(p string, events uint32) {
		if number, err := unix.InotifyAddWatch(fd, p, events|unix.IN_MASK_ADD); err == nil {
			w.paths[int32(number)] = p
		}
	}
	for _, m := range box.Layout.guards() {
		add(path.Dir(m.path), unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE)
		if m.standIn != "" {
			add(m.standIn, unix.IN_OPEN|unix.IN_ONESHOT)
		}
	}
	// Unmounting an overlay waits for the disk, and closing a watch for the kernel. The call need not wait for either.
	namespace, _ := os.Open(box.namespace())
	var watching sync.WaitGroup
	watching.Go(func() { w.run(ctx) })
	started := justBefore()
	tell := sync.OnceFunc(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		box.tellOfSecrets(w.opened, started)
	})
	box.onDetach(tell)
	return func() {
		_ = w.events.SetReadDeadline(time.Now()) // an inotify file has deadlines
		watching.Wait()
		tell()
		go closeAll([]*os.File{namespace, w.events})
	}, nil
}

// guards returns the mounts that keep something from confined code.
func (l *Layout) guards() []mount {
	return slices.DeleteFunc(slices.Concat(l.mounts, l.links), func(m mount) bool {
		return m.access == policy.Writable || m.access == policy.ReadOnly && !m.guarded
	})
}

func (w *fileWatch) run(ctx context.Context) {
	guards := w.box.Layout.guards()
	for buffer := make([]byte, 64<<10); ; {
		n, err := w.events.Read(buffer)
		if err != nil {
			return
		}
		var lost []mount
		for events := buffer[:n]; len(events) > 0; {
			number, size := int32(binary.NativeEndian.Uint32(events)), unix.SizeofInotifyEvent+int(binary.NativeEndian.Uint32(events[12:]))
			p := path.Join(w.paths[number], string(bytes.TrimRight(events[unix.SizeofInotifyEvent:size], "\x00")))
			events = events[size:]
			for _, m := range guards {
				switch {
				case m.standIn == p:
					w.mu.Lock()
					w.opened = append(w.opened, m)
					w.mu.Unlock()
				case m.path == p, number < 0: // events were lost
					lost = append(lost, m)
				}
			}
		}
		if len(lost) > 0 && ctx.Err() == nil {
			w.restore(ctx, lost, guards)
		}
	}
}

// restore holds the sandbox still while it mounts again. More may be lost meanwhile, so it sees to all guards.
func (w *fileWatch) restore(ctx context.Context, lost, guards []mount) {
	box, layout := w.box, w.box.Layout
	at := slices.IndexFunc(lost, func(m mount) bool { return box.lacks(m) })
	if at < 0 {
		return
	}
	held := procs.Descendants(box.Keeper)
	signal := func(s syscall.Signal) {
		for _, pid := range held {
			_ = syscall.Kill(pid, s) // it may just have ended
		}
	}
	signal(syscall.SIGSTOP)
	defer signal(syscall.SIGCONT)
	ours := layout.inWorkspace(lost[at].path)
	if ours {
		time.Sleep(settleFor)
	}
	var again []mount
	var failure error
	for _, m := range guards {
		if !box.lacks(m) {
			continue
		}
		if m.guarded {
			failure = errors.Join(failure, layout.placeholders.add(m.path))
		}
		if m.envFile {
			m.standIn, _ = layout.copyWithStandIns(m.path)
		}
		again = append(again, m)
	}
	if errors.Join(failure, box.mountInside(ctx, again)) != nil && ours && ctx.Err() == nil {
		signal(syscall.SIGKILL)
		box.Stop(box.System.Abbreviate(lost[at].path) + " was replaced or removed from outside, and could not be guarded again. Run the command again.")
	}
}

// lacks reports whether a guard has no mount in the sandbox, though it needs one.
func (b *Box) lacks(m mount) bool {
	var stat unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, b.keeperFile("root")+m.path, unix.AT_SYMLINK_NOFOLLOW, 0, &stat); err != nil {
		return m.guarded || !errors.Is(err, unix.ENOENT)
	}
	return stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0
}
