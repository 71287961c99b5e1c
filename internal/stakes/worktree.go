package stakes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/git"
)

// scope returns pathspecs that cover at least what the given ones do.
func scope(pathspecs []string) []string {
	if len(pathspecs) == 0 || strings.Contains(strings.Join(pathspecs, ""), effect.Hole) {
		return []string{":/"}
	}
	return pathspecs
}

// overwritten returns the files that lose work when those that match are
// replaced from a revision, or with "" from the index.
func (l *look) overwritten(revision string, pathspecs []string) ([]string, error) {
	if err := l.checkReach(); err != nil {
		return nil, err
	}
	pathspecs = scope(pathspecs)
	tracked, err := l.repo.Status(l.ctx, l.dir, pathspecs)
	if err != nil {
		return nil, err
	}
	staging := did(l.here, effect.GitStage)
	atRisk := git.Edited | git.Conflicted | git.Unwatched
	if revision != "" || staging {
		atRisk |= git.Staged
	}
	if l.Conflicts {
		atRisk &^= git.Conflicted
	}
	if l.saved() {
		atRisk = git.Unwatched
	}
	lost, gone := l.changed(tracked, atRisk)
	if revision != "" {
		incoming, err := l.untrackedAtRisk(revision, pathspecs, staging)
		if err != nil {
			return nil, err
		}
		gone = append(gone, incoming...)
	}
	obstacles, err := l.inTheWay(gone)
	return append(lost, obstacles...), err
}

// checkReach fails if git may overwrite more than this repository shows now.
func (l *look) checkReach() error {
	if did(l.here, effect.GitRework) {
		return errReworked
	}
	if !exists(l.repo.Top + "/.gitmodules") {
		return nil
	}
	config, err := l.repo.Config()
	if config.MayEnable("submodule.recurse") {
		return errSubmodules
	}
	return err
}

// changed returns the tracked files that are in a state at risk or that the call
// has written, and those that are no longer plain files on the disk.
func (l *look) changed(tracked map[string]git.State, atRisk git.State) (lost, gone []string) {
	writes := l.written(l.effect)
	for file, state := range tracked {
		if slices.ContainsFunc(writes, func(write *effect.Effect) bool { return l.reaches(write, file) }) {
			lost = append(lost, file)
		}
		if state == 0 {
			continue
		}
		info, err := lstat(file)
		present := err != nil || info != nil && !info.IsDir()
		if state&atRisk != 0 && present || state&atRisk&git.Staged != 0 {
			lost = append(lost, file)
		}
		if !present {
			gone = append(gone, file)
		}
	}
	return lost, gone
}

func (l *look) reaches(write *effect.Effect, file string) bool {
	return l.System.Equal(file, write.Location()) || write.Tree != nil && l.System.Within(file, write.Location())
}

// untrackedAtRisk returns the paths outside the index that the revision may
// replace. Once an earlier step has staged them, any may go.
func (l *look) untrackedAtRisk(revision string, pathspecs []string, staging bool) ([]string, error) {
	ids, err := l.repo.Commits(l.ctx, revision)
	if err != nil {
		return nil, err
	}
	if ids[0] == "" || revision != "HEAD" && l.movedRefs() {
		return l.untracked([]string{"-d", "-x"}, pathspecs)
	}
	incoming, err := l.repo.Incoming(l.ctx, l.dir, ids[0], pathspecs)
	if err != nil || !staging {
		return incoming, err
	}
	untracked, err := l.untracked([]string{"-d"}, pathspecs)
	return append(incoming, untracked...), err
}

// untracked returns what `git clean` would remove, and what the call has
// written where it might.
func (l *look) untracked(options, pathspecs []string) ([]string, error) {
	found, err := l.repo.Cleanable(l.ctx, l.dir, options, pathspecs)
	for _, write := range l.written(l.effect) {
		file := write.Location()
		inScope := len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(p string) bool {
			root := l.System.Abs(l.dir, p)
			return strings.ContainsAny(p, ":*?[") || l.System.Within(file, root) || l.System.Within(root, file)
		})
		if inScope && l.System.Within(file, l.repo.Top) && (write.Absent || write.Tree != nil || l.received(file, l.effect)) {
			found = append(found, file)
		}
	}
	return found, err
}

