package loss

import (
	"cmp"
	"path"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// recurses reports whether the command may check out other commits in submodules.
func (l *gitCheck) recurses() bool {
	if l.Recurse || l.NoRecurse {
		return l.Recurse
	}
	config, err := l.repo.Config()
	return err != nil || config.MayEnable("submodule.recurse")
}

// inSubmodules returns what is lost in the submodules that match, if the command
// removes them, or moves them to what a revision or with "" the index records.
func (l *gitCheck) inSubmodules(revision string, pathspecs []string, force bool) (lost lostWork, err error) {
	if !l.Removes && l.Act != effect.GitSubmodules && !l.recurses() {
		return lost, nil
	}
	subs, err := l.repo.Submodules(l.ctx, l.dir, scope(pathspecs))
	for _, sub := range subs {
		if err == nil && l.Removes {
			err = lost.add(l.removed(sub))
		} else if err == nil {
			err = lost.add(l.moved(sub, revision, force))
		}
	}
	return lost, err
}

// moved weighs the checkout that git runs inside a submodule.
func (l *gitCheck) moved(sub git.Submodule, revision string, force bool) (lost lostWork, err error) {
	commit, err := l.recorded(sub, revision)
	if commit == "" {
		commit = effect.Hole
		l.stakeCheckout(sub.Repo)
	}
	// An update goes deeper only if it is told to, and then in a pass of its own.
	updates := l.Act == effect.GitSubmodules || l.Act == effect.GitPull
	deeper := l.Act == effect.GitPull || updates && l.Recurse
	inner, ok := l.inside(sub.Repo, effect.Git{Act: effect.GitSwitch, Revision: commit, Force: force, Recurse: !updates, NoRecurse: deeper})
	if err != nil || !ok {
		return lost, cmp.Or(err, errNoRepository)
	}
	ids, err := sub.Commits(l.ctx, commit, "HEAD")
	stays := ids[0] == ids[1] && len(inner.here) == 0 || !updates && commit == sub.Commit
	if err == nil && (force || !stays) {
		err = lost.add(inner.switchToCommit(commit, ids[0]))
	}
	if updates && !stays {
		inner.stakeBranch() // which an update may be configured to rebase
	}
	if err == nil && deeper {
		inner.Act, inner.Recurse = effect.GitSubmodules, true
		if stays && !force {
			commit = ""
		}
		err = lost.add(inner.inSubmodules(commit, nil, force))
	}
	return lost, err
}

// recorded returns the commit that the submodule will move to, which is a hole
// if an earlier step may change it, and "" if the revision has no such submodule.
func (l *gitCheck) recorded(sub git.Submodule, revision string) (string, error) {
	switch {
	case revision == effect.Hole, slices.ContainsFunc(l.here, func(step *effect.Git) bool { return step.Act != effect.GitSubmodules }):
		return effect.Hole, nil
	case revision == "":
		return sub.Commit, nil
	}
	return l.repo.Recorded(l.ctx, revision, sub)
}

// removed weighs the deletion of a submodule's working tree. Git keeps its
// history, but the next update moves a HEAD that is on no branch.
func (l *gitCheck) removed(sub git.Submodule) (lost lostWork, err error) {
	l.stakeCheckout(sub.Repo)
	inner, ok := l.inside(sub.Repo, effect.Git{Act: effect.GitSubmodules, Removes: true})
	if !ok || len(inner.here) > 0 {
		return lost, errReworked
	}
	err = lost.add(l.checkoutRemoved(sub.Repo))
	lost.files = slices.DeleteFunc(lost.files, func(file string) bool { return path.Base(file) == ".git" })
	if err == nil {
		err = lost.add(inner.inSubmodules("", nil, true))
	}
	return lost, err
}

// stakeCheckout notes a working tree that is about to go, with what ties it to its history.
func (l *gitCheck) stakeCheckout(repo git.Repo) {
	l.stakeFiles(repo.Top, repo.Dir+"/HEAD", repo.Dir+"/index")
}

// inside returns the look at an act that the command carries out in a submodule.
func (l *gitCheck) inside(repo git.Repo, act effect.Git) (*gitCheck, bool) {
	e := *l.effect
	e.Path, e.Real, e.Git = repo.Top, "", &act
	return l.checkOf(&e)
}
