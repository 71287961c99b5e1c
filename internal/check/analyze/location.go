package analyze

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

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
	for _, match := range a.glob(shell.Site{Dir: dir}, strings.ReplaceAll(quoteGlob(name.Text), effect.Hole, "*"), shell.GlobOptions{}) {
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

// maxMatches is how many names a pattern is followed into one by one.
const maxMatches = 256

// Glob implements [shell.Backend].
func (a *analysis) Glob(at shell.Site, glob string, options shell.GlobOptions) []effect.Value {
	matches := a.glob(at, glob, options)
	if a.GuardsNames {
		a.listMatches(at, matches)
	}
	return matches
}

func (a *analysis) glob(at shell.Site, glob string, options shell.GlobOptions) []effect.Value {
	if at.Dir == "" && !a.System.IsAbs(glob) {
		return nil
	}
	parts := strings.Split(glob, "/")
	words := []string{""}
	for i, part := range parts {
		if !a.budget.Spend(len(words) * (shell.CostLookup + len(glob))) {
			return nil
		}
		complete := true
		if i > 0 {
			words = appendToEach(words, "/")
		}
		if isGlob(part) {
			words, complete = a.matches(at.Dir, words, part, options, i+1 < len(parts) && parts[i+1] != "")
		} else {
			words = appendToEach(words, unquoteGlob(part))
		}
		if !complete || part == "**" { // which zsh, and bash on request, take to any depth
			return []effect.Value{a.globListing(at.Dir, parts, options)}
		}
	}
	var values []effect.Value
	a.budget.Spend(shell.CostItem * len(words))
	for _, word := range words {
		if isGlob(parts[len(parts)-1]) || a.mayExist(a.System.Join(at.Dir, word)) {
			values = append(values, effect.Value{Text: word, Pattern: a.System.Abs(at.Dir, glob)})
		}
	}
	return values
}

func appendToEach(words []string, suffix string) []string {
	for i := range words {
		words[i] += suffix
	}
	return words
}

func (a *analysis) mayExist(p string) bool {
	return a.disk.stat(p) != nil || a.disk.mayMake(a.disk.real(p))
}

// matches extends each folder by the names in it that match, and reports false for too many.
func (a *analysis) matches(dir string, folders []string, part string, options shell.GlobOptions, passesThrough bool) (words []string, complete bool) {
	if len(folders) == 0 {
		return nil, true
	}
	matches := matcher(part, options)
	for _, folder := range folders {
		resolved, known := a.disk.resolve(a.System.Join(dir, folder+"."))
		var names []string
		for _, target := range resolved {
			more, ok := a.disk.names(target)
			names, known = append(names, more...), known && ok
		}
		if passesThrough && strings.HasPrefix(part, ".") {
			names = append(names, "..") // as in dash, and bash before 5.2
		}
		if !a.budget.Spend(shell.CostItem*len(part) + shell.CostLookup*len(part)*len(names)) {
			return nil, false
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if matches(name) {
				words = append(words, folder+name)
			}
		}
		if !known || len(words) > maxMatches {
			return nil, false
		}
	}
	return words, true
}

// matcher returns the test for one part of a glob. A pattern that it cannot compile, such as !(a),
// matches any name.
func matcher(part string, options shell.GlobOptions) func(name string) bool {
	mode := pattern.EntireString | pattern.ExtendedOperators
	if options.AnyCase {
		mode |= pattern.NoGlobCase
	}
	var expression *regexp.Regexp
	if len(part) <= shell.MaxPattern {
		if source, err := pattern.Regexp(part, mode); err == nil {
			expression, _ = regexp.Compile(source)
		}
	}
	hidden := showsHidden(part, options)
	return func(name string) bool {
		return (hidden || name[0] != '.') && (expression == nil || expression.MatchString(name))
	}
}

func showsHidden(part string, options shell.GlobOptions) bool {
	return options.Hidden || strings.HasPrefix(unquoteGlob(part), ".") || strings.Contains(part, "(")
}

// globListing stands for the matches of a pattern that are too many to list.
func (a *analysis) globListing(dir string, parts []string, options shell.GlobOptions) effect.Value {
	first := slices.IndexFunc(parts, isGlob)
	below := slices.DeleteFunc(slices.Clone(parts[first:]), func(part string) bool { return part == "" })
	if slices.Contains(below, "..") {
		return effect.Value{Text: effect.Hole, From: effect.FromOutput, Splits: true}
	}
	tree := effect.Tree{
		Shallow:     len(below) == 1 && below[0] != "**",
		SkipsHidden: !slices.ContainsFunc(below, func(part string) bool { return showsHidden(part, options) }),
	}
	if last := below[len(below)-1]; !strings.Contains(last, "(") {
		tree.Names = []string{strings.ReplaceAll(last, "**", "*")}
	}
	root := a.System.Join(dir, unquoteGlob(strings.Join(append(parts[:first:first], "."), "/")))
	listing := &effect.Listing{Roots: []string{root}, Tree: tree, Dir: dir}
	return effect.Value{Text: effect.Hole, From: effect.FromListing, Listing: listing, Splits: true}
}

func isGlob(part string) bool {
	return pattern.HasMeta(part, 0) || strings.Count(part, "(") > strings.Count(part, `\(`)
}

func quoteGlob(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(pattern.QuoteMeta(text, 0), "(", `\(`), "{", `\{`)
}

