package analyze

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// List implements [shell.Backend].
func (a *analysis) List(at shell.Site, name effect.Value) {
	a.useFile(at, catalog.File{Name: name, Kind: effect.List})
}

// Read implements [shell.Backend].
func (a *analysis) Read(at shell.Site, name effect.Value) effect.Value {
	if name.From&effect.FromSecret != 0 {
		a.report(at, effect.SecretPrint, "show a secret variable in an error message")
	}
	if a.disk.isDir(a.resolveDir(at.Dir, name)) {
		a.report(at, effect.UnknownPath, "open a folder, whose files then have other names")
	}
	return a.read(at, catalog.File{Name: name, Kind: effect.Read})
}

// read reports the reading of a file. It returns a hole for the content, with the file's path if that is known.
func (a *analysis) read(at shell.Site, f catalog.File) effect.Value {
	piped, isStream := a.stream(at, f.Name)
	if piped != nil {
		return *piped
	}
	found := a.useFile(at, f)
	content := effect.Opaque(effect.FromOutput)
	for _, p := range found {
		content.From |= a.disk.origin(p.real)
	}
	switch {
	case len(found) == 1 && found[0].real == "/dev/null":
		return effect.Value{}
	case isStream: // opening that path here would read stile's own input
	case len(found) > 0 && f.Name.Known() && f.Tree == nil:
		content.File = a.System.Join(at.Dir, f.Name.Text)
	}
	return content
}

func (a *analysis) stream(at shell.Site, name effect.Value) (*effect.Value, bool) {
	return at.Stream(a.System.Abs(at.Dir, name.Text))
}

// Write implements [shell.Backend].
func (a *analysis) Write(at shell.Site, name effect.Value, appends bool) func(effect.Value) {
	return a.write(at, catalog.File{Name: name, Kind: effect.Write, Replaces: !appends, Appends: appends})
}

func (a *analysis) write(at shell.Site, f catalog.File) func(effect.Value) {
	var opened []*version
	for _, p := range a.useFile(at, f) {
		if !a.System.IsStream(p.real) {
			opened = append(opened, a.disk.open(version{path: p.real, tree: affectedTree(f, p), appends: !f.Replaces && !f.Built, intact: f.Intact}))
		}
	}
	return func(text effect.Value) {
		for _, v := range opened {
			a.disk.write(v, text)
		}
	}
}

// useFile reports the effect on each location that the file may be, and returns those.
func (a *analysis) useFile(at shell.Site, f catalog.File) []location {
	found := a.locate(at, f.Name, f.Kind, f.Kind != effect.Delete)
	for _, p := range found {
		a.reportFile(at, p, effect.Effect{Kind: f.Kind, Replaces: f.Replaces, Preserves: f.Appends || f.Intact, Search: f.Search, Tree: affectedTree(f, p)})
	}
	return found
}

// locate returns the locations that a name may mean, and reports a name that cannot be worked out.
func (a *analysis) locate(at shell.Site, name effect.Value, kind effect.Kind, follows bool) []location {
	if name.Text == "" || !a.budget.Spend(shell.CostItem) {
		return nil
	}
	found, known := a.locations(at.Dir, name, follows)
	if kind == effect.Write {
		found, known = a.behindDescriptors(at, name, found, known)
	}
	unresolved := effect.Effect{Kind: kind, Rule: effect.UnresolvedPath, Target: name.String()}
	switch {
	case known:
		return found
	case kind == effect.List:
		unresolved.Rule = effect.PathList
	case kind == effect.Read && name.From == effect.FromEnv && strings.HasPrefix(name.Text, effect.Hole+"/"):
		// The sandbox hides every secret under whichever folder the user's variable names. It may also name none.
		unresolved = effect.Of(effect.UnknownCode, "read under a folder that cannot be worked out")
		found, _ = a.locations(at.Dir, name.With(name.Text[1:]), follows)
		found = estimates(found)
	case kind == effect.Read:
		unresolved.Kind, unresolved.Rule = effect.Unknown, effect.UnknownPath
	}
	a.Report(at, unresolved)
	return found
}

// behindDescriptors replaces a location such as /dev/fd/3 by the file that the descriptor is open on.
func (a *analysis) behindDescriptors(at shell.Site, name effect.Value, found []location, known bool) (locations []location, ok bool) {
	if shell.IsDescriptor(a.System.Abs(at.Dir, name.Text)) {
		found, known = []location{{real: a.System.Abs(at.Dir, name.Text)}}, true
	}
	for _, p := range found {
		switch content, isStream := at.Stream(p.real); {
		case !isStream:
			locations = append(locations, p)
		case content == nil || content.File == "":
			locations = append(locations, location{written: "/dev/stdout", real: "/dev/stdout"})
		default:
			behind, ok := a.resolve(content.File, true)
			locations, known = append(locations, behind...), known && ok
		}
	}
	return locations, known
}

