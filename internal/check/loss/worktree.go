package loss

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// scope returns pathspecs that cover at least what the given ones do.
func scope(pathspecs []string) []string {
	if strings.Contains(strings.Join(pathspecs, ""), effect.Hole) {
		return []string{":/"}
	}
	// With only exclusions, some commands start from the top and some from their directory.
	if len(git.WithoutExclusions(pathspecs)) == 0 {
		return append([]string{":/"}, pathspecs...)
	}
	return pathspecs
}

// overwritten returns the files that lose work when those that match are
// replaced from a revision, or with "" from the index.
func (l *gitCheck) overwritten(revision string, pathspecs []string) ([]string, error) {
	if anyAct(l.here, effect.GitRework) {
		return nil, errReworked
	}
	pathspecs = scope(pathspecs)
	tracked, err := l.repo.Status(l.ctx, l.dir, pathspecs)
	if err != nil {
		return nil, err
	}
	staging := anyAct(l.here, effect.GitStage)
	atRisk := git.Edited | git.Conflicted | git.Assumed | git.Skipped
	if revision != "" || staging {
		atRisk |= git.Staged
	}
	if l.Conflicts {
		atRisk &^= git.Conflicted
	}
	if l.saved() {
		atRisk = git.Assumed | git.Skipped
	}
	lost, gone := l.changed(tracked, atRisk)
	if l.Conflicts {
		resolved, err := l.resolved(tracked, pathspecs)
		if err != nil {
			return nil, err
		}
		lost = append(lost, resolved...)
	}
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

// changed returns the tracked files that are in a state at risk or that the call
// has written, and those that are no longer plain files on the disk.
func (l *gitCheck) changed(tracked map[string]git.State, atRisk git.State) (lost, gone []string) {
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

func (l *gitCheck) reaches(write *effect.Effect, file string) bool {
	return l.System.Equal(file, write.Location()) || write.Tree != nil && l.System.Within(file, write.Location())
}

// untrackedAtRisk returns the paths outside the index that the revision may
// replace. Once an earlier step has staged them, any may go.
func (l *gitCheck) untrackedAtRisk(revision string, pathspecs []string, staging bool) ([]string, error) {
	ids, err := l.repo.Commits(l.ctx, revision)
	if err != nil {
		return nil, err
	}
	var incoming []string
	if ids[0] != "" {
		incoming, err = l.repo.Incoming(l.ctx, l.dir, ids[0], pathspecs)
		if err != nil {
			return nil, err
		}
	}
	options := []string{"-d"}
	if ids[0] == "" || revision != "HEAD" && l.movedRefs() {
		options = append(options, "-x")
	} else if !staging {
		return incoming, nil
	}
	untracked, err := l.untracked(options, pathspecs)
	return append(incoming, untracked...), err
}

// untracked returns what `git clean` would remove, and what the call has
// written where it might.
func (l *gitCheck) untracked(options, pathspecs []string) ([]string, error) {
	found, err := l.repo.Cleanable(l.ctx, l.dir, options, pathspecs)
	for _, write := range l.written(l.effect) {
		file := write.Location()
		inScope := len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(p string) bool {
			root := l.System.Abs(l.dir, p)
			return strings.ContainsAny(p, ":*?[") || l.System.Within(file, root) || l.System.Within(root, file)
		})
		if inScope && l.System.Within(file, l.repo.Top) && (write.Absent || write.Tree != nil || l.movedOnto(file, l.effect)) {
			found = append(found, file)
		}
	}
	return found, err
}

// inTheWay returns the work that must go to make room for files at these paths,
// none of which git holds as it is on the disk.
func (l *gitCheck) inTheWay(paths []string) (lost []string, err error) {
	writes := l.written(l.effect)
	var obstacles []reach
	for _, p := range paths {
		if slices.ContainsFunc(writes, func(write *effect.Effect) bool { return l.reaches(write, p) || l.System.Within(write.Location(), p) }) {
			lost = append(lost, p)
		}
		obstacle := l.obstacle(p)
		if info, err := lstat(obstacle); info != nil || err != nil {
			obstacles = append(obstacles, reach{root: obstacle})
		}
	}
	files, err := l.unsaved(obstacles...)
	return append(lost, files...), err
}

// obstacle returns the file that stands where p needs a folder, or else p.
func (l *gitCheck) obstacle(p string) string {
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
