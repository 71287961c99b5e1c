package loss

import (
	"maps"
	"slices"
)

// sparsified returns the ignored work in the folders that leave the cone of a
// sparse checkout. Git deletes those that it tracks a file in.
func (l *gitCheck) sparsified() ([]string, error) {
	l.stakeFilesAt(nil)
	var cone []string
	if !l.Force {
		cone = l.repo.Cone(l.ctx)
	}
	for _, name := range l.Paths {
		cone = append(cone, l.System.Abs(l.dir, name))
	}
	tracked, err := l.repo.Tracked(l.ctx, l.repo.Top, nil)
	if err != nil {
		return nil, err
	}
	leaving := map[string]bool{}
	for file := range tracked {
		for dir := l.System.Dir(file); len(dir) > len(l.repo.Top); dir = l.System.Dir(dir) {
			if _, seen := leaving[dir]; seen {
				break
			}
			leaving[dir] = !slices.ContainsFunc(cone, func(kept string) bool { return l.System.Within(dir, kept) || l.System.Within(kept, dir) })
		}
	}
	var pathspecs []string
	for _, dir := range slices.Sorted(maps.Keys(leaving)) {
		if leaving[dir] && !leaving[l.System.Dir(dir)] {
			pathspecs = append(pathspecs, ":(literal)"+dir)
		}
	}
	if len(pathspecs) == 0 {
		return nil, nil
	}
	ignored, err := l.repo.Cleanable(l.ctx, l.repo.Top, []string{"-d", "-X"}, pathspecs)
	if err != nil {
		return nil, err
	}
	return l.inTheWay(ignored)
}
