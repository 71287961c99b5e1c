package loss

import (
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// overlooked weighs a command that git itself keeps from losing work, but for
// the places that its checks do not see.
func (l *gitCheck) overlooked() (lost lostWork, err error) {
	switch {
	case l.Act == effect.GitStash:
		lost.files, err = l.unwatched()
	case l.Removes:
		lost.files, err = l.unwatched()
		if err == nil {
			err = lost.add(l.inSubmodules("", l.Paths, false))
		}
	case l.Act == effect.GitCommit && len(l.Refs) > 0:
		lost.files, err = l.ignoredInTheWayOf(l.Refs...)
	case l.Act == effect.GitPull:
		return l.inSubmodules(effect.Hole, nil, false)
	}
	return lost, err
}

// unwatched returns the files that git assumes to be unchanged, and the
// untracked work that stands where it would put a deleted file back.
func (l *gitCheck) unwatched() (lost []string, err error) {
	tracked, err := l.repo.Status(l.ctx, l.dir, scope(l.Paths))
	if err != nil {
		return nil, err
	}
	var deleted []string
	for file, state := range tracked {
		switch {
		case state == 0:
		case !exists(file) || isDir(file):
			deleted = append(deleted, file)
		case state&git.Assumed != 0:
			lost = append(lost, file)
		}
	}
	for _, file := range deleted {
		obstacles, err := l.unsaved(reach{root: l.obstacle(file)})
		if err != nil {
			return nil, err
		}
		lost = append(lost, obstacles...)
	}
	return lost, nil
}

// ignoredInTheWayOf returns the work that an unforced move to a revision, or a
// merge of it, overwrites. Git protects an untracked file from one of the same
// name, but not an ignored file, nor every file where a folder must go.
func (l *gitCheck) ignoredInTheWayOf(revisions ...string) ([]string, error) {
	commits, err := l.repo.Commits(l.ctx, revisions...)
	if err != nil {
		return nil, err
	}
	var incoming []string
	for _, commit := range commits {
		if commit == "" {
			continue
		}
		files, err := l.repo.Incoming(l.ctx, l.repo.Top, commit, nil)
		if err != nil {
			return nil, err
		}
		incoming = append(incoming, files...)
	}
	files, err := l.inTheWay(incoming)
	if len(files) == 0 {
		return nil, err
	}
	ignored, err := l.repo.Ignored(l.ctx, files)
	if err != nil {
		return nil, err
	}
	tracked, err := l.repo.Status(l.ctx, l.repo.Top, nil)
	return slices.DeleteFunc(files, func(file string) bool {
		state, isTracked := tracked[file]
		return isTracked && state == 0 || !ignored[file] && slices.Contains(incoming, file)
	}), err
}
