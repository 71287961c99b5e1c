package analyze

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/stile/stile/internal/catalog"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/shell"
)

// List implements [shell.Host].
func (a *analysis) List(at shell.Site, name effect.Value) {
	a.use(at, catalog.File{Name: name, Kind: effect.List})
}

// Read implements [shell.Host].
func (a *analysis) Read(at shell.Site, name effect.Value) effect.Value {
	return a.read(at, catalog.File{Name: name, Kind: effect.Read})
}

// read returns a hole for the file's content, which says where it can be found.
func (a *analysis) read(at shell.Site, f catalog.File) effect.Value {
	if content, isStream := a.stream(at, f.Name); isStream && content != nil {
		return *content
	}
	found := a.use(at, f)
	content := effect.Opaque(effect.FromOutput)
	for _, p := range found {
		content.From |= a.disk.origin(p.real)
	}
	switch {
	case len(found) == 1 && found[0].real == "/dev/null":
		return effect.Value{}
	case len(found) > 0 && f.Name.Known() && f.Tree == nil:
		content.File = a.System.Join(at.Dir, f.Name.Text)
	}
	return content
}

func (a *analysis) stream(at shell.Site, name effect.Value) (*effect.Value, bool) {
	return at.Stream(a.System.Abs(at.Dir, name.Text))
}

// Write implements [shell.Host].
func (a *analysis) Write(at shell.Site, name effect.Value, appends bool) func(effect.Value) {
	return a.write(at, catalog.File{Name: name, Kind: effect.Write, Replaces: !appends})
}

func (a *analysis) write(at shell.Site, f catalog.File) func(effect.Value) {
	if content, isStream := a.stream(at, f.Name); isStream {
		f.Name = effect.Literal("/dev/stdout")
		if content != nil && content.File != "" { // it reopens the file behind the descriptor
			f.Name = effect.Literal(content.File)
		}
	}
	var opened []*version
	for _, p := range a.use(at, f) {
		if !a.System.IsStream(p.real) {
			opened = append(opened, a.disk.open(version{path: p.real, tree: reach(f, p), appends: !f.Replaces, intact: f.Intact}))
		}
	}
	return func(text effect.Value) {
		for _, v := range opened {
			v.write(text)
		}
	}
}

// use reports the effect on each place that the file may be, and returns those.
func (a *analysis) use(at shell.Site, f catalog.File) []place {
	found := a.locate(at, f.Name, f.Kind, f.Kind != effect.Delete)
	for _, p := range found {
		a.touch(at, p, effect.Effect{Kind: f.Kind, Replaces: f.Replaces, Search: f.Search, Tree: reach(f, p)})
	}
	return found
}

// locate reports a name that cannot be worked out, and returns what is known of it.
func (a *analysis) locate(at shell.Site, name effect.Value, kind effect.Kind, follows bool) []place {
	if name.Text == "" {
		return nil
	}
	found, known := a.places(at.Dir, name, follows)
	unresolved := effect.Effect{Kind: kind, Rule: effect.UnresolvedPath, Target: name.String()}
	switch {
	case known:
		return found
	case kind == effect.List:
		unresolved.Rule = effect.PathList
	case kind == effect.Read:
		unresolved.Kind, unresolved.Rule = effect.Unknown, effect.UnknownPath
	}
	a.Report(at, unresolved)
	return found
}

// reach returns the files under a place that a use of it takes in, or nil.
func reach(f catalog.File, p place) *effect.Tree {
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

// touch reports a file effect at one place.
func (a *analysis) touch(at shell.Site, p place, e effect.Effect) {
	e.Path, e.Pattern, e.Estimate = p.written, p.pattern, p.estimate
	if p.real != p.written {
		e.Real = p.real
	}
	switch e.Kind {
	case effect.List:
		e.Tree = nil
	case effect.Read:
		a.disk.read[p.real] = true
		if among(p.real, "/proc/*/environ /proc/*/mem") || e.Tree != nil && among(p.real, "/proc /proc/self") {
			a.report(at, effect.SecretPrint, "print the environment of a process")
		}
	case effect.Write:
		_, err := os.Lstat(paths.Native(p.real))
		e.Absent = os.IsNotExist(err) || slices.Contains(at.Facts, vacated(p.real))
	default:
	}
	a.Report(at, e)
	if e.Destroys() {
		a.destroyMoved(at, &e, len(a.disk.grafts))
	}
	if e.Tree != nil && e.Tree.FollowsLinks {
		a.followLinks(at, p, e)
	}
}

// vacated is the fact that what was at p has been moved away.
func vacated(p string) string { return "vacated " + p }

// destroyMoved reports the loss of what the first n grafts moved into harm's way.
func (a *analysis) destroyMoved(at shell.Site, e *effect.Effect, n int) {
	for i, g := range a.disk.grafts[:n] {
		if g.moved == nil || len(a.seen) > maxEffects {
			continue
		}
		lost := effect.Effect{Kind: effect.Delete, Into: e.Into, Pattern: e.Pattern}
		if rel, inside := a.System.Rel(e.Location(), g.path); inside && rel != "" {
			lost.Path, lost.Tree = path.Join(g.from, rel), e.Tree
		} else if rel, holds := a.System.Rel(g.path, e.Location()); holds && (rel == "" || e.Tree != nil) {
			lost.Path, lost.Tree = g.from, g.moved
		} else {
			continue
		}
		a.Report(at, lost)
		a.destroyMoved(at, &lost, i)
	}
}

// followLinks repeats a tree's effect at each link in it that leads out of it.
func (a *analysis) followLinks(at shell.Site, root place, e effect.Effect) {
	tree := *e.Tree
	tree.FollowsLinks = false
	e.Tree, e.Real = &tree, ""
	walked := []string{root.real}
	for queue := []string{root.real}; len(queue) > 0; queue = queue[1:] {
		entries, ok := a.disk.list(queue[0])
		if !ok {
			a.report(at, effect.UnknownLimit, "follow links through more files than stile can look at")
			return
		}
		for _, entry := range entries {
			name := path.Join(queue[0], entry.Name())
			switch {
			case !tree.Enters(entry.Name()):
			case entry.IsDir() && !tree.Shallow:
				queue = append(queue, name)
			case entry.Type()&fs.ModeSymlink != 0:
				target := a.System.Real(name)
				seen := slices.ContainsFunc(walked, func(dir string) bool { return a.System.Within(target, dir) })
				if !seen && (a.disk.isDir(target) || tree.Covers(entry.Name())) {
					a.touch(at, place{written: name, real: target, estimate: true}, e)
					walked, queue = append(walked, target), append(queue, target)
				}
			}
		}
	}
}
