package analyze

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// place is a path that a word may name.
type place struct {
	written, real string
	// listed is set when the word names some of the files under the path.
	listed   *effect.Tree
	pattern  string
	estimate bool
}

// places returns all that a word may name, and whether that is known. A link at
// the very end is followed only if follows is set.
func (a *analysis) places(dir string, name effect.Value, follows bool) ([]place, bool) {
	switch {
	case name.Among != nil && name.Tame() && strings.Count(name.Text, effect.Hole) == 1:
		return a.listedPlaces(dir, name, follows)
	case dir == "" && !a.System.IsAbs(name.Text):
		return nil, false
	case name.Known():
		found, known := a.resolve(a.System.Join(dir, name.Text), follows)
		for i := range found {
			found[i].pattern = name.Pattern
		}
		return found, known
	case name.Tame() && name.From&effect.FromListing == 0:
		return a.numberedPlaces(dir, name, follows)
	case strings.HasPrefix(name.Text, effect.Hole):
		return nil, false
	}
	// What is known of it may be enough to place it among the secrets.
	found, _ := a.resolve(a.System.Join(dir, name.String()), follows)
	return estimates(found), false
}

func (a *analysis) resolve(joined string, follows bool) ([]place, bool) {
	written := a.System.Abs("/", joined)
	through, last := path.Split(joined)
	if follows || last == "" || last == "." || last == ".." {
		through, last = joined, ""
	}
	resolved, known := a.disk.resolve(through)
	found := make([]place, len(resolved))
	for i, end := range resolved {
		found[i] = place{written: written, real: a.System.Abs(end, last), estimate: len(resolved) > 1}
	}
	return found, known
}

func estimates(found []place) []place {
	for i := range found {
		found[i].estimate = true
	}
	return found
}

// numberedPlaces takes each hole, a number or a simple name, as a wildcard.
func (a *analysis) numberedPlaces(dir string, name effect.Value, follows bool) ([]place, bool) {
	found, known := a.resolve(a.System.Join(dir, strings.ReplaceAll(name.Text, effect.Hole, "*")), follows)
	// A command that fails prints nothing, which would make the path absolute.
	known = known && (a.System.IsAbs(name.Text) || !a.System.IsAbs(strings.TrimLeft(name.Text, effect.Hole)))
	for _, match := range a.Glob(shell.Site{Dir: dir}, strings.ReplaceAll(quoteGlob(name.Text), effect.Hole, "*"), shell.GlobOptions{}) {
		more, ok := a.places(dir, match, follows)
		found, known = append(found, more...), known && ok
	}
	return estimates(found), known
}

// listedPlaces places a name out of a listing, with any text around it.
func (a *analysis) listedPlaces(dir string, name effect.Value, follows bool) ([]place, bool) {
	before, after, _ := strings.Cut(name.Text, effect.Hole)
	after = strings.TrimRight(after, "\n")
	tree := name.Among.Tree
	tree.Existing = before == "" && strings.Trim(after, "/") == ""
	// A listing may be empty, which would turn a delete on the system's own folders.
	rooted := before == "" && !follows && len(after) > 1 && after[0] == '/' && (after[1] == '*' || a.disk.stat(after) != nil)
	if rooted || climbs("."+after) || a.disk.misleads {
		return nil, false
	}
	if suffix := path.Base(after); strings.Trim(after, "/") != "" {
		if !strings.Contains(after, "/") {
			tree.Names = []string{"*" + quoteGlob(suffix)}
		} else {
			tree = effect.Tree{Names: []string{quoteGlob(suffix)}}
		}
	}
	roots, known := a.rootsFrom(dir, name.Among)
	if before != "" {
		folder, stem := path.Split(before)
		known = !slices.ContainsFunc(name.Among.Roots, climbs) && stem != "." && stem != ".." && (dir != "" || a.System.IsAbs(folder))
		roots = []string{a.System.Join(dir, folder+".")}
		tree = effect.Tree{Names: tree.Names, SkipsHidden: tree.SkipsHidden && !strings.HasPrefix(stem, ".")}
		if stem != "" {
			tree.Names = []string{quoteGlob(stem) + "*"}
		}
	}
	if !known {
		return nil, false
	}
	var found []place
	for _, root := range roots {
		more, ok := a.resolve(root, true)
		found, known = append(found, more...), known && ok
	}
	for i := range found {
		found[i].listed = &tree
	}
	if before == "" && (strings.HasPrefix(after, "/") || follows && after == "") {
		for _, root := range found {
			for _, start := range a.waysOut(root.real, &name.Among.Tree, after) {
				more, ok := a.resolve(start+after, follows)
				found, known = append(found, more...), known && ok
			}
		}
	}
	return estimates(found), known
}

// rootsFrom returns the roots that a listing's names lie under when used in dir.
func (a *analysis) rootsFrom(dir string, listing *effect.Listing) ([]string, bool) {
	roots := slices.Clone(listing.Roots)
	if dir == listing.Dir {
		return roots, true
	}
	// Nothing says whether the names are absolute, so they are taken both ways.
	for _, root := range listing.Roots {
		if rel, relative := strings.CutPrefix(root+"/", listing.Dir+"/"); relative {
			if dir == "" {
				return nil, false
			}
			roots = append(roots, a.System.Join(dir, rel+"."))
		}
	}
	return roots, true
}

func climbs(p string) bool { return strings.Contains(p, "..") && strings.Contains("/"+p+"/", "/../") }

// folder returns the one directory that a word names, or "".
func (a *analysis) folder(dir string, name effect.Value) string {
	if found, known := a.places(dir, name, true); known && len(found) == 1 && !found[0].estimate {
		return found[0].real
	}
	return ""
}

// Folder implements [shell.Host].
func (a *analysis) Folder(dir string) (resolved string, exists bool) {
	resolved = a.folder("", effect.Literal(dir))
	return resolved, resolved != "" && a.disk.isDir(resolved) && !a.disk.mayBeGone(resolved)
}
