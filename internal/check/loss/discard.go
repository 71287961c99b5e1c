package loss

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

var (
	errNoRepository = errors.New("its directory is not in a working tree")
	errReworked     = errors.New("an earlier step changes what there is to lose")
)

// lostWork is what a git command would leave no other copy of.
type lostWork struct{ files, commits, stashes []string }

// add takes in more of them, and passes on the error that came with those.
func (c *lostWork) add(more lostWork, err error) error {
	c.files, c.commits = append(c.files, more.files...), append(c.commits, more.commits...)
	return err
}

func (a *assessor) assessGit(e *effect.Effect) {
	switch {
	case !a.System.IsAbs(e.Location()):
	case e.Git.Act == effect.GitPush:
		if l, ok := a.checkOf(e); ok && a.inWorkspace(l.repo.Top) {
			l.assessPush()
		}
	case e.Rule == effect.GitDiscard && e.Git.Act >= effect.GitCheckout:
		e.Loss = a.gitLoss(e)
		if e.Loss == nil || !e.Loss.Bulk {
			e.Rule = effect.GitLocal
		}
		if e.Loss == nil {
			e.Kind, e.Detail = effect.Run, ""
		}
	default:
		l, ok := a.checkOf(e)
		if !ok || a.inTemp(l.repo.Top) {
			return
		}
		l.stakeUnasked()
		if e.Rule != effect.GitLocal {
			return
		}
		e.Loss = l.lossFrom(l.overlooked())
		if e.Loss != nil {
			e.Loss.Bulk = true
			e.Kind, e.Rule, e.Detail = effect.Delete, effect.GitDiscard, "discard work that git does not watch"
		}
	}
}

func (a *assessor) gitLoss(e *effect.Effect) *effect.Loss {
	l, ok := a.checkOf(e)
	switch {
	case ok && a.inTemp(l.repo.Top) && a.inTemp(l.repo.Common) && e.Git.Act != effect.GitRemoveWorktree:
		return nil
	case !ok && a.inTemp(e.Location()) && (!a.addsWorktree() || touchesOnlyFiles(e.Git)):
		return nil // a scratch repository that the call itself makes
	case !ok && !exists(e.Location()) && a.onlyReadsBefore(e):
		return nil // git has nowhere to start
	case !ok:
		return unsure(errNoRepository)
	}
	return l.lossFrom(l.lost())
}

// lossFrom sums up the lost work, or is nil for none.
func (l *gitCheck) lossFrom(lost lostWork, err error) *effect.Loss {
	if err != nil {
		return unsure(err)
	}
	l.stakeFiles(lost.files...)
	lost.files = l.withoutOwnEdits(lost.files)
	history := slices.Concat(lost.stashes, lost.commits)
	loss := l.lossOf(lost.files, len(history) > 0 || slices.ContainsFunc(lost.files, func(file string) bool { return !l.names(file) }))
	if len(history) > 0 {
		l.atRisk = true
		loss = cmp.Or(loss, &effect.Loss{Bulk: true})
		loss.Stashes, loss.Commits = len(lost.stashes), len(lost.commits)
		for _, name := range history {
			loss.Name(name)
		}
	}
	l.effect.Secrets = l.secretsAmong(lost.files)
	return loss
}

// touchesOnlyFiles reports whether an act leaves the branches, which worktrees share, alone.
func touchesOnlyFiles(act *effect.Git) bool {
	return len(act.Refs) == 0 && anyAct([]*effect.Git{act}, effect.GitRestore, effect.GitClean, effect.GitCheckout, effect.GitSwitch)
}

// names reports whether the command names the file, as one of a few.
func (l *gitCheck) names(file string) bool {
	return !l.Swept && len(l.Paths) <= maxNamed && slices.ContainsFunc(l.Paths, func(p string) bool { return l.System.Abs(l.dir, p) == file })
}

