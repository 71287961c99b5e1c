package loss

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"time"

	"github.com/stile/stile/internal/sys/paths"
)

// Findings are what a sandbox must know of a workspace's files.
type Findings struct {
	// Secrets have their symlinks resolved.
	Secrets []string
	// Wanted have a name that was asked for.
	Wanted []string
	// Linked have more than one hard link.
	Linked []string
	// Folders were searched. Skipped, which are the tools' own, were not.
	Folders, Skipped []string
}

// Inventory walks the whole workspace once. A hard link costs a system call for each
// file to find, so those are looked for only in folders that have changed since a time.
//
// A folder of the user's that cannot be listed may hold secrets. If it can be
// entered it counts as one, and otherwise as wanted, so that it is kept closed.
func Inventory(ctx context.Context, env Env, wanted func(name string) bool, linksSince time.Time) (Findings, error) {
	in := inventory{assessor: newAssessor(ctx, env), wanted: wanted, linksSince: linksSince, busy: make(chan struct{}, runtime.GOMAXPROCS(0))}
	for _, root := range env.Workspace.Roots {
		in.enter(root)
	}
	in.walkers.Wait()
	for _, secret := range append(in.secretsAmong(in.candidates), in.unlisted...) {
		if resolved, ok := env.System.Resolve(secret, paths.OnDisk); ok {
			in.found.Secrets = append(in.found.Secrets, resolved)
		}
	}
	return in.found, ctx.Err()
}

// An inventory is taken before each confined run, so it uses every processor.
type inventory struct {
	*assessor
	wanted     func(name string) bool
	linksSince time.Time
	walkers    sync.WaitGroup
	busy       chan struct{} // holds a token for each walker

	mu                   sync.Mutex
	found                Findings
	candidates, unlisted []string
}

// enter hands a folder to a new walker if there is room for one.
func (in *inventory) enter(dir string) {
	select {
	case in.busy <- struct{}{}:
		in.walkers.Go(func() {
			in.walk(dir)
			<-in.busy
		})
	default:
		in.walk(dir)
	}
}

// walk stays out of the folders that findFiles does.
func (in *inventory) walk(dir string) {
	entries, linked, err := listWithLinks(dir, in.linksSince)
	switch forbidden := errors.Is(err, fs.ErrPermission); {
	case in.ctx.Err() != nil, errors.Is(err, fs.ErrNotExist), forbidden && belongsToOthers(dir):
		return
	case forbidden && !exists(dir+"/."):
		in.note(&in.found.Wanted, dir)
	case err != nil:
		in.note(&in.unlisted, dir)
	}
	in.note(&in.found.Folders, dir)
	in.note(&in.found.Linked, linked...)
	for _, entry := range entries {
		name := child(dir, entry.Name())
		if in.wanted(entry.Name()) {
			in.note(&in.found.Wanted, name)
		}
		switch {
		case !entry.IsDir():
			if secrecyOf(name) != notSecret {
				in.note(&in.candidates, name)
			}
		case HoldsOthersCode(name):
			in.note(&in.found.Skipped, name)
		case entry.Name() != ".git" && in.rootOf(name) != name:
			in.enter(name)
		}
	}
}

func (in *inventory) note(list *[]string, names ...string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	*list = append(*list, names...)
}
