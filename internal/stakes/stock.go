package stakes

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/stile/stile/internal/git"
)

const (
	// maxSnapshots is how many repositories git is asked about at once.
	maxSnapshots = 4
	// smallFile is a size that is quicker to copy than to ask git about.
	smallFile = 1 << 20
)

// Stock is what it takes to put some scopes back as they are.
type Stock struct {
	// Paths are the files, links and empty folders that neither git nor a build
	// would bring back, and the tracked files that are not on the disk, in order.
	Paths []string
	Bases []Base
}

// Base is a working tree whose repository outlasts the call. Its last commit
// holds its other files.
type Base struct {
	Repo   git.Repo
	Commit string
	Staged []git.Entry
}

// TakeStock walks the scopes while git reports on each repository that it meets.
func TakeStock(ctx context.Context, stake Stake, ground Ground) (Stock, error) {
	t := &stocktaking{
		assessor: &assessor{Ground: ground, ctx: ctx}, Stake: stake,
		trees: map[string]*workingTree{}, slots: make(chan struct{}, maxSnapshots),
	}
	err := t.walk()
	t.snapshots.Wait()
	for _, top := range slices.Sorted(maps.Keys(t.trees)) {
		err = cmp.Or(err, t.count(t.trees[top]))
	}
	slices.Sort(t.Paths)
	t.Paths = slices.Compact(t.Paths)
	return t.Stock, cmp.Or(err, ctx.Err())
}

type stocktaking struct {
	*assessor
	Stake
	Stock
	trees     map[string]*workingTree
	snapshots sync.WaitGroup
	slots     chan struct{}
	// undecided are folders that are build output if they are ignored.
	undecided []stop
}

// workingTree is what has been found in one repository, or outside any.
type workingTree struct {
	survey
	snapshot git.Snapshot
	found    []string
	// needsGit says that a walk alone does not find all that is at stake.
	needsGit bool
}

// A stop is a path on the walk of a scope.
type stop struct {
	name  string
	scope *Scope
	tree  *workingTree
}

func (s stop) at(name string) stop { return stop{name, s.scope, s.tree} }

func (t *stocktaking) treeOf(repo git.Repo) *workingTree {
	if tree, ok := t.trees[repo.Top]; ok {
		return tree
	}
	tree := &workingTree{survey: survey{Repo: repo}}
	if t.trees[repo.Top] = tree; repo.Dir != "" {
		t.snapshots.Go(func() {
			t.slots <- struct{}{}
			defer func() { <-t.slots }()
			tree.snapshot, tree.err = repo.Snapshot(t.ctx, t.pathspecsIn(repo))
		})
	}
	return tree
}

func (t *stocktaking) pathspecsIn(repo git.Repo) (pathspecs []string) {
	for _, scope := range t.Scopes {
		if t.System.Within(repo.Top, scope.Path) || len(pathspecs) > maxPathspecs {
			return nil
		} else if name, ok := t.System.Rel(scope.Path, repo.Top); ok {
			pathspecs = append(pathspecs, ":(literal)"+name)
		}
	}
	return pathspecs
}

func (t *stocktaking) walk() error {
	for _, history := range t.Histories {
		if repo, ok := git.At(history.Top); ok {
			t.treeOf(repo).needsGit = true
		}
	}
	for i := range t.Scopes {
		if err := t.start(&t.Scopes[i]); err != nil {
			return err
		}
	}
	for len(t.undecided) > 0 {
		if err := t.decide(); err != nil {
			return err
		}
	}
	return nil
}

func (t *stocktaking) start(scope *Scope) error {
	info, err := lstat(scope.Path)
	switch {
	case info == nil:
		return err
	case scope.Verbatim, strings.Contains(scope.Path+"/", "/.git/"):
		return t.takeAll(scope.Path, info.Mode().Type())
	case !info.IsDir() && info.Size() <= smallFile && len(t.Scopes) <= few:
		t.Paths = append(t.Paths, scope.Path)
		return nil
	}
	folder := scope.Path
	if !info.IsDir() {
		folder = t.System.Dir(folder)
	}
	repo, ok := git.Find(folder)
	if !ok {
		repo = git.Repo{Top: t.rootOf(scope.Path)}
	}
	s := stop{scope.Path, scope, t.treeOf(repo)}
	if scope.Tracked && ok {
		s.tree.needsGit = true
		return nil
	}
	for dir := t.System.Dir(s.name); len(dir) > len(repo.Top); dir = t.System.Dir(dir) {
		if isToolFolder(dir) {
			return nil
		}
	}
	above := t.outputAbove(&s.tree.survey, t.System.Dir(s.name))
	if t.learnIgnored(&s.tree.survey, above) == nil && slices.ContainsFunc(above, func(dir string) bool { return s.tree.ignored[dir] }) {
		return t.output(s, info.IsDir())
	}
	return t.visit(s, info.Mode().Type())
}

