package undo

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/textfile"
)

// Plan is how a point differs from the present.
type Plan struct {
	Changes  []Change // with each folder before what it holds
	Revivals []Revival
	// Gaps say what the point cannot bring back.
	Gaps []string
	// Disposed are the paths that are gone, and that were not saved since a tool makes them again.
	Disposed []string
}

// Empty reports whether a restore would change nothing.
func (p Plan) Empty() bool { return len(p.Changes)+len(p.Revivals) == 0 }

// Change is one path as it was, and as it is now.
type Change struct {
	Was, Now File
	source   string // a file that holds what was there
}

// SameContent reports whether at most the mode differs.
func (c Change) SameContent() bool { return c.Was.Kind == c.Now.Kind && c.Was.hash == c.Now.hash }

// Old returns the content, or the link's target, that the path had.
func (c Change) Old() (string, error) {
	var text strings.Builder
	err := copyChecked(&text, c.source, c.Was.hash)
	return text.String(), err
}

// Compare shows use what restoring the point would do, and changes nothing. If
// any paths are given, only the files at or under them count.
func (s Store) Compare(ctx context.Context, p Point, only []string, use func(Plan) error) error {
	scratch, err := os.MkdirTemp(s.path("scratch"), "")
	if err != nil {
		return textfile.WithRemedy(err)
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a sweep takes what is left
	plan, err := s.plan(ctx, p, only, scratch)
	if err != nil {
		return err
	}
	return use(plan)
}

type planner struct {
	Store
	Plan
	point   Point
	only    []string
	scratch string
	wanted  map[string]Change
}

func (s Store) plan(ctx context.Context, p Point, only []string, scratch string) (Plan, error) {
	pl := &planner{Store: s, point: p, only: only, scratch: scratch, wanted: map[string]Change{}}
	files, err := s.files(p.List)
	if err != nil {
		return Plan{}, fmt.Errorf("undo point %s: %w", p.ID, err)
	}
	for _, f := range files {
		pl.addFile(f)
	}
	for _, saved := range p.Repos {
		if err := pl.addRepository(ctx, saved); err != nil {
			pl.Gaps = append(pl.Gaps, fmt.Sprintf("what git held in %s: %v", s.sys.Abbreviate(saved.Top), err))
		}
	}
	err = pl.compare()
	return pl.Plan, err
}

func (pl *planner) addFile(f File) {
	concerns := func(only string) bool { return pl.sys.Within(f.Path, only) || pl.sys.Within(only, f.Path) }
	switch {
	case f.Kind != omitted && f.Kind != disposable:
		pl.wanted[f.Path] = Change{Was: f, source: pl.path("objects", f.hash)}
	case len(pl.only) > 0 && !slices.ContainsFunc(pl.only, concerns):
	case f.Kind == disposable && !exists(f.Path):
		pl.Disposed = append(pl.Disposed, f.Path)
	case f.Kind == omitted && pl.changedSince(f.Path):
		pl.Gaps = append(pl.Gaps, pl.sys.Abbreviate(f.Path)+", which has changed, and was too large to save or unreadable")
	}
}

// changedSince compares with the point's own record, which the same clock has dated.
func (pl *planner) changedSince(root string) bool {
	_, saved := StampOf(pl.path("points", pl.point.ID))
	changed := !exists(root)
	_ = filepath.WalkDir(root, func(name string, _ fs.DirEntry, _ error) error { // a folder that cannot be read goes by its own time
		if _, at := StampOf(name); at.Before(saved) {
			return nil
		}
		changed = true
		return fs.SkipAll
	})
	return changed
}

func (pl *planner) picked(name string) bool {
	return len(pl.only) == 0 || slices.ContainsFunc(pl.only, func(p string) bool { return pl.sys.Within(name, p) })
}

// addRepository wants the committed files that have changed since, and unless
// files were picked, the history.
func (pl *planner) addRepository(ctx context.Context, saved repository) error {
	repo, ok := git.At(saved.Top)
	if !ok {
		return errNoRepository
	}
	var revival Revival
	if len(pl.only) == 0 {
		var err error
		revival, err = saved.revival(ctx, repo)
		if err != nil {
			return err
		} else if revival.changes() > 0 {
			pl.Revivals = append(pl.Revivals, revival)
		}
	}
	if saved.Commit == "" {
		return nil
	}
	changed, added, err := repo.Since(ctx, saved.Commit)
	if err != nil {
		return err
	}
	covered := loss.Covering(pl.point.Scopes)
	skip := func(name string) bool {
		_, copied := pl.wanted[name]
		return copied || !covered(name) || !pl.picked(name)
	}
	if revival.rewound != "" {
		for _, name := range slices.DeleteFunc(added, skip) {
			pl.wanted[name] = Change{Was: File{Path: name, Kind: Absent}}
		}
	}
	return pl.export(ctx, repo, saved.Commit, slices.DeleteFunc(changed, skip))
}

func (pl *planner) export(ctx context.Context, repo git.Repo, commit string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	scratch, err := os.MkdirTemp(pl.scratch, "")
	if err != nil {
		return err
	}
	exported, err := repo.Export(ctx, commit, names, scratch)
	if err != nil {
		return err
	}
	for _, name := range names {
		source, ok := exported[name]
		if !ok {
			pl.Gaps = append(pl.Gaps, fmt.Sprintf("%s, which needs git's filter: use `git restore --source=%.12s`", pl.sys.Abbreviate(name), commit))
			continue
		}
		was, err := examine(source)
		if err == nil && was.Kind == Link {
			err = flatten(source)
		}
		if err != nil {
			return err
		}
		was.Path = name
		pl.wanted[name] = Change{Was: was, source: source}
	}
	return nil
}

// flatten turns a link into a file that holds its target, as the store keeps one.
func flatten(link string) error {
	target, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.WriteFile(link, []byte(target), 0o600)
}

// examine is [look] with a file's hash.
func examine(name string) (File, error) {
	f, err := look(name)
	if f.Kind != Regular {
		return f, err
	}
	file, err := os.Open(name)
	if err != nil {
		return f, err
	}
	defer file.Close() //nolint:errcheck // only read
	f.hash, f.Size, err = copyHashed(io.Discard, file)
	return f, err
}

// compare never looks through a link: what lies under one, as under a file, is absent.
func (pl *planner) compare() error {
	chosen := pl.chosen()
	isFolder := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		c, parent := chosen[name], pl.sys.Dir(name)
		c.Now = File{Path: name, Kind: Absent}
		if isFolder[parent] || slices.Contains(pl.point.Roots, parent) {
			var err error
			c.Now, err = examine(name)
			if err != nil {
				return err
			}
		}
		isFolder[name] = c.Now.Kind == Folder && c.Was.Kind == Folder
		switch {
		case c.Was.Kind == Absent && (c.Now.Kind == Absent || c.Now.Kind == Folder), isFolder[name]:
		case c.SameContent() && c.Was.Mode == c.Now.Mode:
		case c.Was.hasContent() && !exists(c.source):
			pl.Gaps = append(pl.Gaps, pl.sys.Abbreviate(name)+", whose copy has made room for newer ones")
		default:
			pl.Changes = append(pl.Changes, c)
		}
	}
	return nil
}

// chosen returns the picked paths, with the folders that lead to them.
func (pl *planner) chosen() map[string]Change {
	chosen := map[string]Change{}
	for name, c := range pl.wanted {
		root := pl.sys.Innermost(name, pl.point.Roots)
		leadsToAnother := c.Was.Kind == Absent && chosen[name].Was.Kind == Folder
		if root == "" || root == name || !pl.picked(name) || leadsToAnother {
			continue
		}
		above, reachable := map[string]Change{name: c}, true
		for dir := pl.sys.Dir(name); dir != root && reachable; dir = pl.sys.Dir(dir) {
			folder, saved := pl.wanted[dir]
			if !saved || folder.Was.Kind == Absent {
				folder = Change{Was: File{Path: dir, Kind: Folder, Mode: 0o755}}
			}
			above[dir], reachable = folder, folder.Was.Kind == Folder
		}
		if reachable && (c.Was.Kind != Absent || pl.sys.Real(pl.sys.Dir(name)) == pl.sys.Dir(name) && exists(name)) {
			maps.Copy(chosen, above)
		}
	}
	return chosen
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