// inTheWay returns the work that must go to make room for files at these paths,
// none of which git holds as it is on the disk.
func (l *look) inTheWay(paths []string) (lost []string, err error) {
	writes := l.written(l.effect)
	untracked := &survey{Repo: l.repo}
	for _, p := range paths {
		if slices.ContainsFunc(writes, func(write *effect.Effect) bool { return l.reaches(write, p) || l.System.Within(write.Location(), p) }) {
			lost = append(lost, p)
		}
		files, err := l.unsaved(untracked, reach{root: l.obstacle(p)})
		if err != nil {
			return nil, err
		}
		lost = append(lost, files...)
	}
	return lost, nil
}

// obstacle returns the file that stands where p needs a folder, or else p.
func (l *look) obstacle(p string) string {
	for dir := p; len(dir) > len(l.repo.Top); dir = l.System.Dir(dir) {
		if info, _ := lstat(dir); info != nil {
			if !info.IsDir() {
				return dir
			}
			break
		}
	}
	return p
}

// ignoredInTheWay returns the work that an unforced move to commit overwrites:
// git protects untracked files, but not those that are ignored.
func (l *look) ignoredInTheWay(commit string) ([]string, error) {
	if commit == "" {
		return nil, nil
	}
	incoming, err := l.repo.Incoming(l.ctx, l.repo.Top, commit, nil)
	if err != nil {
		return nil, err
	}
	files, err := l.inTheWay(incoming)
	if err != nil {
		return nil, err
	}
	ignored, err := l.repo.Ignored(l.ctx, files)
	return slices.DeleteFunc(files, func(file string) bool { return !ignored[file] }), err
}

func (l *look) editedInRebase() ([]string, error) {
	if !l.repo.Rebasing() {
		return nil, nil // and one that the call starts begins with a clean tree
	}
	tracked, err := l.repo.Status(l.ctx, l.repo.Top, nil)
	lost, _ := l.changed(tracked, git.Edited)
	return lost, cmp.Or(l.checkReach(), err)
}

func (l *look) cleaned() ([]string, error) {
	if did(l.here, effect.GitRework) {
		return nil, errReworked
	}
	options, pathspecs := l.Options, l.Paths
	if len(pathspecs) > 0 {
		pathspecs = scope(pathspecs)
	}
	unsteady, err := l.ignoresMayChange()
	if err != nil {
		return nil, err
	}
	if unsteady || strings.Contains(strings.Join(options, ""), effect.Hole) {
		options = append(slices.DeleteFunc(slices.Clone(options), func(o string) bool { return o == "-X" || strings.HasPrefix(o, "--exclude") }), "-x")
	}
	removed, err := l.untracked(options, pathspecs)
	if err != nil {
		return nil, err
	}
	lost, err := l.inTheWay(removed)
	lost = slices.DeleteFunc(lost, func(file string) bool { return l.names(file) && l.made(file) && !l.received(file, l.effect) })
	if err != nil || !did(l.here, effect.GitStage) {
		return lost, err
	}
	// What an earlier step took out of the index is untracked by now.
	tracked, err := l.repo.Status(l.ctx, l.dir, pathspecs)
	changed, _ := l.changed(tracked, ^git.State(0))
	return append(lost, changed...), err
}

// ignoresMayChange reports whether an earlier step may change which files are ignored.
func (l *look) ignoresMayChange() (bool, error) {
	for _, change := range l.changes {
		p := change.Location()
		if path.Base(p) == ".gitignore" || path.Base(p) == "exclude" || change.Tree != nil && exists(p+"/.gitignore") {
			return true, nil
		}
	}
	var revisions []string
	for _, step := range l.here {
		switch step.Act {
		case effect.GitStage:
		case effect.GitClean:
			return true, nil // it may have removed an untracked .gitignore
		case effect.GitCheckout:
			revisions = append(revisions, "HEAD", step.Paths[0])
		default:
			revisions = append(revisions, "HEAD", step.Revision)
		}
	}
	if len(revisions) == 0 {
		return false, nil
	}
	ids, err := l.repo.Commits(l.ctx, revisions...)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if id != "" && err == nil {
			var differs bool
			if differs, err = l.repo.Differs(l.ctx, id, ":(glob)**/.gitignore"); differs {
				return true, nil
			}
		}
	}
	return false, err
}
