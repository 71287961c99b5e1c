package loss

import (
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// aborted returns the work that goes with a stopped merge or rebase, besides the
// changes and conflicts that it brought, which git can bring again.
func (l *gitCheck) aborted() (lost lostWork, err error) {
	l.stakeBranch()
	brought, stopped, err := l.repo.Merging(l.ctx)
	switch {
	case err != nil:
		return lost, err
	case stopped && anyAct(l.here, effect.GitStage, effect.GitRework), len(l.here) > 0 && l.here[len(l.here)-1].Act == effect.GitStage:
		return lost, errReworked
	case !stopped:
		return lost, nil // and one that the call starts begins with a clean index
	}
	tracked, err := l.repo.Status(l.ctx, l.repo.Top, nil)
	if err != nil {
		return lost, err
	}
	resolved, err := l.resolved(tracked, scope(nil))
	for _, file := range brought {
		if state, ok := tracked[file]; ok {
			tracked[file] = state &^ git.Staged
		}
	}
	atRisk := git.Staged
	if l.Force {
		atRisk |= git.Edited | git.Assumed
	}
	lost.files, _ = l.changed(tracked, atRisk)
	lost.files = append(lost.files, resolved...)
	if err == nil && l.Detach && l.Revision == "" {
		lost.commits, err = l.madeDuringRebase()
	}
	return lost, err
}

// resolved returns the conflicts among the tracked files that were settled by
// hand, and not committed since.
func (l *gitCheck) resolved(tracked map[string]git.State, pathspecs []string) ([]string, error) {
	files, err := l.repo.Resolved(l.ctx, l.dir, pathspecs)
	return slices.DeleteFunc(files, func(file string) bool { return tracked[file] == 0 }), err
}

func (l *gitCheck) madeDuringRebase() ([]string, error) {
	commits, err := l.repo.Unheld(l.ctx, []string{"HEAD"}, "", l.refsGone(nil))
	if len(commits) == 0 {
		return nil, err
	}
	return l.repo.MadeByHand(l.ctx, commits)
}
