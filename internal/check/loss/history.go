package loss

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// History is what a call may take out of one repository. Whatever is staged
// within the scopes counts too.
type History struct {
	Top     string
	Refs    []string // globs of full names
	Heads   []string // revisions whose commits may be on no branch
	Kept    string   // a revision whose commits outlast the call, if one is known
	Stashes bool
	// Submodules adds the HEAD and the index of each repository within Top.
	Submodules bool
}

// stakeRepository notes all that a command could touch, if looking has failed.
func (a *assessor) stakeRepository(e *effect.Effect) {
	l, ok := a.checkOf(e)
	if !ok || e.Loss.Unsure == "" {
		return
	}
	l.stakeFilesAt(nil)
	l.historyOf(l.repo).Submodules = true
	l.stakeRefs([]string{git.Detached}, "")
	if l.Base != "" || l.Act == effect.GitDropRefs || l.Act == effect.GitRename {
		l.stakeRefs([]string{anyBranch, git.Tags + "*"}, "")
	}
}

// stakeEveryHistory notes all that git could discard in a repository that is not known.
func (a *assessor) stakeEveryHistory() {
	for _, root := range a.Workspace.Roots {
		history := a.historyOf(git.Repo{Top: root})
		history.Refs, history.Heads = append(history.Refs, anyBranch, git.Tags+"*"), append(history.Heads, git.Detached)
		history.Kept, history.Stashes, history.Submodules = "", true, true
	}
}

// stakeUnasked notes what a command may replace although it is not meant to lose anything.
func (l *gitCheck) stakeUnasked() {
	if slices.Contains(l.Refs, git.Stash) {
		stashes, err := l.repo.Stashes(l.ctx)
		l.historyOf(l.repo).Stashes = true
		l.atRisk = l.atRisk || err != nil || len(stashes) > 0
	}
	switch {
	// The one operand of a mixed reset may be a file.
	case l.Base != "" && (l.Rewrites || l.Act != effect.GitRework || !exists(l.System.Abs(l.dir, l.Base))):
		l.stakeBranch()
	case l.Act == effect.GitStash, l.Removes:
		l.stakeFilesAt(l.Paths)
	case l.Act == effect.GitSwitch, l.Rewrites && l.Detach:
		l.stakeFilesAt(nil)
		l.stakeRefs([]string{git.Detached}, "")
	case l.Rewrites, l.Act == effect.GitCommit && l.repo.HasHooks(): // which may run a formatter
		l.stakeFilesAt(nil)
	case l.Act == effect.GitStage, l.Act == effect.GitRework, l.Act == effect.GitCommit && (l.Saves || len(l.Paths) > 0):
		l.stakeStaged()
	}
}

// stakeFilesAt notes the files that the pathspecs may match, or with none the
// whole working tree. Git's word that a file is unchanged or ignored is no proof
// that it holds nothing, so they are at risk whatever their state.
func (l *gitCheck) stakeFilesAt(pathspecs []string) {
	roots := []string{l.repo.Top}
	if !l.inWorkspace(l.repo.Top) { // a home may itself be a repository
		roots = []string{l.rootOf(l.dir)}
	}
	if len(pathspecs) > 0 && len(pathspecs) <= maxPathspecs && !strings.ContainsAny(strings.Join(pathspecs, ""), `:*?[\`+effect.Hole) {
		roots = roots[:0]
		for _, pathspec := range pathspecs {
			roots = append(roots, l.System.Abs(l.dir, pathspec))
		}
	}
	for _, root := range roots {
		l.stakeScopes(Scope{Path: root, SparesGit: true})
	}
	history := l.historyOf(l.repo)
	history.Submodules = history.Submodules || l.recurses()
}

// stakeStaged notes the staged versions that exist nowhere else.
func (l *gitCheck) stakeStaged() {
	files, err := l.repo.Restageable(l.ctx, l.dir, scope(l.Paths))
	if err != nil {
		l.stakeFilesAt(nil)
	} else if len(files) > 0 {
		l.stakeFiles(files...)
		l.historyOf(l.repo)
	}
}

// stakeBranch notes the branch that the command moves, and the files that go with it.
func (l *gitCheck) stakeBranch() {
	l.stakeFilesAt(nil)
	heads, err := l.heads()
	if err != nil || l.Act == effect.GitRework && l.Base == effect.Hole {
		heads = []string{anyBranch, git.Tags + "*", git.Detached}
	}
	if l.Act == effect.GitCommit && l.Revision != "" && len(l.Refs) > 0 {
		heads = append(heads, git.Heads+l.Revision)
	}
	from, base := l.repo.Rewriting()
	if from != "" {
		heads = append(heads, from)
	}
	l.stakeRefs(heads, cmp.Or(base, l.Base))
}

// stakeRefs notes refs, or heads on no branch, that are about to be deleted or
// moved. The kept revision may be "".
func (l *gitCheck) stakeRefs(refs []string, kept string) {
	history := l.historyOf(l.repo)
	// A revision is resolved before the call runs, and one step cannot vouch for another.
	if l.movedRefs() || l.switched() || len(history.Refs)+len(history.Heads) > 0 && history.Kept != kept {
		kept = ""
	}
	history.Kept = kept
	for _, ref := range refs {
		if strings.HasPrefix(ref, "refs/") {
			history.Refs = append(history.Refs, refPattern(ref))
		} else {
			history.Heads = append(history.Heads, ref)
		}
	}
}

func (a *assessor) historyOf(repo git.Repo) *History {
	i := slices.IndexFunc(a.stake.Histories, func(h History) bool { return h.Top == repo.Top })
	if i < 0 {
		i, a.stake.Histories = len(a.stake.Histories), append(a.stake.Histories, History{Top: repo.Top})
	}
	return &a.stake.Histories[i]
}