// affectedTree returns the files under a location that a use of it affects, or nil for the path alone.
func affectedTree(f catalog.File, p location) *effect.Tree {
	if p.listed == nil || f.Tree == nil {
		return cmp.Or(p.listed, f.Tree)
	}
	// A listed name may be a folder's, and then all that is in it counts.
	tree := effect.Tree{Names: p.listed.Names, Tracked: p.listed.Tracked, Existing: p.listed.Existing, FollowsLinks: p.listed.FollowsLinks || f.Tree.FollowsLinks}
	if f.Kind == effect.Read {
		tree.SkipsHidden, tree.SkipsIgnored = p.listed.SkipsHidden && f.Tree.SkipsHidden, p.listed.SkipsIgnored && f.Tree.SkipsIgnored
	}
	return &tree
}

// reportFile reports a file effect at one location.
func (a *analysis) reportFile(at shell.Site, p location, e effect.Effect) {
	e.Path, e.Pattern, e.Estimate = p.written, p.pattern, p.estimate
	if p.real != p.written {
		e.Real = p.real
	}
	switch e.Kind {
	case effect.List:
		if !a.GuardsNames || e.Tree != nil && e.Tree.Shallow {
			e.Tree = nil
		}
	case effect.Read:
		a.disk.edit(p.real).read = true
		if a.showsEnvironment(p.real, e.Tree) {
			a.report(at, effect.SecretPrint, "print the environment of a process")
		}
	case effect.Write:
		e.Absent = a.disk.linkInfo(p.real).absent || slices.Contains(at.Facts, movedAwayFact(p.real))
	}
	a.Report(at, e)
	if e.Destroys() || e.Kind == effect.Read && e.Tree != nil {
		a.traceMoved(at, &e, len(a.disk.aliases))
	}
	if e.Tree != nil && e.Tree.FollowsLinks {
		a.followLinks(at, p, e)
	}
}

// movedAwayFact says that what was at p has been moved away.
func movedAwayFact(p string) string { return "vacated " + p }

func (a *analysis) showsEnvironment(p string, tree *effect.Tree) bool {
	rel, inProc := a.System.Rel(p, "/proc")
	if !inProc {
		return false
	}
	process, below, _ := strings.Cut(rel, "/")
	ofProcess := slices.Contains([]string{"self", "thread-self"}, process) || strings.Trim(process, "0123456789*") == ""
	return effect.WildcardAny(p, "/proc/*/environ", "/proc/*/mem") ||
		ofProcess && tree != nil && tree.Covers("environ") && (below == "" || strings.HasPrefix(below, "task"))
}

// traceMoved reports a deletion, or the reading of a tree, again at the paths that its files had
// before the first n aliases moved them.
func (a *analysis) traceMoved(at shell.Site, e *effect.Effect, n int) {
	near := a.disk.aliasesOver(e.Location(), n)
	near = append(near, a.disk.at(e.Location()).aliasesBelow...)
	slices.Sort(near)
	for _, i := range near {
		al := a.disk.aliases[i]
		if !a.budget.Spend(shell.CostItem) || i >= n || al.moved == nil {
			continue
		}
		was := effect.Effect{Kind: effect.Delete, Into: e.Into, Pattern: e.Pattern}
		if e.Kind == effect.Read {
			was.Kind, was.Search = effect.Read, e.Search
		}
		rel, inside := a.System.Rel(e.Location(), al.path)
		_, holds := a.System.Rel(al.path, e.Location())
		switch {
		case inside && rel != "" && al.listed:
			was.Path, was.Tree = al.from, &effect.Tree{Names: []string{path.Base(rel)}}
		case inside && rel != "":
			was.Path, was.Tree = path.Join(al.from, rel), e.Tree
		case holds && e.Kind == effect.Read, inside && !al.listed && e.Tree != nil:
			was.Path, was.Tree = al.from, e.Tree
		case inside || holds && e.Tree != nil:
			was.Path, was.Tree = al.from, al.moved
		default:
			continue
		}
		a.Report(at, was)
		a.traceMoved(at, &was, i)
	}
}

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
	if t.KeepsPath {
		return []effect.Value{t.Target.Append(effect.Literal("/")).Append(source)}
	}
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
	case isFolder && !t.Into && len(t.Sources) == 1 && (t.Recursive || t.Kind == catalog.Symlinking) &&
		!a.System.Within(dir, target) && a.disk.mayBeGone(target):
		return []effect.Value{inside, t.Target} // the source may take the folder's place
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
