package effect

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Tree says which files under a folder an effect reaches.
type Tree struct {
	// Names are globs. If there are any, only a file whose name, or the name of
	// a folder above it, matches one is reached. Case is ignored.
	Names        []string
	Shallow      bool // only the folder's own entries
	SkipsHidden  bool // no name that starts with a dot
	SkipsIgnored bool // nothing that git ignores
	Tracked      bool // only what git tracks
	Existing     bool // only what is there already, so a write makes nothing
	FollowsLinks bool
}

// Enters reports whether a walk of the tree gets as far as the relative path.
func (t *Tree) Enters(rel string) bool {
	tooDeep, hidden := t.Shallow && strings.Contains(rel, "/"), t.SkipsHidden && strings.Contains("/"+rel, "/.")
	return !tooDeep && !hidden
}

// Covers reports whether the tree takes in the relative path, leaving git aside.
func (t *Tree) Covers(rel string) bool {
	return t.Enters(rel) && (len(t.Names) == 0 || slices.ContainsFunc(strings.Split(rel, "/"), t.selects))
}

// selects takes a glob that it cannot read to match.
func (t *Tree) selects(name string) bool {
	return slices.ContainsFunc(t.Names, func(glob string) bool {
		matched, err := doublestar.Match(strings.ToLower(glob), strings.ToLower(name))
		return matched || err != nil || strings.Contains(glob, "[:")
	})
}
