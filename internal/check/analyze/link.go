package analyze

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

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
