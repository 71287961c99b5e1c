package clone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A checkout is the state of one repository in a clone: its own, or one inside it.
type checkout struct {
	repo    git.Repo
	folder  string // from the clone's top level, with a final slash; "" for the top
	head    string
	tips    map[string]string
	stashes []git.Stashed
	files   []file
}

// A file is one that is not committed.
type file struct {
	git.Change
	name  string // from the clone's top level
	stamp string // changes when the file does
	// derived marks what is probably, but not provably, build output.
	derived bool
}

// ids returns what the checkout's refs and stashes point at.
func (c checkout) ids() []string {
	ids := append(slices.Collect(maps.Values(c.tips)), c.head)
	for _, stash := range c.stashes {
		ids = append(ids, stash.Commit)
	}
	return ids
}

// A depth says whether a survey also takes in what git is told to overlook.
type depth bool

const (
	quick    depth = false
	thorough depth = true
)

type surveyor struct {
	top       string
	checkouts []checkout
}

// survey describes a clone and the repositories inside it, the clone first.
func survey(ctx context.Context, sys paths.System, clone git.Repo, d depth) ([]checkout, error) {
	s := surveyor{top: clone.Top}
	err := s.addRepo(ctx, clone)
	if err == nil && d == thorough {
		err = s.addOverlooked(ctx, sys)
	}
	slices.SortFunc(s.checkouts, func(a, b checkout) int { return strings.Compare(a.folder, b.folder) })
	return s.checkouts, err
}

// work is a survey without the uncommitted files that are still as they were inherited.
func (w Workspace) work(ctx context.Context, d depth) (record, []checkout, error) {
	began, err := w.record()
	if err != nil {
		return record{}, nil, err
	}
	clone, err := w.repo()
	if err != nil {
		return record{}, nil, err
	}
	checkouts, err := survey(ctx, w.sys, clone, d)
	for i, c := range checkouts {
		checkouts[i].files = slices.DeleteFunc(c.files, func(f file) bool {
			_, inherited := slices.BinarySearch(began.Stamps, f.stamp)
			return inherited
		})
	}
	return began, checkouts, err
}

func readRefs(ctx context.Context, repo git.Repo) (c checkout, err error) {
	c.repo = repo
	c.head, err = headOf(ctx, repo)
	if err != nil {
		return c, err
	}
	c.tips, err = repo.Tips(ctx)
	if err != nil {
		return c, err
	}
	c.stashes, err = repo.Stashes(ctx)
	return c, err
}

func (s *surveyor) addRepo(ctx context.Context, repo git.Repo) error {
	c, err := readRefs(ctx, repo)
	if err != nil {
		return err
	}
	c.folder = strings.TrimPrefix(repo.Top+"/", s.top+"/")
	changes, err := repo.Uncommitted(ctx)
	if err != nil {
		return err
	}
	index, err := repo.Index(ctx)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if change.Gone || index[change.Path].IsSubmodule() {
			s.addFile(&c, change, "")
		} else if err := s.addPath(ctx, &c, change); err != nil {
			return err
		}
	}
	for folder, entry := range index {
		if inner, ok := git.At(folder); ok && entry.IsSubmodule() {
			_ = s.addRepo(ctx, inner) // one that git cannot read is still a folder of files
		}
	}
	s.checkouts = append(s.checkouts, c)
	return nil
}

// addOverlooked adds what `git status` does not show: ignored files and repositories, the
// files that it is told to take as unchanged, and the contents that Git LFS keeps out of commits.
func (s *surveyor) addOverlooked(ctx context.Context, sys paths.System) error {
	stake := loss.Stake{Scopes: []loss.Scope{{Path: s.top, SparesGit: true}}}
	for _, c := range s.checkouts {
		stake.Scopes = append(stake.Scopes, loss.Scope{Path: c.repo.Top + "/.git/lfs/objects"})
	}
	env := loss.Env{System: sys, Workspace: effect.Workspace{Roots: []string{s.top}}}
	stock, err := loss.TakeStock(ctx, stake, env, math.MaxInt)
	for _, base := range stock.Bases {
		if err == nil && !slices.ContainsFunc(s.checkouts, func(c checkout) bool { return c.repo.Top == base.Repo.Top }) {
			err = s.addRepo(ctx, base.Repo)
		}
	}
	known := map[string]bool{}
	for _, name := range namesOf(s.checkouts) {
		known[s.top+"/"+name] = true
	}
	top := &s.checkouts[slices.IndexFunc(s.checkouts, func(c checkout) bool { return c.folder == "" })]
	for _, item := range stock.Items {
		err = cmp.Or(err, item.Err)
		if info, _ := os.Lstat(item.Path); info != nil && !info.IsDir() && !known[item.Path] && item.Class != loss.Disposable {
			s.addFile(top, git.Change{Path: item.Path}, stateOf(info))
			top.files[len(top.files)-1].derived = item.Class == loss.Derived && !strings.Contains(item.Path, "/.git/")
		}
	}
	return err
}

// addPath adds a file that git lists, or a repository.
func (s *surveyor) addPath(ctx context.Context, c *checkout, change git.Change) error {
	if repo, ok := git.At(change.Path); ok && s.addRepo(ctx, repo) == nil {
		return nil
	}
	info, err := os.Lstat(change.Path)
	if err == nil {
		s.addFile(c, change, stateOf(info))
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func stateOf(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
}

func (s *surveyor) addFile(c *checkout, change git.Change, state string) {
	name := strings.TrimPrefix(change.Path, s.top+"/")
	c.files = append(c.files, file{Change: change, name: name, stamp: textfile.Name(fmt.Sprintf("%q %t %s %s", name, change.Gone, change.Staged, state))})
}
