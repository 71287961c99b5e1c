package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/settle/sandbox/watch"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/procs"
)

const (
	// settleFor is how long an editor or git gets to finish replacing a file.
	settleFor = 40 * time.Millisecond
	// lookEvery is how often the guards are checked where the kernel has no watch to spare.
	lookEvery = 100 * time.Millisecond
	// New secrets are watched for in so many levels of the workspace, and so many folders.
	watchedLevels, watchedFolders = 2, 100
)

// A fileWatch notices when a guarded path is replaced or removed from outside,
// which drops its mount, when a secret is made from there, and when the program opens a file with stand-ins.
type fileWatch struct {
	box    *Box
	guards []mount          // the mounts that keep something from confined code
	late   []string         // the paths of those that are yet to be mounted
	events *os.File         // nil if there is no watch
	paths  map[int32]string // by the number of the kernel's watch
	opened sync.Map         // the paths of environment files
}

// watchFiles is the service that keeps the mounts in place, and tells of stand-ins.
func watchFiles(ctx context.Context, box *Box) (stop func(), err error) {
	layout := box.Layout
	w := &fileWatch{box: box, paths: map[int32]string{}}
	if !layout.Weak { // or else it has no mounts
		w.guards = slices.DeleteFunc(slices.Concat(layout.mounts, layout.links), func(m mount) bool { return m.access != policy.Hidden && !m.guarded })
	}
	w.subscribe()
	for _, m := range w.guards {
		if m.late {
			w.late = append(w.late, m.path)
		}
	}
	if err := w.restore(ctx); err != nil { // which first mounts the symlinks
		return nil, err
	}
	// Unmounting an overlay waits for the disk, and closing a watch for the kernel. The call need not wait for either.
	namespace, _ := os.Open(box.namespace())
	var watching sync.WaitGroup
	watching.Go(func() { w.run(ctx) })
	started := justBefore()
	tell := sync.OnceFunc(func() {
		box.tellOfSecrets(slices.DeleteFunc(slices.Clone(layout.mounts), func(m mount) bool {
			_, opened := w.opened.Load(m.path)
			return !opened && w.events != nil
		}), started)
	})
	box.onDetach(tell)
	return func() {
		_ = w.events.SetReadDeadline(time.Now()) // it may be nil
		watching.Wait()
		w.setAside(ctx)
		layout.storeMade(context.WithoutCancel(ctx), w.isGuarded)
		tell()
		go closeAll([]*os.File{namespace, w.events})
	}, nil
}

// subscribe gets a watch for every guard, or none.
func (w *fileWatch) subscribe() {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return
	}
	w.events = os.NewFile(uintptr(fd), "inotify")
	add := func(p string, events uint32) {
		number, failure := unix.InotifyAddWatch(fd, p, events|unix.IN_MASK_ADD)
		if failure == nil {
			w.paths[int32(number)] = p
		}
		err = errors.Join(err, failure)
	}
	const changes = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_CLOSE_WRITE
	for _, m := range w.guards {
		add(path.Dir(m.path), changes)
		if m.standIn != "" {
			add(m.standIn, unix.IN_OPEN|unix.IN_ONESHOT)
		}
	}
	for _, dir := range w.box.Layout.folders {
		if len(w.paths) < watchedFolders && strings.Count(strings.TrimPrefix(dir, w.box.Workspace.Root()), "/") <= watchedLevels {
			add(dir, changes)
		}
	}
	if errors.Is(err, unix.ENOSPC) {
		closeAll([]*os.File{w.events})
		w.events = nil
	}
}

func (w *fileWatch) run(ctx context.Context) {
	for buffer := make([]byte, 16<<10); ; {
		concerned, over := w.await(ctx, buffer)
		if over {
			return
		}
		if !concerned || ctx.Err() != nil {
			continue
		}
		if err := w.guardLate(ctx); err != nil && ctx.Err() == nil {
			w.box.Stop(err.Error())
		}
	}
}

// await reports whether the next events may concern a guard.
func (w *fileWatch) await(ctx context.Context, buffer []byte) (concerned, over bool) {
	if w.events == nil {
		select {
		case <-ctx.Done():
			return false, true
		case <-time.After(lookEvery):
			return true, false
		}
	}
	n, err := w.events.Read(buffer)
	for events := buffer[:n]; len(events) > 0; {
		number, size := int32(binary.NativeEndian.Uint32(events)), unix.SizeofInotifyEvent+int(binary.NativeEndian.Uint32(events[12:]))
		p := path.Join(w.paths[number], string(bytes.TrimRight(events[unix.SizeofInotifyEvent:size], "\x00")))
		events = events[size:]
		if w.isNewSecret(p) {
			w.guards = append(w.guards, mount{path: p, access: policy.Hidden, envFile: loss.IsEnvFile(p), isNew: true})
		}
		for _, m := range w.guards {
			if m.standIn == p && p != "" {
				w.opened.Store(m.path, true)
			}
			concerned = concerned || m.path == p || m.late && !m.unlisted || number < 0 // events were lost
		}
	}
	return concerned, err != nil
}

