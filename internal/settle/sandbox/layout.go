package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
)

// A mount sets the access to a path and all under it.
type mount struct {
	path   string // with symlinks resolved
	access policy.Access
	isDir  bool
	// vacant marks a path that is not there, or only as another run's placeholder.
	vacant bool
	// overlay marks a cache, whose changes are thrown away.
	overlay bool
}

// Layout is the policy compiled to mounts, over a disk that is otherwise read-only.
type Layout struct {
	sys       paths.System
	workspace effect.Workspace
	mounts    []mount // each after those above it
	// Weak says that this machine's sandbox is fit for the project's tools, but not for unknown code.
	Weak bool
}

func layOut(ctx context.Context, spec Spec) (*Layout, error) {
	sys, workspace := spec.System, spec.Workspace
	kept := slices.DeleteFunc(slices.Clone(spec.Kept), func(p string) bool { _, err := os.Lstat(p); return err != nil })
	var (
		secrets, guarded []string
		searchErr        error
		search           sync.WaitGroup
	)
	if spec.Hold != policy.HoldJail {
		search.Go(func() {
			secrets, guarded, searchErr = loss.Inventory(ctx, loss.Env{System: sys, Workspace: workspace}, policy.IsLandmark)
		})
	}
	bounds := policy.Bound(sys, workspace, spec.Config, spec.Hold)
	links := linkReader{targets: map[string]string{}}
	borders := map[string]policy.Access{}
	mark := func(written string, atMost policy.Access) {
		if p, ok := sys.Resolve(written, links.read); ok {
			if earlier, marked := borders[p]; !marked || atMost < earlier {
				borders[p] = atMost
			}
		}
	}
	for _, p := range bounds.Borders() {
		mark(p, policy.Writable)
	}
	if search.Wait(); searchErr != nil {
		return nil, fmt.Errorf("the workspace cannot be searched for secrets: %w", searchErr)
	}
	for _, p := range secrets {
		mark(p, bounds.AtSecret(p))
	}
	for _, p := range slices.Concat(guarded, gitFolders(workspace), kept) {
		mark(p, policy.ReadOnly)
	}
	l := &Layout{sys: sys, workspace: workspace}
	l.place(borders, bounds)
	return l, l.holdsLinks(links, bounds)
}

// gitFolders returns the git folders of the workspace, wherever they are kept.
func gitFolders(workspace effect.Workspace) (folders []string) {
	for _, root := range workspace.Roots {
		if repo, ok := git.At(root); ok {
			folders = append(folders, repo.Dir, repo.Common)
		}
	}
	return folders
}

// place keeps the borders at which access does change. Each comes with the most that it may get.
func (l *Layout) place(borders map[string]policy.Access, bounds *policy.Bounds) {
	for _, p := range slices.Sorted(maps.Keys(borders)) {
		above := l.above(p)
		info, err := os.Stat(p)
		if above.vacant || err != nil && (above.access != policy.Writable || !errors.Is(err, fs.ErrNotExist)) {
			continue // nothing is there, and confined code can put nothing there
		}
		m := mount{path: p, access: min(borders[p], bounds.At(p))}
		switch {
		case m.access == above.access:
			continue
		case err == nil:
			m.isDir = info.IsDir()
			m.vacant = m.isDir && above.access == policy.Writable && l.inWorkspace(p) && isEmpty(p)
		case !l.inWorkspace(p) && !l.sys.InTemp(p):
			// A placeholder in home, such as a folder named .bashrc, would trip up other programs.
			borders[above.path] = policy.ReadOnly
			l.mounts = nil
			l.place(borders, bounds)
			return
		default:
			m = mount{path: firstMissing(p), access: policy.ReadOnly, isDir: true, vacant: true}
		}
		l.add(m)
	}
}

func (l *Layout) add(m mount) {
	at, replaces := slices.BinarySearchFunc(l.mounts, m.path, func(m mount, p string) int { return cmp.Compare(m.path, p) })
	if replaces {
		l.mounts[at] = m
	} else {
		l.mounts = slices.Insert(l.mounts, at, m)
	}
}

// above returns the innermost mount that is, or holds, p.
func (l *Layout) above(p string) mount {
	for _, m := range slices.Backward(l.mounts) {
		if l.sys.Within(p, m.path) {
			return m
		}
	}
	return mount{path: "/", access: policy.ReadOnly}
}

func (l *Layout) inWorkspace(p string) bool { return l.sys.Innermost(p, l.workspace.Roots) != "" }

// pins returns the folders that must keep their names, deepest first. Confined
// code could otherwise move one aside, with the mount inside it, and make its own.
func (l *Layout) pins() []string {
	var pins []string
	for _, m := range l.mounts {
		dir := path.Dir(m.path)
		for above := l.above(dir); above.access == policy.Writable && !above.overlay && dir != above.path; dir = path.Dir(dir) {
			pins = append(pins, dir)
		}
	}
	slices.Sort(pins)
	pins = slices.Compact(pins)
	slices.Reverse(pins)
	return pins
}

// holdsLinks fails if a protected path is a symlink that confined code could replace.
func (l *Layout) holdsLinks(links linkReader, bounds *policy.Bounds) error {
	for link, target := range links.targets {
		if target != "" && l.above(link).access == policy.Writable && bounds.At(link) == policy.ReadOnly {
			return fmt.Errorf("%s is a symbolic link, which cannot be kept from being replaced", l.sys.Abbreviate(link))
		}
	}
	return nil
}

// linkReader remembers what it has asked the disk.
type linkReader struct{ targets map[string]string }

func (r linkReader) read(p string) (string, bool) {
	target, asked := r.targets[p]
	if !asked {
		target, _ = paths.OnDisk(p)
		r.targets[p] = target
	}
	return target, target != ""
}

func firstMissing(p string) string {
	for {
		if _, err := os.Lstat(path.Dir(p)); err == nil {
			return p
		}
		p = path.Dir(p)
	}
}

func isEmpty(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer folder.Close() //nolint:errcheck // only read
	names, _ := folder.Readdirnames(1)
	return len(names) == 0
}
