package loss

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// anyBranch stands for a branch whose name is not known.
const anyBranch = git.Heads + "*"

// priorSteps are what the earlier steps of a call may have done. The disk does not
// show it yet, and any step may also have failed or been skipped.
type priorSteps struct {
	steps   []step
	changes []*effect.Effect // writes and deletes
	// reworked reports that "committed and unchanged" no longer proves anything.
	reworked bool
}

// step is a git command, with the repository that it was in, if any.
type step struct {
	*effect.Git
	repo git.Repo
}

func (a *assessor) addStep(e *effect.Effect) {
	repo, _ := git.Find(a.System.Real(e.Location()))
	a.steps = append(a.steps, step{e.Git, repo})
}

func (a *assessor) record(e *effect.Effect) {
	switch {
	case e.Git != nil:
		a.addStep(e)
		a.reworked = a.reworked || e.Git.Act == effect.GitRework && !a.inTemp(e.Location())
	case e.Rule == effect.GitLocal && len(e.Commands) > 0 && e.Commands[len(e.Commands)-1].Program != "git":
		// Another program that works on the repository, as `gh pr checkout` does.
		asGit := *e
		asGit.Git = &effect.Git{Act: effect.GitSwitch, Revision: effect.Hole}
		a.assessGit(&asGit)
		a.addStep(&asGit)
	case e.Rule == effect.GitDiscard:
		a.stakeEveryHistory()
	case e.Rule == "" && (e.Kind == effect.Write || e.Kind == effect.Delete):
		a.changes = append(a.changes, e)
	}
}

// written returns the writes of commands before e.
func (a *assessor) written(e *effect.Effect) []*effect.Effect {
	return slices.DeleteFunc(slices.Clone(a.changes), func(earlier *effect.Effect) bool {
		return earlier.Kind != effect.Write || earlier.Source == e.Source
	})
}

// onlyReadsBefore reports whether the disk is still as it was when e comes.
func (a *assessor) onlyReadsBefore(e *effect.Effect) bool {
	i := 0
	for &a.effects[i] != e && a.effects[i].OnlyReads() && !a.effects[i].Changeable {
		i++
	}
	return &a.effects[i] == e
}

// movedOnto reports whether a command before e moved another file to path.
func (a *assessor) movedOnto(path string, e *effect.Effect) bool {
	return slices.ContainsFunc(a.changes, func(earlier *effect.Effect) bool {
		return earlier.Source != e.Source && a.System.Within(path, earlier.Into)
	})
}

// maxSteps is how many earlier git commands of a call are gone through for each later one.
const maxSteps = 1000

// gitCheck weighs one git command in its repository.
type gitCheck struct {
	*assessor
	*effect.Git
	effect *effect.Effect
	repo   git.Repo
	dir    string
	// earlier are the acts before it on the same history, and here those of
	// them in the same working tree.
	earlier, here []*effect.Git
}

// checkOf reports false if git's directory is in no working tree.
func (a *assessor) checkOf(e *effect.Effect) (*gitCheck, bool) {
	l := &gitCheck{assessor: a, Git: e.Git, effect: e, dir: a.System.Real(e.Location())}
	var ok bool
	l.repo, ok = git.Find(l.dir)
	if !ok {
		return nil, false
	}
	for dir := l.dir; len(dir) > len(l.repo.Top); dir = a.System.Dir(dir) {
		if git.IsGitDir(dir) {
			return nil, false
		}
	}
	if a.ctx.Err() != nil || len(a.steps) > maxSteps { // with no time to go through the earlier steps, they may have done anything
		l.here = []*effect.Git{{Act: effect.GitRework, Detach: true}}
		l.earlier = l.here
		return l, true
	}
	addsWorktree := a.addsWorktree()
	for _, step := range a.steps {
		switch {
		case step.repo == l.repo:
			l.earlier, l.here = append(l.earlier, step.Git), append(l.here, step.Git)
		case step.repo.Common == l.repo.Common, step.repo.Dir == "" && addsWorktree:
			l.earlier = append(l.earlier, step.Git)
		}
	}
	return l, true
}

func (a *assessor) addsWorktree() bool {
	return slices.ContainsFunc(a.steps, func(s step) bool { return s.Act == effect.GitAddWorktree })
}

// anyAct reports whether any of the steps is one of the acts.
func anyAct(steps []*effect.Git, acts ...effect.GitAct) bool {
	return slices.ContainsFunc(steps, func(step *effect.Git) bool { return slices.Contains(acts, step.Act) })
}

// saved reports whether the changes to this tree's tracked files are certainly
// kept. Analysis says only that some step which saves has succeeded.
func (l *gitCheck) saved() bool {
	return l.Saved && !slices.ContainsFunc(l.steps, func(s step) bool { return s.Saves && s.repo != l.repo })
}

// heads returns every branch that may be checked out by now, or have been in the
// priorSteps of the call, by full name. It may hold [git.Detached] and [anyBranch].
func (l *gitCheck) heads() ([]string, error) {
	head, err := l.repo.Head(l.ctx)
	heads := []string{head}
	for _, step := range l.here {
		if err == nil {
			var more []string
			more, err = l.headsAfter(step)
			heads = append(heads, more...)
		}
	}
	slices.Sort(heads)
	return slices.Compact(heads), err
}

// headsAfter returns where the step may have put HEAD, if it moved it.
func (l *gitCheck) headsAfter(step *effect.Git) ([]string, error) {
	name := step.Revision
	switch step.Act {
	case effect.GitCheckout:
		name = step.Paths[0]
		if len(step.Paths) > 1 {
			return nil, nil
		}
	case effect.GitSwitch, effect.GitRename:
		if len(step.Refs) > 0 {
			return []string{refPattern(step.Refs[0])}, nil
		} else if step.Detach {
			return []string{git.Detached}, nil
		}
	case effect.GitCommit:
	default:
		name = ""
		if step.Detach {
			name = effect.Hole
		}
	}
	branch := refPattern(git.Heads + name)
	switch {
	case name == "" || name == "HEAD":
		return nil, nil
	case strings.Contains(branch, "*"):
		return []string{anyBranch}, nil
	}
	ids, err := l.repo.Commits(l.ctx, name, branch)
	if ids[0] != "" && ids[1] == "" {
		return []string{git.Detached}, err
	}
	return []string{branch}, err
}

// refPattern returns a glob for the refs that a full name may mean.
func refPattern(ref string) string {
	if strings.Contains(ref, "@{") || strings.HasSuffix(ref, "/@") || strings.HasSuffix(ref, "/-") {
		return "refs/*" // the previous branch, or an upstream
	}
	return strings.ReplaceAll(ref, effect.Hole, "*")
}
