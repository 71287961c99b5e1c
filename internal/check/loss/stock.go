package loss

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/git"
)

// Class says what it would mean to lose a file. A smaller class is worth more.
type Class uint8

// The classes. A file that is committed and unchanged has none, and is no [Item].
const (
	// Unique is the only copy. Losing it is asked about, and it is saved first.
	Unique Class = iota
	// Derived can probably be had again, from a build or from git, or holds no
	// content, like a link. Nothing proves that, so it is saved, with no question.
	Derived
	// Disposable is proven to be a tool's output, and is not saved.
	Disposable
)

// Item is a file, a link, an empty folder, a tracked file that is not on the
// disk, or a whole folder that was not walked.
type Item struct {
	Path  string
	Class Class
	// Err says why a folder that is not [Disposable] was not walked.
	Err error
}

// Stock is what it takes to put some scopes back as they are.
type Stock struct {
	Items []Item // in the order of their paths
	Bases []Base
}

// Base is a working tree whose repository outlasts the call. Its last commit
// holds its other files.
type Base struct {
	Repo   git.Repo
	Commit string
	Staged []git.Entry
}

// TakeStock lists what is at stake. A folder with more than maxItems of its own
// is one item, with an error. Where git fails, every file counts.
func TakeStock(ctx context.Context, stake Stake, env Env, maxItems int) (Stock, error) {
	s := &surveyor{Env: env, budget: budget{ctx, math.MaxInt}}
	for _, scope := range stake.Scopes {
		s.targets = append(s.targets, scope.Path)
	}
	w := s.walker(stake.Scopes, maxItems)
	for _, history := range stake.Histories {
		if repo, ok := git.At(history.Top); ok {
			if err := w.enter(repo).err; err != nil {
				return Stock{}, err
			}
		}
	}
	items, err := w.walk()
	stock, covered := Stock{Items: items}, Covering(stake.Scopes)
	for _, top := range slices.Sorted(maps.Keys(w.trees)) {
		if tree := w.trees[top]; tree.Dir != "" && tree.err == nil && !w.dooms(tree.Repo) {
			staged := slices.DeleteFunc(tree.status.Staged, func(e git.Entry) bool { return !covered(e.Path) })
			stock.Bases = append(stock.Bases, Base{tree.Repo, tree.status.Commit, staged})
		}
	}
	return stock, cmp.Or(err, ctx.Err())
}

// unsaved puts the reaches at stake, and returns the files in them that are the only copy.
func (a *assessor) unsaved(reaches ...reach) (lost []string, err error) {
	first := len(a.stake.Scopes)
	for _, r := range reaches {
		a.stakeReach(r)
	}
	w := a.walker(a.stake.Scopes[first:], math.MaxInt)
	w.distrustsCommits = a.reworked
	items, err := w.walk()
	for _, tree := range w.trees {
		err = cmp.Or(err, tree.err)
	}
	for _, item := range items {
		err = cmp.Or(err, item.Err)
		if item.Class != Disposable {
			a.atRisk = true
		}
		if item.Class == Unique && holdsContent(item.Path) {
			lost = append(lost, item.Path)
		}
	}
	return lost, err
}

// holdsContent reports whether a path may be a file with something in it, or a git folder.
func holdsContent(name string) bool {
	if dir, ok := strings.CutSuffix(name, MarkerName); ok && IsPlaceholder(dir) {
		return false
	}
	info, err := lstat(name)
	return err != nil || info != nil && (info.Mode().IsRegular() && info.Size() > 0 || info.IsDir() && isInGitFolder(name))
}
