package loss

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

var errCommitted = errors.New("an earlier step may put commits there")

// orphaned returns the commits that nothing holds once the refs are deleted, or
// moved to a revision.
func (l *gitCheck) orphaned(refs []string, revision string) (lost lostWork, err error) {
	l.stakeRefs(refs, revision)
	heads, err := l.heads()
	if err != nil {
		return lost, err
	}
	var tips, gone []string
	for _, ref := range refs {
		ref = refPattern(ref)
		if l.mayHaveGrown(ref, heads) {
			return lost, errCommitted
		}
		gone = append(gone, ref)
		if strings.Contains(ref, "*") {
			ref = "--glob=" + ref
		}
		tips = append(tips, ref)
	}
	keep := ""
	if revision != "" && !l.movedRefs() && !l.switched() {
		ids, err := l.repo.Commits(l.ctx, revision)
		if err != nil {
			return lost, err
		}
		keep = ids[0]
	}
	if anyAct(l.earlier, effect.GitReset, effect.GitRework, effect.GitCommit, effect.GitRename, effect.GitAbort) {
		gone = append(gone, heads...)
	}
	lost.commits, err = l.repo.Unheld(l.ctx, tips, keep, l.refsGone(gone))
	return lost, err
}

// mayHaveGrown reports whether an earlier step may have made ref hold more than it does.
func (l *gitCheck) mayHaveGrown(ref string, heads []string) bool {
	overlaps := func(other string) bool {
		other = refPattern(other)
		return effect.Wildcard(ref, other) || effect.Wildcard(other, ref)
	}
	return slices.ContainsFunc(l.earlier, func(step *effect.Git) bool {
		switch step.Act {
		case effect.GitCommit:
			return !slices.Contains(l.here, step) || slices.ContainsFunc(heads, overlaps)
		case effect.GitRename:
			return overlaps(step.Refs[0])
		case effect.GitDropRefs:
			return step.Revision != "" && slices.ContainsFunc(step.Refs, overlaps)
		default:
			return false
		}
	})
}

// refsGone adds to refs those that earlier steps may have deleted or moved, as
// globs that ignore case, like the disk that may store them.
func (l *gitCheck) refsGone(refs []string) []string {
	for _, step := range l.earlier {
		switch {
		case step.Act == effect.GitDropRefs:
			refs = append(refs, step.Refs...)
		case step.Act == effect.GitRename:
			refs = append(refs, step.Refs[0], step.Revision)
		case step.Act == effect.GitReset && !slices.Contains(l.here, step):
			refs = append(refs, anyBranch)
		}
	}
	globs := make([]string, len(refs))
	for i, ref := range refs {
		var glob strings.Builder
		for _, b := range []byte(refPattern(ref)) { // a name need not be UTF-8
			if c := rune(b); c < unicode.MaxASCII && unicode.IsLetter(c) {
				glob.WriteString("[" + string(unicode.ToLower(c)) + string(unicode.ToUpper(c)) + "]")
			} else {
				glob.WriteByte(b)
			}
		}
		globs[i] = glob.String()
	}
	return globs
}

// movedRefs reports whether an earlier step may have changed what a local name means.
func (l *gitCheck) movedRefs() bool {
	return slices.ContainsFunc(l.earlier, func(step *effect.Git) bool {
		switch step.Act {
		case effect.GitDropRefs:
			return !slices.Equal(step.Refs, []string{git.Remotes + "*"}) // else it only prunes
		case effect.GitReset:
			return step.Revision != "HEAD"
		default:
			return step.Act == effect.GitRename || step.Act == effect.GitCommit || step.Act == effect.GitRework || step.Act == effect.GitAbort
		}
	})
}

// switched reports whether an earlier step may have put HEAD on another branch.
func (l *gitCheck) switched() bool {
	return slices.ContainsFunc(l.here, func(step *effect.Git) bool {
		return step.Act == effect.GitCheckout || step.Act == effect.GitAbort && step.Detach || step.Act == effect.GitSwitch
	})
}
