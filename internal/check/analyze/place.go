package analyze

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// location is a path that a word may name.
type location struct {
	written, real string
	// listed is set when the word names some of the files under the path.
	listed   *effect.Tree
	pattern  string
	estimate bool
}

// locations returns all that a word may name, and whether that is known. A link at
// the very end is followed only if follows is set.
func (a *analysis) locations(dir string, name effect.Value, follows bool) ([]location, bool) {
	switch {
	case name.Listing != nil && name.OnlyNamesOrNumbers() && strings.Count(name.Text, effect.Hole) == 1:
		return a.listedLocations(dir, name, follows)
	case dir == "" && !a.System.IsAbs(name.Text):
		return nil, false
	case name.Known():
		found, known := a.resolve(a.System.Join(dir, name.Text), follows)
		for i := range found {
			found[i].pattern = name.Pattern
		}
		return found, known
	case name.OnlyNamesOrNumbers() && name.From&effect.FromListing == 0:
		return a.wildcardLocations(dir, name, follows)
	case strings.HasPrefix(name.Text, effect.Hole):
		return nil, false
	}
	// The known part of the name may be enough to show that it is a secret.
	found, _ := a.resolve(a.System.Join(dir, name.String()), follows)
	return estimates(found), false
}

func (a *analysis) resolve(joined string, follows bool) ([]location, bool) {
	written := a.System.Abs("/", joined)
	through, last := path.Split(joined)
	if follows || last == "" || last == "." || last == ".." {
		through, last = joined, ""
	}
	resolved, known := a.disk.resolve(through)
	found := make([]location, len(resolved))
	for i, end := range resolved {
		found[i] = location{written: written, real: a.System.Abs(end, last), estimate: len(resolved) > 1}
	}
	return found, known
}

func estimates(found []location) []location {
	for i := range found {
		found[i].estimate = true
	}
	return found
}

// wildcardLocations treats each hole, which is a number or a simple name, as a wildcard.
func (a *analysis) wildcardLocations(dir string, name effect.Value, follows bool) ([]location, bool) {
	found, known := a.resolve(a.System.Join(dir, strings.ReplaceAll(name.Text, effect.Hole, "*")), follows)
	// A command that fails prints nothing, which would make the path absolute.
	known = known && (a.System.IsAbs(name.Text) || !a.System.IsAbs(strings.TrimLeft(name.Text, effect.Hole)))
	for _, match := range a.Glob(shell.Site{Dir: dir}, strings.ReplaceAll(quoteGlob(name.Text), effect.Hole, "*"), shell.GlobOptions{}) {
		more, ok := a.locations(dir, match, follows)
		found, known = append(found, more...), known && ok
	}
	return estimates(found), known
}

// listedLocations locates a name out of a listing, with any text around it.
func (a *analysis) listedLocations(dir string, name effect.Value, follows bool) ([]location, bool) {
	before, after, _ := strings.Cut(name.Text, effect.Hole)
	after = strings.TrimRight(after, "\n")
	tree := name.Listing.Tree
	tree.Existing = before == "" && strings.Trim(after, "/") == ""
	// If the listing is empty, a delete of "$name/usr" hits the system's own folder.
	rooted := before == "" && !follows && len(after) > 1 && after[0] == '/' && (after[1] == '*' || a.disk.stat(after) != nil)
	if rooted || hasDotDot("."+after) || a.disk.splitsUnsafely {
		return nil, false
	}
	if suffix := path.Base(after); strings.Trim(after, "/") != "" {
		if !strings.Contains(after, "/") {
			tree.Names = []string{"*" + quoteGlob(suffix)}
		} else {
			tree = effect.Tree{Names: []string{quoteGlob(suffix)}}
		}
	}
	roots, known := a.rootsFrom(dir, name.Listing)
	if before != "" {
		folder, stem := path.Split(before)
		known = !slices.ContainsFunc(name.Listing.Roots, hasDotDot) && stem != "." && stem != ".." && (dir != "" || a.System.IsAbs(folder))
		roots = []string{a.System.Join(dir, folder+".")}
		tree = effect.Tree{Names: tree.Names, SkipsHidden: tree.SkipsHidden && !strings.HasPrefix(stem, ".")}
		if stem != "" {
			tree.Names = []string{quoteGlob(stem) + "*"}
		}
	}
	if !known {
		return nil, false
	}
	var found []location
	for _, root := range roots {
		more, ok := a.resolve(root, true)
		found, known = append(found, more...), known && ok
	}
	for i := range found {
		found[i].listed = &tree
	}
	if before == "" && (strings.HasPrefix(after, "/") || follows && after == "") {
		for _, root := range found {
			for _, start := range a.escapingLinks(root.real, &name.Listing.Tree, after) {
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

func hasDotDot(p string) bool {
	return strings.Contains(p, "..") && strings.Contains("/"+p+"/", "/../")
}

// resolveDir returns the one directory that a word names, or "".
func (a *analysis) resolveDir(dir string, name effect.Value) string {
	if found, known := a.locations(dir, name, true); known && len(found) == 1 && !found[0].estimate {
		return found[0].real
	}
	return ""
}

// ResolveDir implements [shell.Backend].
func (a *analysis) ResolveDir(dir string) (resolved string, exists bool) {
	resolved = a.resolveDir("", effect.Literal(dir))
	return resolved, resolved != "" && a.disk.isDir(resolved) && !a.disk.mayBeGone(resolved)
}
