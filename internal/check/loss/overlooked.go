package loss

import (
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// overlookedLoss weighs a command that git itself keeps from losing work, but
// for the files that its checks do not see.
func (a *assessor) overlookedLoss(e *effect.Effect) *effect.Loss {
	var find func(*look) ([]string, error)
	switch act := e.Git.Act; {
	case act == effect.GitStash, act == effect.GitStage && len(e.Git.Paths) > 0:
		find = (*look).unwatched
	case act == effect.GitCommit && len(e.Git.Refs) > 0:
		find = func(l *look) ([]string, error) { return l.ignoredInTheWayOf(l.Refs...) }
	default:
		return nil
	}
	l, ok := a.lookAt(e)
	if !ok || a.inTemp(l.repo.Top) {
		return nil
	}
	files, err := find(l)
	if err != nil {
		return unsure(err)
	}
	a.stakeFiles(files...)
	return a.lossOf(files, true)
}

// unwatched returns the files that git assumes to be unchanged, and the
// untracked work that stands where it would put a deleted file back.
func (l *look) unwatched() (lost []string, err error) {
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
func (l *look) ignoredInTheWayOf(revisions ...string) ([]string, error) {
	ids, err := l.repo.Commits(l.ctx, revisions...)
	if err != nil {
		return nil, err
	}
	return l.ignoredInTheWay(ids...)
}

// ignoredInTheWay is [look.ignoredInTheWayOf] for ids, of which some may be "".
func (l *look) ignoredInTheWay(commits ...string) ([]string, error) {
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
