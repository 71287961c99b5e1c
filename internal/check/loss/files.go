package loss

import (
	"slices"

	"github.com/stile/stile/internal/effect"
)

// assessChange weighs a write or delete.
func (a *assessor) assessChange(e *effect.Effect) {
	target := e.Location()
	if a.inTemp(target) || a.System.IsStream(target) {
		return
	}
	if e.Kind == effect.Write || exists(target) {
		e.Secrets = a.secretsNamed(e)
	}
	if !a.destroys(e) {
		return
	}
	files, named, err := a.filesLost(e)
	if err != nil {
		e.Loss = unsure(err)
		return
	}
	e.Loss = a.lossOf(files, !named)
	if len(e.Secrets) == 0 {
		e.Secrets = a.secretsAmong(files)
	}
}

// destroys reports whether the effect takes content out of the workspace.
func (a *assessor) destroys(e *effect.Effect) bool {
	return e.Rule == "" && e.Destroys() && !e.Absent && a.inWorkspace(e.Location()) && !a.inWorkspace(e.Into)
}

// destroyed returns the existing paths that the call destroys.
func (a *assessor) destroyed() (targets []string) {
	for i := range a.effects {
		if e := &a.effects[i]; a.destroys(e) && exists(e.Location()) {
			targets = append(targets, e.Location())
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// filesLost also reports whether the call names the file, as one of a few.
func (a *assessor) filesLost(e *effect.Effect) (files []string, named bool, err error) {
	r := reach{root: e.Location()}
	info, err := lstat(r.root)
	switch {
	case info == nil:
		return nil, false, err
	case e.Tree != nil:
		r.Tree = *e.Tree
	case info.IsDir() && e.Into == "":
		return nil, false, nil // only an empty folder can go this way
	}
	named = !info.IsDir() && e.Pattern == "" && len(r.Names) == 0 && len(a.targets) <= few
	if named && a.owns(r.root, e) {
		a.stakeFiles(r.root)
		return nil, true, nil
	}
	files, err = a.unsaved(r)
	return files, named, err
}
