package analyze

import (
	"slices"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// maxPatched bounds the files of one patch.
const maxPatched = 2000

// applyPatch follows a patch in the form of OpenAI's apply_patch.
func (a *analysis) applyPatch(at shell.Site, patch effect.Value) {
	files, err := effect.ParsePatch(patch.Text)
	switch {
	case len(files) > maxPatched:
		a.report(at, effect.UnknownLimit, "patch more than the limit of 2,000 files")
		files = files[:maxPatched]
	case !patch.Known(): // a hole may hold further headers
		a.report(at, effect.UnresolvedPath, "apply a patch that cannot be worked out")
	case err != nil:
		a.report(at, effect.UnknownSyntax, "apply a patch that "+err.Error())
	}
	lastAdded := map[string]int{}
	for i, f := range files {
		if f.Act == effect.PatchAdd {
			lastAdded[f.Name] = i
		}
	}
	for i, f := range files {
		for _, name := range a.patchedPaths(at.Dir, patch.With(f.Name)) {
			switch {
			case f.Act == effect.PatchAdd:
				a.edit(at, name, patch.With(f.Content()))
			case f.MoveTo != "":
				for _, target := range a.patchedPaths(at.Dir, patch.With(f.MoveTo)) {
					a.moveAndEdit(at, name, target)
				}
			case f.Act == effect.PatchUpdate:
				a.edit(at, name, shell.OpaqueOutput(patch))
			case a.isLink(at.Dir, name) || lastAdded[f.Name] <= i: // a delete and then an add is how models rewrite a file
				a.useFile(at, catalog.File{Name: name, Kind: effect.Delete})
			}
		}
	}
}

// patchedPaths takes ".." out of a name before any link is followed, as the agents
// do. They may start from the directory as it is written or as it really is.
func (a *analysis) patchedPaths(dir string, name effect.Value) []effect.Value {
	if !name.Known() || dir == "" && !a.System.IsAbs(name.Text) {
		return []effect.Value{name}
	}
	written := a.System.Abs(dir, name.Text)
	if resolved := a.resolveDir("", effect.Literal(dir)); resolved != "" && resolved != dir && !a.System.Within(written, dir) {
		return slices.Compact([]effect.Value{effect.Literal(written), effect.Literal(a.System.Abs(resolved, name.Text))})
	}
	return []effect.Value{effect.Literal(written)}
}

// edit reports a change to part or the whole of a file, after which it holds content.
func (a *analysis) edit(at shell.Site, name, content effect.Value) {
	for _, p := range a.locate(at, name, effect.Write, true) {
		a.reportFile(at, p, effect.Effect{Kind: effect.Write, Tree: p.listed})
		a.disk.write(a.disk.open(version{path: p.real, tree: p.listed}), content)
	}
}

// moveAndEdit follows a patch's move, which writes the new file and then removes the
// old one. That is a rename, unless a link is involved or the two are the same.
func (a *analysis) moveAndEdit(at shell.Site, from, to effect.Value) {
	if a.isLink(at.Dir, from) || a.isLink(at.Dir, to) || a.resolveDir(at.Dir, from) == a.resolveDir(at.Dir, to) {
		a.Write(at, to, false)(shell.OpaqueOutput(a.Read(at, from)))
		a.useFile(at, catalog.File{Name: from, Kind: effect.Delete})
		return
	}
	a.transfer(at, &catalog.Transfer{Kind: catalog.Moving, Sources: []effect.Value{from}, Target: to, Onto: true})
	a.edit(at, to, shell.OpaqueOutput())
}
