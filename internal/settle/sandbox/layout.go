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
	"github.com/stile/stile/internal/sys/secret"
)

// A mount sets the access to a path and all under it.
type mount struct {
	path   string // with symlinks resolved
	access policy.Access
	isDir  bool
	// vacant marks a path that is not there, or only as another run's placeholder.
	vacant bool
	// guarded marks a path that confined code must not make, if it goes missing.
	guarded bool
	// late marks a vacant path that gets its placeholder only once the program has made a file beside it.
	late bool
	// unlisted marks a late one that gets none, since globs would match it. It is guarded once it is made.
	unlisted bool
	// isNew marks a secret that was made from outside during the run.
	isNew bool

	// overlay marks a cache. Changes go to upper, and lowers lie between that and the cache.
	overlay bool
	upper   string
	lowers  []string

	// envFile marks a hidden file in whose place standIn is seen, a copy without its secrets.
	envFile bool
	standIn string
	secrets []secret.Variable
}

// Layout is the policy compiled to mounts, over a disk that is otherwise read-only.
type Layout struct {
	spec      Spec
	sys       paths.System
	workspace effect.Workspace
	bounds    *policy.Bounds
	projects  string  // see [projectsFolder]
	mounts    []mount // each after those above it
	links     []mount // the protected symlinks that confined code could replace

	secrets      []string          // the project's
	folders      []string          // the workspace's, at the start
	variables    []secret.Variable // the secrets of the environment
	placeholders *placeholders
	made         sync.Map // see [Layout.noteMade]
	// Weak says that this machine's sandbox is fit for the project's tools, but not for unknown code.
	Weak bool
}

func newLayout(spec Spec) *Layout {
	return &Layout{spec: spec, sys: spec.System, workspace: spec.Workspace, projects: projectsFolder(spec.System)}
}

// outline is the layout without what takes a search to find. That is enough to decide a call.
func outline(spec Spec) (*Layout, error) {
	l := newLayout(spec)
	return l, l.compile(func() loss.Findings { return loss.Findings{} })
}

func layOut(ctx context.Context, spec Spec) (*Layout, error) {
	l := newLayout(spec)
	var (
		found                   loss.Findings
		others, unchanged, open []string
		searchErr               error
		search                  sync.WaitGroup
	)
	if spec.Hold != policy.HoldJail {
		search.Go(func() { others = l.othersSecrets(ctx) })
		search.Go(func() {
			found, searchErr = l.inventory(ctx)
			l.recallMade()
			unchanged, open = linkedOutside(found.Linked), slices.AppendSeq(l.fixtures(ctx, found.Secrets), maps.Keys(l.own()))
			for _, dir := range found.Skipped {
				if !spec.Registries { // an install must be able to replace them
					unchanged = append(unchanged, sharedPackages(dir)...)
				}
			}
		})
	}
	err := l.compile(func() loss.Findings {
		search.Wait()
		isOpen := func(p string) bool { return slices.Contains(open, p) }
		return loss.Findings{Secrets: slices.DeleteFunc(slices.Concat(found.Secrets, others), isOpen), Wanted: slices.DeleteFunc(found.Wanted, isOpen), Linked: l.fewest(unchanged)}
	})
	l.secrets, l.folders = found.Secrets, found.Folders
	l.hideAliases(found.Linked)
	return l, errors.Join(searchErr, err)
}

// compile places the mounts. It asks for the findings last, so that they can be sought meanwhile.
func (l *Layout) compile(findings func() loss.Findings) error {
	l.bounds = policy.Bound(l.sys, l.workspace, l.spec.Config, l.spec.Hold)
	links := linkReader{targets: map[string]string{}}
	borders := map[string]policy.Access{}
	mark := func(written string, atMost policy.Access) {
		if p, ok := l.sys.Resolve(written, links.read); ok {
			if earlier, marked := borders[p]; !marked || atMost < earlier {
				borders[p] = atMost
			}
		}
	}
	for _, p := range slices.Concat(l.bounds.Borders(l.spec.Session), existing(l.spec.Granted(effect.PathGrant))) {
		mark(p, policy.Writable)
	}
	found := findings()
	for _, p := range slices.Concat(found.Wanted, gitFolders(l.workspace), existing(l.spec.Kept), existing(found.Linked)) {
		mark(p, policy.ReadOnly)
	}
	for _, p := range existing(found.Secrets) {
		if l.inWorkspace(p) && l.spec.grantsSecret(p) {
			mark(p, policy.ReadOnly)
		} else {
			mark(p, l.bounds.AtSecret(p))
		}
	}
	l.place(borders, l.bounds)
	return l.holdLinks(links)
}

func existing(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(p string) bool { _, err := os.Lstat(p); return err != nil })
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
		allowed := bounds.At(p)
		m := mount{path: p, access: min(borders[p], allowed)}
		switch {
		case m.access == above.access:
			continue
		case err == nil:
			m.isDir = info.IsDir()
			m.vacant = m.isDir && above.access == policy.Writable && l.inWorkspace(p) && isEmpty(p)
			m.guarded = allowed == policy.ReadOnly && m.access == allowed && l.inWorkspace(p)
			loadable := l.inWorkspace(p) || l.sys.Within(l.workspace.Root(), path.Dir(p)) // dotenv and its kin look in the folders above
			m.envFile = m.access == policy.Hidden && allowed != policy.Hidden && loadable && loss.IsEnvFile(p)
		case !l.inWorkspace(p) && !l.sys.InTemp(p):
			// A placeholder in home, such as a folder named .bashrc, would trip up other programs.
			borders[above.path] = policy.ReadOnly
			l.mounts = nil
			l.place(borders, bounds)
			return
		default:
			m = mount{path: firstMissing(p), access: policy.ReadOnly, isDir: true, vacant: true, guarded: true}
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
	for _, m := range slices.Concat(l.mounts, l.links) {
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

// holdLinks lists the protected symlinks that confined code could replace. It fails if they cannot be held.
func (l *Layout) holdLinks(links linkReader) error {
	for link, target := range links.targets {
		if target == "" || l.above(link).access != policy.Writable || l.bounds.At(link) != policy.ReadOnly {
			continue
		}
		if enterer() == "" {
			return fmt.Errorf("%s is a symbolic link, which cannot be kept from being replaced", l.sys.Abbreviate(link))
		}
		l.links = append(l.links, mount{path: link, access: policy.ReadOnly, guarded: true})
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

// isEmpty also holds for a placeholder.
func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && (len(entries) == 0 || len(entries) == 1 && loss.IsPlaceholder(dir))
}
