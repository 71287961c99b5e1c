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
func (a *analysis) transfer(at shell.Site, t *catalog.Transfer) (facts []string) {
	var aliases []alias
	for _, source := range t.Sources {
		if !a.budget.Spend(shell.CostStep) {
			break
		}
		from := a.sources(at, t, source)
		for _, name := range a.destinations(at.Dir, t, source) {
			for _, to := range a.locate(at, name, effect.Write, t.Kind == catalog.Copying) {
				aliases = append(aliases, a.transferTo(at, t, source, from, to)...)
			}
		}
		if t.Kind == catalog.Moving && !t.NoClobber && len(from) == 1 && !from[0].estimate {
			facts = append(facts, movedAwayFact(from[0].real))
		}
	}
	for _, al := range aliases {
		a.disk.addAlias(al)
	}
	return facts
}

// sources reports the effects on a source that do not depend on the target, and returns its locations.
func (a *analysis) sources(at shell.Site, t *catalog.Transfer, source effect.Value) []location {
	f := catalog.File{Name: source, Kind: effect.Read}
	if t.Recursive {
		f.Tree = &effect.Tree{FollowsLinks: t.FollowsLinks}
	}
	switch t.Kind {
	case catalog.Moving:
		return a.locate(at, source, effect.Delete, false)
	case catalog.Symlinking:
		return nil
	case catalog.Linking: // a write to the new name changes the old file too
		a.useFile(at, catalog.File{Name: source, Kind: effect.Write, Tree: f.Tree})
	}
	return a.useFile(at, f)
}

// destinations returns the names that a source may get.
func (a *analysis) destinations(dir string, t *catalog.Transfer, source effect.Value) []effect.Value {
	name := source.With(path.Base(source.Text))
	if source.Listing != nil && name.Text == effect.Hole {
		// Only the last part of a listed name is kept, so it cannot climb.
		name.Listing = &effect.Listing{Tree: effect.Tree{Names: source.Listing.Tree.Names, SkipsHidden: source.Listing.Tree.SkipsHidden}}
	}
	inside := t.Target.Append(effect.Literal("/")).Append(name)
	target := a.resolveDir(dir, t.Target)
	isFolder := t.Into || len(t.Sources) > 1 || source.Splits || a.disk.isDir(target)
	switch {
	case t.Onto && t.Kind == catalog.Symlinking && isFolder && !a.isLink(dir, t.Target):
		return []effect.Value{inside} // ln -n spares only a link to a folder
	case t.Onto || t.Target.Listing != nil && !strings.HasSuffix(t.Target.Text, "/"):
		return []effect.Value{t.Target}
	case isFolder && t.Kind == catalog.Copying && strings.HasSuffix(source.Text, "/"):
		return []effect.Value{inside, t.Target} // rsync and BSD's cp copy only the content
	case isFolder:
		return []effect.Value{inside}
	case strings.HasSuffix(t.Target.Text, "/"), a.mayBeFolder(target):
		return []effect.Value{inside, t.Target}
	}
	return []effect.Value{t.Target}
}

// transferTo reports the copy, move or link of one source to one location, and returns the aliases that result.
func (a *analysis) transferTo(at shell.Site, t *catalog.Transfer, source effect.Value, from []location, to location) (aliases []alias) {
	overwritesEach := to.listed == nil && !t.NoClobber && !a.mayBeFolder(to.real) && !a.mayBeFolder(a.resolveDir(at.Dir, t.Target)) && t.Target.Known()
	arrival := effect.Effect{Kind: effect.Write, Replaces: !t.NoClobber && !a.isEdit(from, to), Preserves: t.NoClobber, Tree: to.listed}
	if t.Recursive || t.Kind == catalog.Symlinking {
		arrival.Tree = a.transferredTree(from, to)
	}
	a.reportFile(at, to, arrival)
	// A target that cannot be traced to one source is recorded as a write of unknown text.
	piped, _ := a.stream(at, source)
	traced := len(from) > 0 && to.listed == nil && from[0].listed == nil && piped == nil
	content := a.disk.open(version{path: to.real, tree: arrival.Tree, intact: traced || t.Kind == catalog.Symlinking})
	a.disk.write(content, *cmp.Or(piped, new(shell.OpaqueOutput())))
	if t.Kind == catalog.Symlinking {
		if !source.Known() {
			source.Text = effect.Hole
		}
		return []alias{{path: to.real, from: source.Text, symlink: true}}
	}
	for _, p := range from {
		al := alias{path: to.real, from: p.real, listed: p.listed != nil}
		if t.Kind == catalog.Moving {
			al.moved = affectedTree(catalog.File{Tree: &effect.Tree{}}, p)
			departure := effect.Effect{Kind: effect.Delete, Into: to.real}
			if al.listed && overwritesEach {
				departure.Into = ""
			}
			if !a.disk.isFile(p.real) {
				departure.Tree = al.moved
			}
			a.reportFile(at, p, departure)
		}
		aliases = append(aliases, al)
		// A hard link, and a link that is copied as such, lead to the old file.
		if traced && (t.Kind == catalog.Linking || t.Kind == catalog.Copying && !t.FollowsLinks && a.isLink(at.Dir, source)) {
			aliases = append(aliases, alias{path: to.real, from: p.real, symlink: true})
		}
	}
	return aliases
}

// mayBeFolder reports whether a folder is at p, or the call may have made one there.
func (a *analysis) mayBeFolder(p string) bool {
	return a.disk.isDir(p) || a.disk.mayMake(p) && !a.disk.isFile(p)
}

// isEdit recognises a file being replaced by one that the call made after reading it.
func (a *analysis) isEdit(from []location, to location) bool {
	return len(from) == 1 && a.disk.at(to.real).read && a.disk.stat(from[0].real) == nil && a.disk.rewritten(from[0].real)
}

// transferredTree returns the files that a source, which may be a folder, puts at a location.
func (a *analysis) transferredTree(from []location, to location) *effect.Tree {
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