func (t *stocktaking) visit(s stop, kind fs.FileMode) error {
	switch base := path.Base(s.name); {
	case base == ".git":
		if s.scope.takesGit() {
			return t.takeAll(s.name, kind)
		}
	case !kind.IsDir():
		if s.scope.reach().covers(s.name) {
			s.tree.found = append(s.tree.found, s.name)
		}
	case s.name == s.tree.Top:
		return t.descend(s)
	case isToolFolder(s.name), s.name == t.System.State:
	case mayBeOutputFolder(base):
		t.undecided = append(t.undecided, s)
	default:
		return t.descend(s)
	}
	return nil
}

func (t *stocktaking) descend(s stop) error {
	entries, err := t.readDir(s.name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission) && isSealed(s.name):
		return nil
	case len(entries) == 0:
		t.Paths = append(t.Paths, s.name)
	case slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }):
		if repo, ok := git.At(s.name); ok {
			s.tree = t.treeOf(repo)
		}
	}
	for _, entry := range entries {
		if err == nil && (!entry.IsDir() || s.scope.reach().enters(entry.Name())) {
			err = t.visit(s.at(child(s.name, entry.Name())), entry.Type())
		}
	}
	return err
}

func (t *stocktaking) takeAll(name string, kind fs.FileMode) error {
	if t.Paths = append(t.Paths, name); !kind.IsDir() {
		return nil
	}
	entries, err := t.readDir(name)
	for _, entry := range entries {
		if err == nil {
			err = t.takeAll(child(name, entry.Name()), entry.Type())
		}
	}
	return err
}

// decide asks each repository once about its undecided folders. One that git
// cannot answer for is walked.
func (t *stocktaking) decide() error {
	stops, names := t.undecided, map[*workingTree][]string{}
	t.undecided = nil
	for _, s := range stops {
		names[s.tree] = append(names[s.tree], s.name)
	}
	for tree, folders := range names {
		_ = t.learnIgnored(&tree.survey, folders)
	}
	var err error
	for _, s := range stops {
		if _, isRepo := git.At(s.name); s.tree.ignored[s.name] && !isRepo {
			err = cmp.Or(err, t.output(s, true))
		} else {
			err = cmp.Or(err, t.descend(s))
		}
	}
	return err
}

// output takes what in a build's file or folder the build would not make again.
func (t *stocktaking) output(s stop, isDir bool) error {
	if !isDir {
		if isPrecious(s.name) {
			s.tree.found = append(s.tree.found, s.name)
		}
		return nil
	}
	entries, err := t.readDir(s.name)
	for _, entry := range entries {
		if !entry.IsDir() && isPrecious(entry.Name()) {
			s.tree.found = append(s.tree.found, child(s.name, entry.Name()))
		}
	}
	return err
}

// count sorts what was found by what git says. Where git fails, every file counts.
func (t *stocktaking) count(tree *workingTree) error {
	if tree.err != nil && tree.needsGit {
		return tree.err
	}
	covered, doomed := Covering(t.Scopes), t.dooms(tree.Repo)
	for file, state := range tree.snapshot.Tracked {
		// A sparse checkout leaves out files that nobody deleted.
		if (state != 0 || doomed) && covered(file) && (state&git.Skipped == 0 || exists(file)) {
			t.Paths = append(t.Paths, file)
		}
	}

	var artefacts []string
	for _, file := range tree.found {
		if _, tracked := tree.snapshot.Tracked[file]; tracked || isCompiled(file) {
			continue
		} else if listed(outputExtensions, path.Ext(file)) {
			artefacts = append(artefacts, file)
		} else {
			t.Paths = append(t.Paths, file)
		}
	}
	_ = t.learnIgnored(&tree.survey, artefacts) // unanswered, they all count
	t.Paths = append(t.Paths, slices.DeleteFunc(artefacts, func(file string) bool { return tree.ignored[file] })...)

	if tree.Dir != "" && tree.err == nil && !doomed {
		staged := slices.DeleteFunc(tree.snapshot.Staged, func(e git.Entry) bool { return !covered(e.Path) })
		t.Bases = append(t.Bases, Base{tree.Repo, tree.snapshot.Commit, staged})
	}
	return nil
}

// dooms reports whether the repository itself may go, so that a commit is no copy.
func (t *stocktaking) dooms(repo git.Repo) bool {
	return repo.Dir != "" && slices.ContainsFunc(t.Scopes, func(s Scope) bool {
		within := t.System.Within
		return s.takesGit() && (within(repo.Top+"/.git", s.Path) || within(repo.Common, s.Path) || within(s.Path, repo.Common+"/objects"))
	})
}
