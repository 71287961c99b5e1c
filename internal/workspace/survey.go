package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/git"
	"github.com/stile/stile/internal/stakes"
	"github.com/stile/stile/internal/textfile"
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
	depth     depth
	checkouts []checkout
}

// survey describes a clone and the repositories inside it, the clone first.
func survey(ctx context.Context, clone git.Repo, d depth) ([]checkout, error) {
	s := surveyor{top: clone.Top, depth: d}
	err := s.addRepo(ctx, clone)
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
	checkouts, err := survey(ctx, clone, d)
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
	if c.head, err = headOf(ctx, repo); err != nil {
		return c, err
	}
	if c.tips, err = repo.Tips(ctx); err != nil {
		return c, err
	}
	c.stashes, err = repo.Stashed(ctx)
	return c, err
}

func (s *surveyor) addRepo(ctx context.Context, repo git.Repo) error {
	c, err := readRefs(ctx, repo)
	if err != nil {
		return err
	}
	c.folder = strings.TrimPrefix(repo.Top+"/", s.top+"/")
	changes, err := repo.Uncommitted(ctx, bool(s.depth))
	if err != nil {
		return err
	}
	index, err := repo.Index(ctx)
	if err != nil {
		return err
	}
	if s.depth == thorough {
		overlooked, err := overlookedIn(ctx, repo)
		if err != nil {
			return err
		}
		changes = append(changes, overlooked...)
	}
	for _, change := range changes {
		if change.Gone || index[change.Path].IsSubmodule() {
			s.addFile(&c, change, "")
		} else if err := s.addPath(ctx, &c, change); err != nil {
			return err
		}
	}
	for folder, entry := range index {
		if entry.IsSubmodule() {
			if err := s.addPath(ctx, &c, git.Change{Path: folder}); err != nil {
				return err
			}
		}
	}
	s.checkouts = append(s.checkouts, c)
	return nil
}

// overlookedIn returns what `git status` never shows: the files that it is told
// to take as unchanged, and the contents that Git LFS keeps out of commits.
func overlookedIn(ctx context.Context, repo git.Repo) ([]git.Change, error) {
	tracked, err := repo.Tracked(ctx, repo.Top, nil)
	changes := []git.Change{{Path: repo.Top + "/.git/lfs/objects"}}
	for name, state := range tracked {
		if state&(git.Assumed|git.Skipped) != 0 {
			changes = append(changes, git.Change{Path: name})
		}
	}
	return changes, err
}

// addPath adds a file, a repository, or all that is in a folder, but no build output.
func (s *surveyor) addPath(ctx context.Context, c *checkout, change git.Change) error {
	info, err := os.Lstat(change.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR): // as under a .git that is a file
		return nil
	case err != nil:
		return err
	case info.Mode()&(fs.ModeSocket|fs.ModeNamedPipe|fs.ModeDevice) != 0:
		return nil
	case change.Ignored && info.Mode()&fs.ModeSymlink == 0 && stakes.IsIgnoredOutput(change.Path, info.IsDir()):
		return nil
	case !info.IsDir():
		s.addFile(c, change, fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode()))
		return nil
	}
	// A repository that git cannot read is still a folder of files.
	if repo, ok := git.At(change.Path); ok && s.addRepo(ctx, repo) == nil {
		return nil
	}
	entries, err := os.ReadDir(change.Path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := s.addPath(ctx, c, git.Change{Path: path.Join(change.Path, entry.Name()), Ignored: change.Ignored}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *surveyor) addFile(c *checkout, change git.Change, state string) {
	name := strings.TrimPrefix(change.Path, s.top+"/")
	c.files = append(c.files, file{change, name, textfile.Name(fmt.Sprintf("%q %t %s %s", name, change.Gone, change.Staged, state))})
}
