package loss

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"github.com/stile/stile/internal/sys/paths"
)

// Inventory walks the workspace once. It returns the project secrets, with
// symlinks resolved, and the files and folders whose names are wanted.
//
// A folder of the user's that cannot be listed may hold secrets. If it can be
// entered it counts as one, and otherwise as wanted, so that it is kept closed.
func Inventory(ctx context.Context, env Env, wanted func(name string) bool) (secrets, found []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	in := inventory{assessor: newAssessor(ctx, env), wanted: wanted, busy: make(chan struct{}, runtime.GOMAXPROCS(0))}
	for _, root := range env.Workspace.Roots {
		in.enter(root)
	}
	in.walkers.Wait()
	if in.err != nil {
		return nil, nil, in.err
	}
	for _, secret := range append(in.secretsAmong(in.candidates), in.unlisted...) {
		if resolved, ok := env.System.Resolve(secret, paths.OnDisk); ok {
			secrets = append(secrets, resolved)
		}
	}
	return secrets, in.found, ctx.Err()
}

// An inventory is taken before each confined run, so it uses every processor.
type inventory struct {
	*assessor
	wanted  func(name string) bool
	walkers sync.WaitGroup
	busy    chan struct{} // holds a token for each walker

	mu                          sync.Mutex
	candidates, found, unlisted []string
	err                         error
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

// walk stays out of the folders that findCandidates does.
func (in *inventory) walk(dir string) {
	entries, err := os.ReadDir(paths.Native(dir))
	switch forbidden := errors.Is(err, fs.ErrPermission); {
	case errors.Is(err, fs.ErrNotExist), forbidden && belongsToOthers(dir):
		return
	case forbidden && exists(dir+"/."):
		in.note(&in.unlisted, dir)
	case forbidden:
		in.note(&in.found, dir)
	case !in.withinBounds(len(entries), err):
		return
	}
	for _, entry := range entries {
		name := child(dir, entry.Name())
		if in.wanted(entry.Name()) {
			in.note(&in.found, name)
		}
		switch {
		case !entry.IsDir():
			if secrecyOf(name) != notSecret {
				in.note(&in.candidates, name)
			}
		case entry.Name() != ".git" && !holdsOthersCode(name) && in.rootOf(name) != name:
			in.enter(name)
		}
	}
}

// withinBounds counts a folder's entries, and reports whether the walk is still within its bounds.
func (in *inventory) withinBounds(entries int, err error) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.err = cmp.Or(in.err, err, in.spend(entries))
	return in.err == nil
}

func (in *inventory) note(list *[]string, name string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	*list = append(*list, name)
}
