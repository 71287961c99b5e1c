package loss

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/git"
)

// ErrCrowded is an [Item]'s error for a folder with too many files.
var ErrCrowded = errors.New("it holds too many files")

// A walker classes the files in some scopes. It alone decides both what a call
// would lose and what an undo point holds, so the two cannot disagree.
//
// It goes by the disk, and a file that git does not list is untracked. So
// another spelling of a name errs towards loss.
type walker struct {
	*surveyor
	scopes   []Scope
	maxItems int
	// distrustsCommits counts a file that is committed and unchanged as the only copy.
	distrustsCommits bool

	trees map[string]*workingTree // those that it has entered, by their tops
	items []Item
	// disposable items stand apart, since they cost nothing to leave out.
	disposable []Item
}

// A position is a folder on the walk of a scope.
type position struct {
	scope Scope
	tree  *workingTree
	// class is the most that an untracked file there is worth.
	class Class
}

func (s *surveyor) walker(scopes []Scope, maxItems int) *walker {
	return &walker{surveyor: s, scopes: scopes, maxItems: maxItems, trees: map[string]*workingTree{}}
}

func (w *walker) walk() ([]Item, error) {
	for _, scope := range w.scopes {
		if err := w.start(scope); err != nil {
			return nil, err
		}
	}
	covered := Covering(w.scopes)
	for _, tree := range w.trees {
		w.addTracked(tree, covered)
	}
	w.items = append(w.items, w.disposable...)
	slices.SortFunc(w.items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Class, b.Class)) })
	return slices.CompactFunc(w.items, func(a, b Item) bool { return a.Path == b.Path }), nil
}

func (w *walker) enter(repo git.Repo) *workingTree {
	tree, ok := w.trees[repo.Top]
	if !ok {
		var wanted []string
		for _, scope := range w.scopes {
			wanted = append(wanted, scope.Path)
		}
		tree = w.survey(repo, wanted)
		w.trees[repo.Top] = tree
	}
	return tree
}

func (w *walker) start(scope Scope) error {
	info, err := lstat(scope.Path)
	switch {
	case info == nil:
		return err
	case scope.Verbatim, isInGitFolder(scope.Path):
		return w.takeAll(scope.Path, info.IsDir(), Unique)
	}
	folder := scope.Path
	if !info.IsDir() {
		folder = path.Dir(folder)
	}
	repo, ok := git.Find(folder)
	if !ok {
		repo = git.Repo{Top: w.rootOf(scope.Path)}
	}
	at := position{scope: scope, tree: w.enter(repo)}
	if scope.Tracked && at.tree.err != nil {
		return at.tree.err
	}
	if scope.Tracked && ok {
		return nil // git's list is all that there is to know
	}
	for dir := path.Dir(scope.Path); len(dir) > max(len(repo.Top), len(w.rootOf(scope.Path))); dir = path.Dir(dir) {
		at.class = max(at.class, at.tree.folderClass(dir, func(name string) bool { return exists(child(dir, name)) }))
	}
	if info.IsDir() {
		return w.visitFolder(at, scope.Path)
	}
	// A file that a call names is cheap to save, and may have been patched by hand.
	at.class = min(at.class, Derived)
	if isUserData(scope.Path) {
		at.class = Unique
	}
	w.visitFile(at, scope.Path, info.Mode().Type())
	return nil
}

func (w *walker) visitFolder(at position, dir string) error {
	entries, err := w.list(dir, at.class)
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if err != nil || len(entries) == 0 {
		return err
	}
	outer := at.class
	if repo, ok := repoAt(dir, holds); ok {
		at.tree = w.enter(repo)
	} else if dir != w.rootOf(dir) {
		at.class = max(outer, at.tree.folderClass(dir, holds))
	}
	first := len(w.items)
	if at.class == Disposable {
		w.add(dir, Disposable)
	}
	for _, entry := range entries {
		name, inner := child(dir, entry.Name()), at
		if outer == Unique && at.class != Unique && !entry.IsDir() && isUserData(name) {
			inner.class = Unique
		}
		if err := w.visit(inner, name, entry); err != nil {
			return err
		}
		if len(w.items)-first > w.maxItems && dir != w.rootOf(dir) {
			w.items = append(w.items[:first], Item{dir, min(at.class, Derived), ErrCrowded})
			break
		}
	}
	return nil
}

