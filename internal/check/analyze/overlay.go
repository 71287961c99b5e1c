package analyze

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// overlay is the call's own changes to the disk. Any change may have failed or
// been skipped, so a change adds a possibility and removes none.
type overlay struct {
	sys      paths.System
	budget   *shell.Budget
	versions []*version
	// grafts are the links, copies and moves, oldest first.
	grafts []graft
	// spots index both by path, so that a look costs the same however many there are.
	spots map[string]*spot
	// programs are the files written among the project's dependencies.
	programs    []string
	ran         map[string]bool // the files that were run
	holdsHidden bool            // downloaded or decoded text is written somewhere
	misleads    bool            // a name is made that leads elsewhere once a listing is split into words
}

// spot is what the call does at one path.
type spot struct {
	versions            []*version
	grafts, graftsBelow []int
	made                []string       // the names that it may put in this folder
	removed             []*effect.Tree // nil for the path alone
	listed              bool           // among its folder's made names
	read                bool
}

// version is one opening of a file, or of the files in a tree, for writing.
type version struct {
	path    string
	tree    *effect.Tree
	appends bool
	intact  bool // the content stays; a file or folder may be made

	number   int
	afterRun bool // the file had been run by then
	pieces   []effect.Value
	from     effect.Origin
}

// graft makes what is at from appear at path too.
type graft struct {
	path, from string
	symlink    bool // from is the link's target as written, or a hole
	moved      *effect.Tree
	listed     bool // only files out of a listing of from arrive, from any depth
}

func (o *overlay) at(p string) spot {
	if s := o.spots[o.sys.Key(p)]; s != nil {
		return *s
	}
	return spot{}
}

// mark returns the spot at p, to be changed.
func (o *overlay) mark(p string) *spot {
	key := o.sys.Key(p)

	if o.spots[key] == nil {
		o.spots[key] = &spot{}
	}
	return o.spots[key]
}

// upwards yields a clean path and each folder above it.
func (o *overlay) upwards(p string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for o.budget.Spend(shell.Glance+len(p)/shell.Glance) && yield(p) {
			above := o.sys.Dir(p)
			if above == p {
				return
			}
			p = above
		}
	}
}

func (o *overlay) open(v version) *version {
	s := o.mark(v.path)
	v.number, v.afterRun = len(o.versions), o.ran[v.path]
	o.versions, s.versions = append(o.versions, &v), append(s.versions, &v)
	for p := range o.upwards(v.path) {
		s, above := o.mark(p), o.sys.Dir(p)
		if s.listed || above == p {
			break
		}
		s.listed = true
		folder := o.mark(above)
		folder.made = append(folder.made, path.Base(p))
	}
	if effect.WildcardAny(path.Dir(v.path), dependencyFolders...) {
		o.programs = append(o.programs, v.path)
	}
	o.misleads = o.misleads || slices.ContainsFunc(strings.Fields(v.path)[1:], func(word string) bool { return word[0] == '/' || climbs(word) })
	return &v
}

func (o *overlay) write(v *version, text effect.Value) {
	v.pieces, v.from = append(v.pieces, text), v.from|text.From
	o.holdsHidden = o.holdsHidden || text.Hidden()
}

func (o *overlay) graft(g graft) {
	for p := range o.upwards(g.path) {
		if s := o.mark(p); p == g.path {
			s.grafts = append(s.grafts, len(o.grafts))
		} else {
			s.graftsBelow = append(s.graftsBelow, len(o.grafts))
		}
	}
	o.grafts = append(o.grafts, g)
}

func (o *overlay) remove(p string, tree *effect.Tree) {
	s := o.mark(p)
	s.removed = append(s.removed, tree)
}

// overtake gives a new overlay the changes that would matter if they came sooner
// than written: links, and new text for a file that has been run. It reports
// whether there are any.
func (o *overlay) overtake(early *overlay) bool {
	for _, g := range o.grafts {
		if g.symlink {
			early.graft(g)
		}
	}
	for _, v := range o.versions {
		if v.afterRun {
			early.open(*v)
			early.holdsHidden = o.holdsHidden
		}
	}
	return len(early.grafts)+len(early.versions) > 0
}

// graftsOver returns, in order, those of the first n grafts that are at p or above it.
func (o *overlay) graftsOver(p string, n int) (over []int) {
	if n == 0 {
		return nil
	}
	for dir := range o.upwards(p) {
		over = append(over, o.at(dir).grafts...)
	}
	o.budget.Spend(shell.Glance * len(over))
	slices.Sort(over)
	end, _ := slices.BinarySearch(over, n)
	return over[:end]
}

// writesTo returns the call's changes to the content at p, in order.
func (o *overlay) writesTo(p string) (writes []*version) {
	if len(o.versions) == 0 {
		return nil
	}
	for dir := range o.upwards(p) {
		for _, v := range o.at(dir).versions {
			if o.budget.Spend(shell.Glance) && !v.intact && (dir == p || o.covers(v.tree, p, dir)) {
				writes = append(writes, v)
			}
		}
	}
	slices.SortFunc(writes, func(a, b *version) int { return cmp.Compare(a.number, b.number) })
	return writes
}

// covers reports whether p is in a tree, if there is one, whose root is above it.
func (o *overlay) covers(tree *effect.Tree, p, root string) bool {
	if tree == nil || !o.budget.Spend(shell.Item*(1+len(tree.Names))) {
		return false
	}
	rel, _ := o.sys.Rel(p, root)
	return tree.Covers(rel)
}

// origin says where the call may have got the content at p from.
func (o *overlay) origin(p string) effect.Origin {
	from := effect.FromOutput
	for n := len(o.grafts); p != ""; p, n = o.copiedFrom(p, n) {
		for _, v := range o.writesTo(p) {
			from |= v.from
		}
	}
	return from
}

// copiedFrom returns where the last copy or move among the first n grafts took p
// from, or "", and the number of grafts before it.
func (o *overlay) copiedFrom(p string, n int) (string, int) {
	for _, i := range slices.Backward(o.graftsOver(p, n)) {
		if !o.grafts[i].symlink {
			return o.before(p, i), i
		}
	}
	return "", 0
}

// before returns where p was before a graft over it.
func (o *overlay) before(p string, graft int) string {
	rel, _ := o.sys.Rel(p, o.grafts[graft].path)
	return path.Join(o.grafts[graft].from, rel)
}

// rewritten reports whether the call may have changed what is at p.
func (o *overlay) rewritten(p string) bool {
	return len(o.writesTo(p)) > 0 || len(o.graftsOver(p, len(o.grafts))) > 0
}

// made returns the names that the call may have put in a folder.
func (o *overlay) made(dir string) []string {
	names := o.at(dir).made
	o.budget.Spend(shell.Item * len(names))
	return names
}

// mayMake reports whether the call may have made something at p.
func (o *overlay) mayMake(p string) bool { return o.at(p).listed || o.rewritten(p) }

// mayBeGone reports whether the call may have removed a folder by now.
func (o *overlay) mayBeGone(p string) bool {
	for dir := range o.upwards(p) {
		if slices.ContainsFunc(o.at(dir).removed, func(tree *effect.Tree) bool { return dir == p || o.covers(tree, p, dir) }) {
			return true
		}
	}
	return false
}
