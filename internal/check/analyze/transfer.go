package analyze

import (
	"cmp"
	"path"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// transfer follows a copy, move or link, and returns the facts that it proves.
func (a *analysis) transfer(at shell.Site, t *catalog.Transfer) (proves []string) {
	var grafts []graft
	for _, source := range t.Sources {
		if !a.budget.Spend(shell.Step) {
			break
		}
		from := a.sources(at, t, source)
		for _, name := range a.destinations(at.Dir, t, source) {
			for _, to := range a.locate(at, name, effect.Write, t.Way == catalog.Copying) {
				grafts = append(grafts, a.deliver(at, t, source, from, to)...)
			}
		}
		if t.Way == catalog.Moving && !t.NoClobber && len(from) == 1 && !from[0].estimate {
			proves = append(proves, vacated(from[0].real))
		}
	}
	for _, g := range grafts {
		a.disk.graft(g)
	}
	return proves
}

// sources reports what is done to a source wherever it goes, and returns its places.
func (a *analysis) sources(at shell.Site, t *catalog.Transfer, source effect.Value) []place {
	f := catalog.File{Name: source, Kind: effect.Read}
	if t.Recursive {
		f.Tree = &effect.Tree{FollowsLinks: t.FollowsLinks}
	}
	switch t.Way {
	case catalog.Moving:
		return a.locate(at, source, effect.Delete, false)
	case catalog.Symlinking:
		return nil
	case catalog.Linking: // the new name writes the old file too
		a.use(at, catalog.File{Name: source, Kind: effect.Write, Tree: f.Tree})
	}
	return a.use(at, f)
}

// destinations returns the names that a source may get.
func (a *analysis) destinations(dir string, t *catalog.Transfer, source effect.Value) []effect.Value {
	name := source.With(path.Base(source.Text))
	if source.Among != nil && name.Text == effect.Hole {
		// Only the last part of a listed name is kept, so it cannot climb.
		name.Among = &effect.Listing{Tree: effect.Tree{Names: source.Among.Tree.Names, SkipsHidden: source.Among.Tree.SkipsHidden}}
	}
	inside := t.Target.Append(effect.Literal("/")).Append(name)
	target := a.folder(dir, t.Target)
	isFolder := t.Into || len(t.Sources) > 1 || source.Splits || a.disk.isDir(target)
	switch {
	case t.Onto && t.Way == catalog.Symlinking && isFolder && !a.isLink(dir, t.Target):
		return []effect.Value{inside} // ln -n spares only a link to a folder
	case t.Onto || t.Target.Among != nil && !strings.HasSuffix(t.Target.Text, "/"):
		return []effect.Value{t.Target}
	case isFolder && t.Way == catalog.Copying && strings.HasSuffix(source.Text, "/"):
		return []effect.Value{inside, t.Target} // rsync and BSD's cp copy only the content
	case isFolder:
		return []effect.Value{inside}
	case strings.HasSuffix(t.Target.Text, "/"), a.mayBeFolder(target):
		return []effect.Value{inside, t.Target}
	}
	return []effect.Value{t.Target}
}

// deliver reports the arrival of a source at one place.
func (a *analysis) deliver(at shell.Site, t *catalog.Transfer, source effect.Value, from []place, to place) (grafts []graft) {
	overwritesEach := to.listed == nil && !t.NoClobber && !a.mayBeFolder(to.real) && !a.mayBeFolder(a.folder(at.Dir, t.Target)) && t.Target.Known()
	arrival := effect.Effect{Kind: effect.Write, Replaces: !t.NoClobber && !a.isEdit(from, to), Preserves: t.NoClobber, Tree: to.listed}
	if t.Recursive || t.Way == catalog.Symlinking {
		arrival.Tree = a.arriving(from, to)
	}
	a.touch(at, to, arrival)
	// What cannot be traced to one source is new text of its own.
	piped, _ := a.stream(at, source)
	traced := len(from) > 0 && to.listed == nil && from[0].listed == nil && piped == nil
	content := a.disk.open(version{path: to.real, tree: arrival.Tree, intact: traced || t.Way == catalog.Symlinking})
	a.disk.write(content, *cmp.Or(piped, new(shell.OpaqueOutput())))
	if t.Way == catalog.Symlinking {
		if !source.Known() {
			source.Text = effect.Hole
		}
		return []graft{{path: to.real, from: source.Text, symlink: true}}
	}
	for _, p := range from {
		g := graft{path: to.real, from: p.real, listed: p.listed != nil}
		if t.Way == catalog.Moving {
			g.moved = reach(catalog.File{Tree: &effect.Tree{}}, p)
			departure := effect.Effect{Kind: effect.Delete, Into: to.real}
			if g.listed && overwritesEach {
				departure.Into = ""
			}
			if !a.disk.isFile(p.real) {
				departure.Tree = g.moved
			}
			a.touch(at, p, departure)
		}
		grafts = append(grafts, g)
		// A hard link, and a link that is copied as such, lead to the old file.
		if traced && (t.Way == catalog.Linking || t.Way == catalog.Copying && !t.FollowsLinks && a.isLink(at.Dir, source)) {
			grafts = append(grafts, graft{path: to.real, from: p.real, symlink: true})
		}
	}
	return grafts
}

// mayBeFolder reports whether a folder is at p, or the call may have made one there.
func (a *analysis) mayBeFolder(p string) bool {
	return a.disk.isDir(p) || a.disk.mayMake(p) && !a.disk.isFile(p)
}

// isEdit recognises a file being replaced by one that the call made after reading it.
func (a *analysis) isEdit(from []place, to place) bool {
	return len(from) == 1 && a.disk.at(to.real).read && a.disk.stat(from[0].real) == nil && a.disk.rewritten(from[0].real)
}

// arriving returns the files that a source, which may be a folder, brings to a place.
func (a *analysis) arriving(from []place, to place) *effect.Tree {
	if to.listed != nil || len(from) != 1 || from[0].listed != nil {
		return cmp.Or(to.listed, &effect.Tree{})
	}
	if a.disk.isFile(from[0].real) {
		return nil
	}
	entries, complete := a.disk.list(from[0].real)
	if !complete || len(entries) > maxMatches || a.disk.rewritten(from[0].real) {
		return &effect.Tree{}
	}
	tree := &effect.Tree{}
	for _, entry := range entries {
		tree.Names = append(tree.Names, quoteGlob(entry.Name()))
	}
	for _, name := range a.disk.made(from[0].real) {
		tree.Names = append(tree.Names, quoteGlob(name))
	}
	return tree
}
