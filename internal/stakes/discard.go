package stakes

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/git"
)

var (
	errNoRepository = errors.New("its directory is not in a working tree")
	errReworked     = errors.New("an earlier step changes what there is to lose")
	errSubmodules   = errors.New("it also reaches into submodules")
)

// casualties are what a git command would leave no other copy of.
type casualties struct{ files, commits, stashes []string }

func (a *assessor) assessGit(e *effect.Effect) {
	switch {
	case !a.System.IsAbs(e.Location()):
	case e.Rule == effect.GitPushOther && e.Git.Act == effect.GitPush:
		if l, ok := a.lookAt(e); ok && a.inWorkspace(l.repo.Top) {
			e.Rule = l.pushRule()
		}
	case e.Rule == effect.GitDiscard && e.Git.Act >= effect.GitCheckout:
		if e.Loss = a.gitLoss(e); e.Loss == nil || !e.Loss.Bulk {
			e.Rule = effect.GitLocal
		}
		if e.Loss == nil {
			e.Kind, e.Detail = effect.Run, ""
		}
	case e.Rule == effect.GitLocal:
		if e.Loss = a.overlookedLoss(e); e.Loss != nil {
			e.Kind, e.Rule, e.Detail = effect.Delete, effect.GitDiscard, "overwrite files that git does not watch"
		}
	}
}

func (a *assessor) gitLoss(e *effect.Effect) *effect.Loss {
	l, ok := a.lookAt(e)
	switch {
	case ok && a.inTemp(l.repo.Top) && a.inTemp(l.repo.Common) && e.Git.Act != effect.GitRemoveWorktree:
		return nil
	case !ok && a.inTemp(e.Location()) && (!a.addsWorktree() || touchesOnlyFiles(e.Git)):
		return nil // a scratch repository that the call itself makes
	case !ok:
		return unsure(errNoRepository)
	}
	lost, err := l.casualties()
	if err != nil {
		return unsure(err)
	}
	a.stakeFiles(lost.files...)
	history := slices.Concat(lost.stashes, lost.commits)
	loss := a.lossOf(lost.files, len(history) > 0 || slices.ContainsFunc(lost.files, func(file string) bool { return !l.names(file) }))
	if len(history) > 0 {
		loss = cmp.Or(loss, &effect.Loss{Bulk: true})
		loss.Stashes, loss.Commits = len(lost.stashes), len(lost.commits)
		for _, name := range history {
			loss.Name(name)
		}
	}
	e.Secrets = a.secretsAmong(lost.files)
	return loss
}

// touchesOnlyFiles reports whether an act leaves the branches, which worktrees share, alone.
func touchesOnlyFiles(act *effect.Git) bool {
	return len(act.Refs) == 0 && did([]*effect.Git{act}, effect.GitRestore, effect.GitClean, effect.GitCheckout, effect.GitSwitch)
}

// names reports whether the command names the file, as one of a few.
func (l *look) names(file string) bool {
	return !l.Swept && len(l.Paths) <= few && slices.ContainsFunc(l.Paths, func(p string) bool { return l.System.Abs(l.dir, p) == file })
}

func (l *look) casualties() (lost casualties, err error) {
	switch l.Act {
	case effect.GitCheckout:
		return l.checkout()
	case effect.GitSwitch:
		return l.switchTo(l.Revision)
	case effect.GitRestore:
		lost.files, err = l.overwritten(l.Revision, l.Paths)
	case effect.GitReset:
		return l.reset()
	case effect.GitAbort:
		lost.files, err = l.aborted()
	case effect.GitClean:
		lost.files, err = l.cleaned()
	case effect.GitDropRefs:
		lost.commits, err = l.orphans(l.Refs, l.Revision)
	case effect.GitRename:
		lost.commits, err = l.orphans(l.Refs, cmp.Or(l.Revision, "HEAD"))
	case effect.GitDropStash:
		lost.stashes, err = l.stashesDropped()
	case effect.GitRemoveWorktree:
		return l.worktreeRemoved()
	default:
		err = errors.New("stile does not know what it discards")
	}
	return lost, err
}