func unquoteGlob(part string) string {
	var text strings.Builder
	for i := 0; i < len(part); i++ {
		if part[i] == '\\' && i+1 < len(part) {
			i++
		}
		text.WriteByte(part[i])
	}
	return text.String()
}

// followLinks repeats a tree's effect at each link in it that leads out of it.
func (a *analysis) followLinks(at shell.Site, root location, e effect.Effect) {
	tree := *e.Tree
	tree.FollowsLinks = false
	e.Tree, e.Real = &tree, ""
	for walked, i := []string{root.real}, 0; i < len(walked); i++ {
		links, complete := a.disk.links(walked[i], &tree)
		if !complete {
			a.report(at, effect.UnknownLimit, tooManyEntries)
			return
		}
		for _, link := range append(links, a.disk.madeLinks(walked[i], &tree)...) {
			for _, target := range estimates(a.locate(at, effect.Literal(link), e.Kind, true)) {
				a.budget.Spend(shell.CostLookup * len(walked))
				seen := slices.ContainsFunc(walked, func(dir string) bool { return a.System.Within(target.real, dir) })
				if !seen && (a.disk.isDir(target.real) || tree.Covers(path.Base(link))) {
					a.reportFile(at, target, e)
					walked = append(walked, target.real)
				}
			}
		}
	}
}

// escapingLinks returns the names in a listing of root that, with after appended, may lead out of its
// tree. The disk is searched for links only if the listing selects files by more than their extension,
// or is shallow and its names are used as folders.
func (a *analysis) escapingLinks(root string, tree *effect.Tree, after string) []string {
	names := a.disk.madeLinks(root, tree)
	picks := slices.ContainsFunc(tree.Names, func(name string) bool { return !strings.HasPrefix(name, "*.") && name != "*" })
	if picks || after != "" && tree.Shallow {
		more, _ := a.disk.links(root, tree, ".git", "node_modules", "target", "vendor", "*venv*")
		names = append(names, more...)
	}
	names = slices.DeleteFunc(names, func(link string) bool { return !tree.Covers(path.Base(link)) || after != "" && a.disk.isFile(link) })
	if strings.Count(after, "/") > 1 {
		names = append(names, root)
	}
	return names
}

// links returns the links on the disk in a tree, leaving out the skipped folders.
func (d *disk) links(root string, tree *effect.Tree, skipped ...string) (links []string, complete bool) {
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		entries, ok := d.list(queue[0])
		if !ok {
			return links, false
		}
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !tree.Enters(name):
			case entry.IsDir() && !tree.Shallow && !effect.WildcardAny(name, skipped...):
				queue = append(queue, path.Join(queue[0], name))
			case entry.Type()&fs.ModeSymlink != 0:
				links = append(links, path.Join(queue[0], name))
			}
		}
	}
	return links, true
}

// madeLinks returns the links that the call may have made in a tree.
func (d *disk) madeLinks(root string, tree *effect.Tree) (links []string) {
	for _, i := range d.at(root).aliasesBelow {
		al := d.aliases[i]
		if rel, _ := d.sys.Rel(al.path, root); d.budget.Spend(shell.CostLookup) && al.symlink && rel != "" && tree.Enters(rel) {
			links = append(links, al.path)
		}
	}
	return links
}

// isLink reports whether a word may name a link itself.
func (a *analysis) isLink(dir string, name effect.Value) bool {
	found, _ := a.locations(dir, name, false)
	return slices.ContainsFunc(found, func(p location) bool {
		_, isLink := a.disk.readLink(p.real, len(a.disk.aliases))
		return isLink
	})
}
