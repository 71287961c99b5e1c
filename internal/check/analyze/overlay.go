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
	// aliases are the links, copies and moves, oldest first.
	aliases []alias
	// states indexes versions and aliases by path, so that a lookup costs the same however many there are.
	states map[string]*pathState
	// programs are the files written among the project's dependencies.
	programs       []string
	ran            map[string]bool // the files that were run
	holdsFetched   bool            // downloaded or decoded text is written somewhere
	splitsUnsafely bool            // a name is made that leads elsewhere once a listing is split into words
}

// pathState is what the call does at one path.
type pathState struct {
	versions              []*version
	aliases, aliasesBelow []int
	made                  []string       // the names that it may put in this folder
	removed               []*effect.Tree // nil for the path alone
	listed                bool           // its folder's state lists it under made
	read                  bool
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

// alias is a link, copy or move: it makes what is at from appear at path too.
type alias struct {
	path, from string
	symlink    bool // from is the link's target as written, or a hole
	moved      *effect.Tree
	listed     bool // only files out of a listing of from arrive, from any depth
}

func (o *overlay) at(p string) pathState {
	if s := o.states[o.sys.Key(p)]; s != nil {
		return *s
	}
	return pathState{}
}

// edit returns the state at p for changing, and creates it if need be.
func (o *overlay) edit(p string) *pathState {
	key := o.sys.Key(p)

	if o.states[key] == nil {
		o.states[key] = &pathState{}
	}
	return o.states[key]
}

// upwards yields a clean path and each folder above it.
func (o *overlay) upwards(p string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for o.budget.Spend(shell.CostLookup+len(p)/shell.CostLookup) && yield(p) {
			above := o.sys.Dir(p)
			if above == p {
				return
			}
			p = above
		}
	}
}

func (o *overlay) open(v version) *version {
	s := o.edit(v.path)
	v.number, v.afterRun = len(o.versions), o.ran[v.path]
	o.versions, s.versions = append(o.versions, &v), append(s.versions, &v)
	for p := range o.upwards(v.path) {
		s, above := o.edit(p), o.sys.Dir(p)
		if s.listed || above == p {
			break
		}
		s.listed = true
		folder := o.edit(above)
		folder.made = append(folder.made, path.Base(p))
	}
	if effect.WildcardAny(path.Dir(v.path), dependencyFolders...) {
		o.programs = append(o.programs, v.path)
	}
	escapes := func(word string) bool { return word[0] == '/' || hasDotDot(word) }
	o.splitsUnsafely = o.splitsUnsafely || slices.ContainsFunc(strings.Fields(v.path)[1:], escapes)
	return &v
}

func (o *overlay) write(v *version, text effect.Value) {
	v.pieces, v.from = append(v.pieces, text), v.from|text.From
	o.holdsFetched = o.holdsFetched || text.FetchedOrDecoded()
}

func (o *overlay) addAlias(al alias) {
	for p := range o.upwards(al.path) {
		if s := o.edit(p); p == al.path {
			s.aliases = append(s.aliases, len(o.aliases))
		} else {
			s.aliasesBelow = append(s.aliasesBelow, len(o.aliases))
		}
	}
	o.aliases = append(o.aliases, al)
}

func (o *overlay) remove(p string, tree *effect.Tree) {
	s := o.edit(p)
	s.removed = append(s.removed, tree)
}

// hoistWrites copies into the overlay of a second pass the changes that would matter if a loop or a
// background job made them sooner than written: links, and new text for a file that has been run. It
// reports whether there are any.
func (o *overlay) hoistWrites(early *overlay) bool {
	for _, al := range o.aliases {
		if al.symlink {
			early.addAlias(al)
		}
	}
	for _, v := range o.versions {
		if v.afterRun {
			early.open(*v)
			early.holdsFetched = o.holdsFetched
		}
	}
	return len(early.aliases)+len(early.versions) > 0
}

// aliasesOver returns, in order, those of the first n aliases that are at p or above it.
func (o *overlay) aliasesOver(p string, n int) (over []int) {
	if n == 0 {
		return nil
	}
	for dir := range o.upwards(p) {
		over = append(over, o.at(dir).aliases...)
	}
	o.budget.Spend(shell.CostLookup * len(over))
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
			if o.budget.Spend(shell.CostLookup) && !v.intact && (dir == p || o.covers(v.tree, p, dir)) {
				writes = append(writes, v)
			}
		}
	}
	slices.SortFunc(writes, func(a, b *version) int { return cmp.Compare(a.number, b.number) })
	return writes
}

// covers reports whether p is in a tree, if there is one, whose root is above it.
func (o *overlay) covers(tree *effect.Tree, p, root string) bool {
	if tree == nil || !o.budget.Spend(shell.CostItem*(1+len(tree.Names))) {
		return false
	}
	rel, _ := o.sys.Rel(p, root)
	return tree.Covers(rel)
}

// origin says where the call may have got the content at p from.
func (o *overlay) origin(p string) effect.Origin {
	from := effect.FromOutput
	for n := len(o.aliases); p != ""; p, n = o.copiedFrom(p, n) {
		for _, v := range o.writesTo(p) {
			from |= v.from
		}
	}
	return from
}

// copiedFrom returns where the last copy or move among the first n aliases took p
// from, or "", and the number of aliases before it.
func (o *overlay) copiedFrom(p string, n int) (string, int) {
	for _, i := range slices.Backward(o.aliasesOver(p, n)) {
		if !o.aliases[i].symlink {
			return o.before(p, i), i
		}
	}
	return "", 0
}

// before returns the path that p had before an alias at or above it.
func (o *overlay) before(p string, alias int) string {
	rel, _ := o.sys.Rel(p, o.aliases[alias].path)
	return path.Join(o.aliases[alias].from, rel)
}

// rewritten reports whether the call may have changed what is at p.
func (o *overlay) rewritten(p string) bool {
	return len(o.writesTo(p)) > 0 || len(o.aliasesOver(p, len(o.aliases))) > 0
}

// made returns the names that the call may have put in a folder.
func (o *overlay) made(dir string) []string {
	names := o.at(dir).made
	o.budget.Spend(shell.CostItem * len(names))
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