// checkout tells a revision from a path as git does.
func (l *look) checkout() (casualties, error) {
	first, rest := l.Paths[0], l.Paths[1:]
	ids, err := l.repo.Commits(l.ctx, first, git.Remotes+"origin/"+first)
	if err != nil {
		return casualties{}, err
	}
	var lost casualties
	switch {
	case len(rest) > 0 && (ids[0] != "" || strings.ContainsAny(first, ":^~"+effect.Hole)):
		lost.files, err = l.overwritten(first, rest)
	case len(rest) == 0 && (ids[0] != "" || ids[1] != "" || l.Force || !exists(l.System.Abs(l.dir, first))):
		// What is not a file may be a revision that an earlier step fetches or makes.
		lost, err = l.switchToCommit(first, cmp.Or(ids...))
	case len(rest) > 0:
		// So may what is not tracked.
		if tracked, err := l.repo.Tracked(l.ctx, l.dir, l.Paths[:1]); err != nil || len(tracked) == 0 {
			lost.files, err = l.overwritten(first, rest)
			return lost, err
		}
	}
	if err != nil || ids[0] != "" && !did(l.earlier, effect.GitDropRefs, effect.GitRename) {
		return lost, err
	}
	files, err := l.overwritten("", l.Paths)
	lost.files = append(lost.files, files...)
	return lost, err
}

func (l *look) switchTo(revision string) (casualties, error) {
	if revision == "" && !l.Force && len(l.Refs) > 0 {
		return casualties{}, nil // a new branch, where HEAD is
	}
	revision = cmp.Or(revision, "HEAD")
	ids, err := l.repo.Commits(l.ctx, revision, git.Remotes+"origin/"+revision)
	if err != nil {
		return casualties{}, err
	}
	return l.switchToCommit(revision, cmp.Or(ids...))
}

// switchToCommit takes "" for a commit that is not known yet.
func (l *look) switchToCommit(revision, commit string) (lost casualties, err error) {
	if l.Force {
		lost.files, err = l.overwritten(cmp.Or(commit, revision), nil)
	} else {
		lost.files, err = l.ignoredInTheWay(commit)
	}
	heads, headsErr := l.heads()
	if err = cmp.Or(err, headsErr); err == nil && revision != "HEAD" && slices.Contains(heads, git.Detached) {
		lost.commits, err = l.orphans([]string{git.Detached}, revision)
	}
	return lost, err
}

func (l *look) reset() (lost casualties, err error) {
	if l.Force {
		lost.files, err = l.overwritten(l.Revision, nil)
	} else {
		lost.files, err = l.ignoredInTheWayOf(l.Revision)
	}
	heads, headsErr := l.heads()
	if err = cmp.Or(err, headsErr); err == nil && l.Revision != "HEAD" {
		lost.commits, err = l.orphans(heads, l.Revision)
	}
	return lost, err
}

// worktreeRemoved minds that git, even unforced, removes ignored files.
func (l *look) worktreeRemoved() (lost casualties, err error) {
	for _, name := range l.Paths {
		target := l.System.Real(l.System.Join(l.dir, name))
		for _, top := range l.repo.Worktrees() {
			repo, ok := git.At(top)
			// Git also takes the last components of a worktree's path.
			meant := l.System.Equal(l.System.Real(top), target) || effect.Wildcard("*/"+refPattern(name), top)
			if !ok || !meant || repo.Dir == repo.Common {
				continue
			}
			if err := l.addWorktree(repo, &lost); err != nil {
				return lost, err
			}
		}
		for _, write := range l.written(l.effect) {
			if file := write.Location(); file != target && l.System.Within(file, target) && !l.inTemp(file) {
				lost.files = append(lost.files, file)
			}
		}
	}
	return lost, nil
}

func (l *look) addWorktree(repo git.Repo, lost *casualties) error {
	l.stakeReach(reach{root: repo.Top})
	history := l.historyOf(l.repo)
	history.Heads = append(history.Heads, "worktrees/"+path.Base(repo.Dir)+"/HEAD")
	if len(l.earlier) > len(l.here) {
		return errReworked
	}
	commits, err := repo.Unheld(l.ctx, []string{"HEAD"}, "", l.refsGone(nil))
	lost.commits = append(lost.commits, commits...)
	if err != nil || l.inTemp(repo.Top) {
		return err
	}
	s := &survey{Repo: repo}
	s.tracked, s.err = repo.Status(l.ctx, repo.Top, nil)
	files, err := l.unsaved(s, reach{root: repo.Top})
	lost.files = append(lost.files, files...)
	return err
}

func (l *look) stashesDropped() ([]string, error) {
	if did(l.earlier, effect.GitStash) {
		return nil, errReworked
	}
	stashes, err := l.repo.Stashes(l.ctx)
	if len(l.Refs) == 0 || len(stashes) == 0 {
		return stashes, err
	}
	number := strings.TrimSuffix(strings.TrimPrefix(path.Base(l.Refs[0]), "stash@{"), "}")
	for _, stash := range stashes {
		if strings.HasPrefix(stash, "stash@{"+number+"}") {
			return []string{stash}, nil
		}
	}
	return []string{effect.Literal(l.Refs[0]).String()}, nil
}