func repoAt(dir string, holds func(name string) bool) (git.Repo, bool) {
	if !holds(".git") {
		return git.Repo{}, false
	}
	return git.At(dir)
}

func (w *walker) visit(at position, name string, entry fs.DirEntry) error {
	switch isGit := entry.Name() == ".git"; {
	case at.class == Disposable, name == w.System.State:
	case isGit && (at.scope.SparesGit || at.scope.Tracked):
	case !entry.IsDir():
		w.visitFile(at, name, entry.Type())
	case !at.scope.reach().enters(entry.Name()):
	case isGit && at.scope.takes(name):
		return w.takeAll(name, true, at.class)
	default:
		return w.visitFolder(at, name)
	}
	return nil
}

func (w *walker) visitFile(at position, file string, kind fs.FileMode) {
	_, tracked := at.tree.status.Tracked[file]
	switch {
	case tracked, at.scope.Tracked && at.tree.Dir != "", !at.scope.reach().covers(file):
	case kind == fs.ModeSymlink:
		w.add(file, Derived)
	case kind.IsRegular(): // a pipe, socket or device holds nothing
		w.add(file, max(at.class, at.tree.fileClass(file)))
	}
}

// addTracked goes by git's list, which also has the files that are deleted, or
// that lie in a folder which the walk stays out of.
func (w *walker) addTracked(tree *workingTree, covered func(file string) bool) {
	files := slices.Values(tree.changed)
	if w.distrustsCommits || w.dooms(tree.Repo) {
		files = maps.Keys(tree.status.Tracked)
	}
	for file := range files {
		switch state := tree.status.Tracked[file]; {
		case !covered(file), state&git.Skipped != 0 && !exists(file): // a sparse checkout leaves out files that nobody deleted
		case state != 0, w.distrustsCommits:
			w.add(file, Unique)
		default: // its commit may lack what a filter dropped, or may go too
			w.add(file, Derived)
		}
	}
}

func (w *walker) add(name string, class Class) {
	if class == Disposable {
		w.disposable = append(w.disposable, Item{Path: name, Class: class})
	} else {
		w.items = append(w.items, Item{Path: name, Class: class})
	}
}

// takeAll adds a path and all under it, of which only the path itself counts as a loss.
func (w *walker) takeAll(name string, isDir bool, class Class) error {
	var entries []fs.DirEntry
	var err error
	if isDir {
		entries, err = w.list(name, class)
	}
	if !isDir || len(entries) > 0 {
		w.add(name, class)
	}
	for _, entry := range entries {
		if err == nil {
			err = w.takeAll(child(name, entry.Name()), entry.IsDir(), Derived)
		}
	}
	return err
}

// list returns a folder's entries. If it has none, or they may not be read, it becomes an item itself.
func (w *walker) list(dir string, class Class) ([]fs.DirEntry, error) {
	entries, err := w.readDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, fs.ErrPermission):
		w.items = append(w.items, Item{dir, min(class, Derived), err})
	case err != nil:
		return nil, err
	case len(entries) == 0:
		w.add(dir, max(class, Derived))
	}
	return entries, nil
}

// dooms reports whether the scopes take in the repository itself.
func (w *walker) dooms(repo git.Repo) bool {
	within := w.System.Within
	return repo.Dir != "" && slices.ContainsFunc(w.scopes, func(s Scope) bool {
		takes := func(dir string) bool { return within(dir, s.Path) && s.takes(dir) }
		return takes(repo.Top+"/.git") || takes(repo.Common) || within(s.Path, repo.Common+"/objects")
	})
}

func isInGitFolder(name string) bool { return strings.Contains(name+"/", "/.git/") }
