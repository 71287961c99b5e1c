package clone

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/textfile"
)

// The parts of a git folder, as patterns. See gitrepository-layout(5).
const (
	// sharedParts are in the common folder. The rest belongs to one worktree.
	sharedParts = "config description hooks info logs packed-refs refs reftable remotes branches rr-cache shallow svn annex"
	// ownParts belong to one worktree, though their folders are shared.
	ownParts = "logs/HEAD info/sparse-checkout"
	// bulkParts are copied after the refs.
	bulkParts = "objects lfs"
	// tiedParts lead to other folders or processes, or would move the branch that was being worked on.
	tiedParts = "worktrees modules commondir gitdir locked gc.pid fsmonitor--daemon* rebase-merge rebase-apply REBASE_HEAD BISECT_*"
	// transientParts are those of a running command, or of one worktree's bisection or rebase.
	transientParts = "*.lock */*.lock objects/tmp_* objects/*/tmp_* objects/pack/.tmp-* lfs/tmp refs/bisect refs/rewritten refs/worktree " +
		"objects/info/alternates objects/info/http-alternates"
)

func isPart(parts, name string) bool {
	for pattern := range strings.FieldsSeq(parts) {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// isTransient reports whether a path in the clone's git folder is to be left out of its folder's copy.
func isTransient(file string) bool {
	name := file[strings.LastIndex(file, "/.git/")+len("/.git/"):]
	return isPart(transientParts, name) || isPart(ownParts, name) || strings.HasPrefix(name, "refs/") && path.Ext(name) == ".lock"
}

// gitFolder is where the copy of repo keeps its history: always in its own top
// level, so that nothing has to point at it.
func (c *cloner) gitFolder(repo git.Repo) string {
	rel, _ := c.sys.Rel(repo.Top, c.original.Top)
	return path.Join(c.tree, rel, ".git")
}

// planGitFolder merges what a worktree has of its own with what it shares.
func (c *cloner) planGitFolder(ctx context.Context, repo git.Repo) error {
	entries, err := os.ReadDir(repo.Dir)
	if err != nil {
		return err
	}
	own := strings.Fields(ownParts)
	for _, entry := range entries {
		name := entry.Name()
		if !isPart(sharedParts+" "+bulkParts+" "+tiedParts+" "+transientParts, name) {
			own = append(own, name)
		}
		if isPart("rebase-merge rebase-apply BISECT_START", name) {
			c.note(repo.Top, "is in the middle of a rebase or bisection: the workspace gets only its current commit and files")
		}
	}
	if err := c.planParts(ctx, repo.Common, c.gitFolder(repo), strings.Fields(sharedParts)); err != nil {
		return err
	}
	return c.planParts(ctx, repo.Dir, c.gitFolder(repo), own)
}

// planParts plans those of the names that exist. It follows a name that is a
// link, since git would write through it.
func (c *cloner) planParts(ctx context.Context, from, to string, names []string) error {
	var files batch
	for _, name := range names {
		j := job{from, to, true}.child(name)
		info, err := os.Stat(j.from)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if err := os.MkdirAll(path.Dir(j.to), 0o755); err != nil {
			return err
		}
		if err := c.plan(ctx, j, info.Mode(), &files); err != nil {
			return err
		}
	}
	c.queue(files)
	return nil
}

// planObjects takes in the objects that repo borrows from its alternates.
func (c *cloner) planObjects(ctx context.Context, repo git.Repo) error {
	stores, err := c.objectStores(repo)
	if err != nil {
		return err
	}
	if len(stores) == 1 {
		return c.planParts(ctx, repo.Common, c.gitFolder(repo), strings.Fields(bulkParts))
	}
	for _, from := range stores {
		// Commit graphs and indexes of several packs describe one store only.
		names, err := fs.Glob(os.DirFS(from), "[0-9a-f][0-9a-f]")
		packs, _ := fs.Glob(os.DirFS(from), "pack/*-*.*")
		packs = slices.DeleteFunc(packs, func(name string) bool { return isPart("pack/multi-pack-index* pack/*.bitmap pack/.tmp-*", name) })
		if err := errors.Join(err, c.planParts(ctx, from, c.gitFolder(repo)+"/objects", append(names, packs...))); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(c.gitFolder(repo)+"/objects/info", 0o755); err != nil {
		return err
	}
	return c.planParts(ctx, repo.Common, c.gitFolder(repo), []string{"lfs"})
}

func (c *cloner) objectStores(repo git.Repo) ([]string, error) {
	stores := []string{c.sys.Real(repo.Common + "/objects")}
	for i := 0; i < len(stores); i++ {
		text, err := textfile.Read(stores[i] + "/info/alternates")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			line = strings.TrimRight(line, "\r\n")
			if unquoted, err := strconv.Unquote(line); err == nil {
				line = unquoted
			}
			if other := c.sys.Real(c.sys.Join(stores[i], line)); !strings.HasPrefix(line, "#") && !slices.Contains(stores, other) {
				stores = append(stores, other)
			}
		}
	}
	return stores, nil
}
