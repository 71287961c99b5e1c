package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Two runs cannot write one layer of an overlay. So a project has numbered slots of layers. A run
// locks the first free slot and writes there, and sees the other slots and the user's own cache beneath.

const (
	slots = 6
	// A project's caches are removed when it has not run for a while, and in any case once they are old.
	unusedFor, keptFor = 14 * 24 * time.Hour, 60 * 24 * time.Hour
	pruneEvery         = 24 * time.Hour
)

// takeSlot gives the overlays their layers. With no slot free, what the run writes there is thrown away.
func (l *Layout) takeSlot() (release func()) {
	slot := func(n int) string { return l.private() + "/" + strconv.Itoa(n) }
	own, release := -1, func() {}
	for n := 0; n < slots && own < 0 && os.MkdirAll(l.private(), 0o700) == nil; n++ {
		lock := flock.New(slot(n) + ".lock")
		if free, _ := lock.TryLock(); free {
			own, release = n, func() { openWork(slot(n)); _ = lock.Close() }
		}
	}
	_ = os.Chtimes(l.private(), time.Time{}, time.Now()) // or else it is pruned early
	for i := range l.mounts {
		m := &l.mounts[i]
		for n := 0; n < slots && m.overlay; n++ {
			switch layer := slot(n) + "/" + textfile.Name(m.path); {
			case n == own && errors.Join(os.MkdirAll(layer, 0o700), os.MkdirAll(layer+workSuffix, 0o700)) == nil:
				m.upper = layer
			case isDir(layer) && !isEmpty(layer):
				m.lowers = append(m.lowers, layer)
			}
		}
	}
	return release
}

// workSuffix names the scratch folder that the kernel needs beside a layer that is written.
const workSuffix = ".work"

// openWork lets the user copy or remove a slot, whose scratch folders the kernel leaves with no permissions.
func openWork(slot string) {
	layers, _ := os.ReadDir(slot) // it may have none
	for _, layer := range layers {
		if strings.HasSuffix(layer.Name(), workSuffix) {
			_ = os.Chmod(slot+"/"+layer.Name()+"/work", 0o700)
		}
	}
}

// pruneIsDue reports true once in [pruneEvery], but not on the first day.
func pruneIsDue(sys paths.System) bool {
	stamp := projectsFolder(sys) + ".pruned"
	last := modified(stamp)
	return time.Since(last) > pruneEvery && textfile.Replace(stamp, nil) == nil && !last.IsZero()
}

// prune removes the old caches of every project that has no run.
func prune(sys paths.System, now time.Time) {
	projects, _ := filepath.Glob(projectsFolder(sys) + "/*") // a folder that cannot be read cannot be pruned
	for _, dir := range projects {
		born := modified(dir + "/0.lock")
		if now.Sub(modified(dir)) > unusedFor || !born.IsZero() && now.Sub(born) > keptFor {
			removeUnlessInUse(dir)
		}
	}
}

func removeUnlessInUse(dir string) {
	for n := range slots {
		lock := flock.New(dir + "/" + strconv.Itoa(n) + ".lock")
		defer lock.Close() //nolint:errcheck // its file is gone
		if free, _ := lock.TryLock(); !free {
			return
		}
	}
	old := dir + ".old" // so that no run finds half a cache
	if os.Rename(dir, old) != nil {
		return
	}
	// Go's modules are read-only. What cannot be removed is tried again another day.
	_ = filepath.WalkDir(old, func(p string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(p, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(old)
}