// isNewSecret reports whether a file is a secret with no guard yet. What the program
// has made itself is none to it, and git may be checking out a test's.
func (w *fileWatch) isNewSecret(p string) bool {
	l := w.box.Layout
	return !l.Weak && loss.IsKeyOrEnvFile(p) && l.inWorkspace(p) && !w.isGuarded(p) && !l.isOwn(p) && isRegular(p) &&
		!l.isAmongTests(p) && watch.Available() && !w.box.grantsSecret(p) && l.bounds.AtSecret(p) == policy.Hidden
}

func (w *fileWatch) isGuarded(p string) bool {
	return slices.ContainsFunc(w.guards, func(m mount) bool { return m.path == p })
}

// guardLate restores the mounts, and adds that of each late guard once its path has been made or, unless it is unlisted, the project is no longer blank.
func (w *fileWatch) guardLate(ctx context.Context) error {
	made, blank := existing(w.late), len(w.late) > 0 && isBlank(w.box.Workspace.Root())
	for i := range w.guards {
		m := &w.guards[i]
		m.late = m.late && (blank || m.unlisted) && !slices.Contains(made, m.path)
	}
	err := w.restore(ctx)
	if w.setAside(ctx) {
		return errors.New("it made a protected path")
	}
	w.late = slices.DeleteFunc(w.late, func(p string) bool { // a file stays listed, since the program may still have it open
		return isEmpty(p) && slices.ContainsFunc(w.guards, func(m mount) bool { return m.path == p && !m.late })
	})
	return err
}

// setAside renames what was made at a late guard's path before that had its mount, and reports whether there was any.
func (w *fileWatch) setAside(ctx context.Context) (found bool) {
	for _, p := range w.late {
		if unix.Access(path.Dir(p), unix.W_OK|unix.X_OK) == unix.EACCES { // the program may have closed the folder behind it
			_ = os.Chmod(path.Dir(p), 0o700)
		}
	}
	for _, p := range existing(w.late) {
		if (!isEmpty(p) || w.box.System.Real(p) != p) && !isCheckedOut(context.WithoutCancel(ctx), p) {
			aside := p + "-disarmed-" + rand.Text()[:6]
			w.box.refusals.say("renamed " + w.box.System.Abbreviate(p) + ", which confined code may not make, to " + path.Base(aside))
			_, found = os.Rename(p, aside), true // the run is stopped either way
		}
	}
	return found
}

// isCheckedOut reports whether a file is as a branch has it, or had it.
func isCheckedOut(ctx context.Context, p string) bool {
	repo, ok := git.Find(path.Dir(p))
	if !ok || !isRegular(p) {
		return false
	}
	id, _ := repo.Run(ctx, repo.Top, "hash-object", "--no-filters", "--", p) // what git cannot say is no
	commit, _ := repo.Run(ctx, repo.Top, "log", "-1", "--format=%H", "--branches", "--remotes", "--find-object="+strings.TrimSpace(id), "--", p)
	return commit != ""
}

// restore mounts again what is lost, and holds the sandbox still meanwhile. It fails, with the
// program killed, if it cannot guard a path of the workspace. Agents replace files in home too often for that.
func (w *fileWatch) restore(ctx context.Context) error {
	box, layout := w.box, w.box.Layout
	lost := slices.DeleteFunc(slices.Clone(w.guards), func(m mount) bool { return m.late || !box.lacks(m) })
	if len(lost) == 0 {
		return nil
	}
	held, release := procs.Descendants(box.Keeper), syscall.SIGCONT
	signal := func(s syscall.Signal) {
		for _, pid := range held {
			_ = syscall.Kill(pid, s) // it may just have ended
		}
	}
	signal(syscall.SIGSTOP)
	defer func() { signal(release) }()
	ours := slices.IndexFunc(lost, func(m mount) bool { return layout.inWorkspace(m.path) })
	if ours >= 0 && len(held) > 0 {
		time.Sleep(settleFor)
	}
	var again []mount
	var err error
	for i := range w.guards {
		m := &w.guards[i]
		if m.late || !box.lacks(*m) {
			continue
		}
		if m.guarded {
			err = errors.Join(err, layout.placeholders.add(m.path))
		}
		if m.envFile {
			m.standIn, _ = layout.copyWithStandIns(m.path)
		}
		if m.isNew {
			box.refusals.say("keeps the secrets of " + box.System.Abbreviate(m.path) + ", which is new, from this command.")
		}
		again = append(again, *m)
	}
	if err = errors.Join(err, box.mountInside(ctx, again)); err == nil || ours < 0 || lost[ours].isNew { // which may be an editor's, and gone
		return nil
	}
	release = syscall.SIGKILL
	return fmt.Errorf("%s has changed from outside or is a symbolic link, and cannot be guarded (%w): run the command again", box.System.Abbreviate(lost[ours].path), err)
}

// lacks reports whether a guard needs a new mount: it has none, or its stand-ins are out of date.
func (b *Box) lacks(m mount) bool {
	var stat unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, b.keeperFile("root")+m.path, unix.AT_SYMLINK_NOFOLLOW, 0, &stat); err != nil {
		return m.guarded && errors.Is(err, unix.ENOENT)
	}
	unmounted := stat.Attributes_mask&^stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
	return unmounted || m.standIn != "" && !modified(m.standIn).Equal(modified(m.path))
}
