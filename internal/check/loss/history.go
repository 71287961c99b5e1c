package loss

import (
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// History is what a call may take out of one repository. Whatever is staged
// within the scopes counts too.
type History struct {
	Top     string
	Refs    []string // globs of full names
	Heads   []string // revisions whose commits may be on no branch
	Kept    string   // a commit that outlasts the call, if one is known
	Stashes bool
}

func (a *assessor) stakeRepository(e *effect.Effect) {
	repo, ok := git.Find(a.System.Real(e.Location()))
	if !ok {
		return
	}
	a.atRisk = true
	history := a.historyOf(repo)
	history.Stashes = history.Stashes || e.Git.Act == effect.GitDropStash
	switch act := e.Git.Act; {
	case act == effect.GitDropRefs, act == effect.GitRename, act == effect.GitDropStash:
	case e.Loss.Unsure != "":
		a.stake.Scopes = append(a.stake.Scopes, Scope{Path: repo.Top, SparesGit: true})
	case act == effect.GitReset:
		a.stake.Scopes = append(a.stake.Scopes, Scope{Path: repo.Top, Tree: effect.Tree{Tracked: true}})
	}
}

// stakeRefs notes refs that are about to be deleted or moved.
func (l *look) stakeRefs(refs []string) *History {
	history := l.historyOf(l.repo)
	history.Kept = ""
	for _, ref := range refs {
		if ref == git.Detached {
			history.Heads = append(history.Heads, ref)
		} else {
			history.Refs = append(history.Refs, refPattern(ref))
		}
	}
	return history
}

func (a *assessor) historyOf(repo git.Repo) *History {
	i := slices.IndexFunc(a.stake.Histories, func(h History) bool { return h.Top == repo.Top })
	if i < 0 {
		i, a.stake.Histories = len(a.stake.Histories), append(a.stake.Histories, History{Top: repo.Top})
	}
	return &a.stake.Histories[i]
}