func (l *gitCheck) lost() (lost lostWork, err error) {
	switch l.Act {
	case effect.GitCheckout:
		return l.checkout()
	case effect.GitSwitch:
		return l.switchTo(l.Revision)
	case effect.GitRestore:
		return l.restore(l.Revision, l.Paths)
	case effect.GitReset:
		return l.reset()
	case effect.GitAbort:
		return l.aborted()
	case effect.GitSparsify:
		lost.files, err = l.sparsified()
	case effect.GitSubmodules:
		return l.inSubmodules(l.Revision, l.Paths, l.Force)
	case effect.GitClean:
		lost.files, err = l.cleaned()
	case effect.GitDropRefs:
		return l.orphaned(l.Refs, l.Revision)
	case effect.GitRename:
		return l.orphaned(l.Refs, cmp.Or(l.Revision, "HEAD"))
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
func (l *gitCheck) checkout() (lostWork, error) {
	first, rest := l.Paths[0], l.Paths[1:]
	ids, err := l.repo.Commits(l.ctx, first, git.Remotes+"origin/"+first)
	if err != nil {
		return lostWork{}, err
	}
	var lost lostWork
	switch {
	case len(rest) > 0 && (ids[0] != "" || strings.ContainsAny(first, ":^~"+effect.Hole)):
		lost, err = l.restore(first, rest)
	case len(rest) == 0 && (ids[0] != "" || ids[1] != "" || l.Force && (!l.Conflicts || len(l.earlier) > 0) || !exists(l.System.Abs(l.dir, first))):
		// What is not a file may be a revision that an earlier step fetches or makes.
		lost, err = l.switchToCommit(first, cmp.Or(ids...))
	case len(rest) > 0:
		// So may what is not tracked.
		if tracked, err := l.repo.Tracked(l.ctx, l.dir, l.Paths[:1]); err != nil || len(tracked) == 0 {
			return l.restore(first, rest)
		}
	}
	if err != nil || ids[0] != "" && !anyAct(l.earlier, effect.GitDropRefs, effect.GitRename) {
		return lost, err
	}
	err = lost.add(l.restore("", l.Paths))
	return lost, err
}

// restore weighs replacing the files that match from a revision, or with "" from the index.
func (l *gitCheck) restore(revision string, pathspecs []string) (lost lostWork, err error) {
	l.stakeFilesAt(pathspecs)
	lost.files, err = l.overwritten(revision, pathspecs)
	if err == nil {
		err = lost.add(l.inSubmodules(revision, pathspecs, true))
	}
	return lost, err
}

// replaceTree weighs making the whole working tree that of a revision.
func (l *gitCheck) replaceTree(revision string) (lost lostWork, err error) {
	if l.Force {
		return l.restore(revision, nil)
	}
	l.stakeFilesAt(nil)
	lost.files, err = l.ignoredInTheWayOf(revision)
	if err == nil {
		err = lost.add(l.inSubmodules(revision, nil, false))
	}
	return lost, err
}

func (l *gitCheck) switchTo(revision string) (lostWork, error) {
	if revision == "" && !l.Force && len(l.Refs) > 0 {
		return lostWork{}, nil // a new branch, where HEAD is
	}
	revision = cmp.Or(revision, "HEAD")
	ids, err := l.repo.Commits(l.ctx, revision, git.Remotes+"origin/"+revision)
	if err != nil {
		return lostWork{}, err
	}
	return l.switchToCommit(revision, cmp.Or(ids...))
}

// switchToCommit takes "" for a commit that is not known yet.
func (l *gitCheck) switchToCommit(revision, commit string) (lost lostWork, err error) {
	lost, err = l.replaceTree(cmp.Or(commit, revision))
	heads, headsErr := l.heads()
	err = cmp.Or(err, headsErr)
	if err == nil && revision != "HEAD" && slices.Contains(heads, git.Detached) {
		err = lost.add(l.orphaned([]string{git.Detached}, revision))
	}
	return lost, err
}

func (l *gitCheck) reset() (lost lostWork, err error) {
	lost, err = l.replaceTree(l.Revision)
	heads, headsErr := l.heads()
	err = cmp.Or(err, headsErr)
	if err == nil && l.Revision != "HEAD" {
		err = lost.add(l.orphaned(heads, l.Revision))
	}
	return lost, err
}

// worktreeRemoved minds that git, even unforced, removes ignored files.
func (l *gitCheck) worktreeRemoved() (lost lostWork, err error) {
	for _, name := range l.Paths {
		target := l.System.Real(l.System.Join(l.dir, name))
		for _, top := range l.repo.Worktrees() {
			repo, ok := git.At(top)
			// Git also takes the last components of a worktree's path.
			meant := l.System.Equal(l.System.Real(top), target) || effect.Wildcard("*/"+refPattern(name), top)
			if !ok || !meant || repo.Dir == repo.Common {
				continue
			}
			if err := lost.add(l.removeWorktree(repo)); err != nil {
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

func (l *gitCheck) removeWorktree(repo git.Repo) (lostWork, error) {
	l.stakeReach(reach{root: repo.Top})
	l.stakeReach(reach{root: repo.Dir}) // its index, and the history of its submodules
	l.stakeRefs([]string{"worktrees/" + path.Base(repo.Dir) + "/HEAD"}, "")
	if len(l.earlier) > len(l.here) {
		return lostWork{}, errReworked
	}
	return l.checkoutRemoved(repo)
}

// checkoutRemoved returns what goes with a working tree whose repository stays.
func (l *gitCheck) checkoutRemoved(repo git.Repo) (lost lostWork, err error) {
	lost.commits, err = repo.Unheld(l.ctx, []string{"HEAD"}, "", l.refsGone(nil))
	if err != nil || l.inTemp(repo.Top) {
		return lost, err
	}
	lost.files, err = l.unsaved(reach{root: repo.Top})
	return lost, err
}

func (l *gitCheck) stashesDropped() ([]string, error) {
	l.historyOf(l.repo).Stashes = true
	if anyAct(l.earlier, effect.GitStash) {
		return nil, errReworked
	}
	all, err := l.repo.Stashes(l.ctx)
	var stashes []string
	for i, stash := range all {
		stashes = append(stashes, fmt.Sprintf("stash@{%d}: %s", i, stash.Message))
	}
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
