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
	named = !info.IsDir() && e.Pattern == "" && len(r.Names) == 0 && len(a.targets) <= maxNamed
	if named && a.owns(r.root, e) {
		a.stakeFiles(r.root)
		return nil, true, nil
	}
	files, err = a.unsaved(r)
	return files, named, err
}

// owns reports whether a file holds only the session's work, and no earlier step of the call puts other work there.
func (a *assessor) owns(file string, e *effect.Effect) bool {
	return a.made(file) && !a.movedOnto(file, e)
}

// withoutOwnEdits leaves out of a few lost files those where git only takes back the session's own changes.
func (l *gitCheck) withoutOwnEdits(lost []string) []string {
	slices.Sort(lost)
	lost = slices.Compact(lost)
	if len(lost) > maxNamed || !anyAct([]*effect.Git{l.Git}, effect.GitCheckout, effect.GitRestore, effect.GitReset) {
		return lost
	}
	return slices.DeleteFunc(lost, func(file string) bool { return l.owns(file, l.effect) })
}
