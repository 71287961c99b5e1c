package clone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

// A store is the folder of all clones. One enters or leaves it by a single rename.
type store struct {
	sys    paths.System
	folder string
}

func storeOf(sys paths.System) store { return store{sys, sys.Real(sys.Clones)} }

func (s store) scratchFolder() string { return s.folder + "/.scratch" }

// locked runs brief work while no other process adds, links or removes a workspace.
func (s store) locked(ctx context.Context, work func() error) error {
	if err := os.MkdirAll(s.scratchFolder(), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.folder + "/.lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", s.folder, err)
	}
	return cmp.Or(work(), lock.Unlock())
}

// withScratch lends work the path for a folder, and then deletes whatever is
// there. A lock beside it tells a sweep whether this process still lives.
func (s store) withScratch(ctx context.Context, work func(tree string) error) error {
	var folder string
	var inUse *flock.Flock
	err := s.locked(ctx, func() (err error) {
		folder, err = os.MkdirTemp(s.scratchFolder(), "")
		if err != nil {
			return err
		}
		inUse = flock.New(folder + "/lock")
		return inUse.Lock()
	})
	if err != nil {
		return err
	}
	tree := filepath.ToSlash(folder) + "/tree"
	return cmp.Or(work(tree), removeTree(tree), inUse.Unlock(), removeTree(folder))
}

// sweep deletes the scratch folders of dead processes, and forgets workspaces
// whose folders are gone. What it cannot do is left for the next sweep.
func (s store) sweep(ctx context.Context) {
	if !exists(s.folder) {
		return
	}
	var abandoned []string
	_ = s.locked(ctx, func() error {
		entries, _ := os.ReadDir(s.scratchFolder())
		for _, entry := range entries {
			folder := s.scratchFolder() + "/" + entry.Name()
			inUse := flock.New(folder+"/lock", flock.SetFlag(os.O_RDWR))
			if free, err := inUse.TryLock(); free || errors.Is(err, fs.ErrNotExist) {
				abandoned = append(abandoned, folder)
			}
			_ = inUse.Unlock()
		}
		profiles, _ := session.Profiles(s.sys)
		for _, profile := range profiles {
			if profile.Origin != "" && s.sys.Within(profile.Root, s.folder) && !exists(profile.Root) {
				_ = s.forget(profile.Root)
			}
		}
		return nil
	})
	for _, folder := range abandoned {
		_ = removeTree(folder)
	}
}

// forget drops all that is known of the workspace at root. Its profile goes
// last, since that is how a sweep finds the rest.
func (s store) forget(root string) error {
	profiles, _ := session.Profiles(s.sys) // one that cannot be read grants nothing
	for _, other := range profiles {
		if i := s.indexOf(other.Links, root); i >= 0 {
			other.Links = slices.Delete(other.Links, i, i+1)
			if err := other.Save(s.sys); err != nil {
				return err
			}
		}
	}
	if err := os.RemoveAll(recordFile(root)); err != nil {
		return err
	}
	_ = os.Remove(path.Dir(root)) // it stays if the project has other workspaces
	return session.Profile{Root: root}.Forget(s.sys)
}

func (s store) indexOf(roots []string, root string) int {
	return slices.IndexFunc(roots, func(other string) bool { return s.sys.Equal(other, root) })
}

// removeTree is [os.RemoveAll] that read-only folders do not stop.
func removeTree(top string) error {
	if os.RemoveAll(top) == nil {
		return nil
	}
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(file, 0o700) // the removal says what is wrong
		}
		return nil
	})
	return os.RemoveAll(top)
}
