package loss

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

func (l *gitCheck) cleaned() ([]string, error) {
	if anyAct(l.here, effect.GitRework) {
		return nil, errReworked
	}
	options, pathspecs := l.Options, l.Paths
	if len(pathspecs) > 0 {
		pathspecs = scope(pathspecs)
	}
	mayChange, err := l.ignoresMayChange()
	if err != nil {
		return nil, err
	}
	if mayChange || strings.Contains(strings.Join(options, ""), effect.Hole) {
		options = append(slices.DeleteFunc(slices.Clone(options), func(o string) bool { return o == "-X" || strings.HasPrefix(o, "--exclude") }), "-x")
	}
	if len(l.here) > 0 {
		// An earlier step may put a tracked file in a folder that git would have spared.
		options = append(slices.Clone(options), "-d")
	}
	removed, err := l.untracked(options, pathspecs)
	if err != nil {
		return nil, err
	}
	lost, err := l.inTheWay(removed)
	lost = slices.DeleteFunc(lost, func(file string) bool { return l.names(file) && l.owns(file, l.effect) })
	if err != nil || !anyAct(l.here, effect.GitStage) {
		return lost, err
	}
	// What an earlier step took out of the index is untracked by now.
	tracked, err := l.repo.Status(l.ctx, l.dir, pathspecs)
	changed, _ := l.changed(tracked, ^git.State(0))
	return append(lost, changed...), err
}

// ignoresMayChange reports whether an earlier step may change which files are ignored.
func (l *gitCheck) ignoresMayChange() (bool, error) {
	for _, change := range l.changes {
		p := change.Location()
		if path.Base(p) == ".gitignore" || path.Base(p) == "exclude" || change.Tree != nil && exists(p+"/.gitignore") {
			return true, nil
		}
	}
	var revisions []string
	for _, step := range l.here {
		switch step.Act {
		case effect.GitStage:
		case effect.GitClean:
			return true, nil // it may have removed an untracked .gitignore
		case effect.GitCheckout:
			revisions = append(revisions, "HEAD", step.Paths[0])
		default:
			revisions = append(revisions, "HEAD", step.Revision)
		}
	}
	if len(revisions) == 0 {
		return false, nil
	}
	ids, err := l.repo.Commits(l.ctx, revisions...)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if id != "" && err == nil {
			var differs bool
			differs, err = l.repo.Differs(l.ctx, id, ":(glob)**/.gitignore")
			if differs {
				return true, nil
			}
		}
	}
	return false, err
}
