package clone

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
)

// A cloner copies the original into tree, which is to be renamed to root.
type cloner struct {
	sys        paths.System
	original   git.Repo
	tree, root string
	progress   *Progress

	repos   []git.Repo // the original and those inside it, such as submodules
	folders []folder   // made, parents first
	batches []batch    // still to be copied

	noting sync.Mutex
	notes  []string
}

// A folder is one that was made, and the one whose mode and time it is to get.
type folder struct {
	path string
	like fs.FileInfo
}

// A job is one file, link or folder to copy.
type job struct {
	from, to string
	history  bool // it is of a git folder, which is useless unless whole
}

func (j job) child(name string) job { return job{j.from + "/" + name, j.to + "/" + name, j.history} }

func (c *cloner) clone(ctx context.Context) error {
	if err := c.planFolder(ctx, job{from: c.original.Top, to: c.tree}); err != nil {
		return err
	}
	files := c.batches
	c.batches = nil
	// Refs are copied before objects are listed, so that a commit made meanwhile
	// cannot leave a ref without its objects.
	for _, plan := range [...]func(context.Context, git.Repo) error{c.planGitFolder, c.planObjects} {
		if err := c.copyBatches(ctx); err != nil {
			return err
		}
		for _, repo := range c.repos {
			if err := plan(ctx, repo); err != nil {
				return err
			}
		}
	}
	c.batches = append(c.batches, files...)
	if err := c.copyBatches(ctx); err != nil {
		return err
	}
	for _, repo := range c.repos {
		if err := c.detachSettings(ctx, repo); err != nil {
			return fmt.Errorf("the repository at %s: %w", repo.Top, err)
		}
	}
	for _, f := range slices.Backward(c.folders) {
		if err := imitate(f.path, f.like); err != nil {
			return err
		}
	}
	return nil
}

// plan makes a folder or a link at once, and adds a file to the batch.
func (c *cloner) plan(ctx context.Context, j job, kind fs.FileMode, files *batch) error {
	switch {
	case kind.IsDir():
		return c.excuse(j, c.planFolder(ctx, j))
	case kind&fs.ModeSymlink != 0:
		return c.excuse(j, c.copyLink(j))
	case kind.IsRegular(): // a socket, pipe or device has no content to copy
		*files = append(*files, j)
	}
	return nil
}

func (c *cloner) planFolder(ctx context.Context, j job) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	info, err := os.Stat(j.from)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(j.from)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }); i >= 0 && !j.history {
		if repo, ok := git.At(j.from); ok {
			if repo.Top != c.original.Top && c.sys.Real(repo.Common) == c.sys.Real(c.original.Common) {
				c.note(j.from, "is left out: it is another worktree of the repository")
				return nil
			}
			c.repos, entries = append(c.repos, repo), slices.Delete(entries, i, i+1)
		}
	}
	if err := os.MkdirAll(j.to, 0o700); err != nil {
		return err
	}
	c.folders = append(c.folders, folder{j.to, info})
	var files batch
	for _, entry := range entries {
		child := j.child(entry.Name())
		if j.history && isTransient(child.to) {
			continue
		}
		if entry.Name() == "pyvenv.cfg" || entry.Name() == "CMakeCache.txt" {
			c.note(j.from, "holds paths of the original: make it afresh in the workspace")
		}
		if err := c.plan(ctx, child, entry.Type(), &files); err != nil {
			return err
		}
	}
	c.queue(files)
	return nil
}

// excuse lets the copy go on without a working file that has gone or is not the user's to read.
func (c *cloner) excuse(j job, err error) error {
	failure, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok || failure.Path != j.from:
		return err
	case errors.Is(err, fs.ErrNotExist) && j.history:
		return fmt.Errorf("git moved %s during the copy: try again", j.from)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, fs.ErrPermission) && !j.history:
		c.note(j.from, "is left out: you may not read it")
		return nil
	}
	return err
}

// copyLink turns a link that leads into the original to the same place in the clone.
func (c *cloner) copyLink(j job) error {
	target, err := os.Readlink(j.from)
	if err != nil {
		return err
	}
	name, _ := c.sys.Rel(j.to, c.tree)
	if !c.sys.IsAbs(target) && filepath.IsLocal(filepath.Join(path.Dir(name), target)) {
		return os.Symlink(target, j.to)
	}
	// A relative link that leaves the tree may come back from either place.
	for _, start := range [...]string{j.from, c.root + "/" + name} {
		if rel, within := c.sys.Rel(c.sys.Real(c.sys.Join(path.Dir(start), target)), c.original.Top); within {
			target, err = filepath.Rel(path.Dir(j.to), path.Join(c.tree, rel))
			if err != nil {
				return err
			}
			c.note(j.from, "led into the original, and now leads into the workspace")
			break
		}
	}
	return os.Symlink(target, j.to)
}

func (c *cloner) note(file, remark string) {
	c.noting.Lock()
	defer c.noting.Unlock()
	if rel, _ := c.sys.Rel(file, c.original.Top); rel != "" {
		file = rel
	}
	c.notes = append(c.notes, file+" "+remark)
}
