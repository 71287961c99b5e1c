package clone

import (
	"context"
	"fmt"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/textfile"
)

// Unsaved is the work done in a workspace that exists nowhere else.
type Unsaved struct {
	Files   []string // from its top level
	Commits []string // each as its short id and subject
	Stashes []string
	// Derived are the files that are probably build output, by absolute path. They are no work, but nothing proves it.
	Derived []string
}

// IsEmpty reports whether the workspace can go with nothing lost.
func (u Unsaved) IsEmpty() bool { return len(u.Files)+len(u.Commits)+len(u.Stashes) == 0 }

// Unsaved finds what [Workspace.Remove] would lose. What the workspace inherited
// does not count, unless the original is gone: then that is an error.
func (w Workspace) Unsaved(ctx context.Context) (Unsaved, error) {
	original, err := originalAt(w.Origin)
	if err != nil {
		return Unsaved{}, err
	}
	began, checkouts, err := w.work(ctx, thorough)
	if err != nil {
		return Unsaved{}, err
	}
	var u Unsaved
	seen := map[string]bool{} // worktrees share their commits and stashes
	for i, c := range checkouts {
		files := slices.DeleteFunc(c.files, w.originalHas)
		checkouts[i].files = slices.DeleteFunc(files, func(f file) bool {
			if f.derived {
				u.Derived = append(u.Derived, f.Path)
			}
			return f.derived
		})
		counterpart, ok := git.At(path.Join(w.Origin, c.folder))
		if !ok {
			counterpart = original
		}
		commits, err := c.commitsBeyond(ctx, began.Tips, counterpart)
		if err != nil {
			return Unsaved{}, err
		}
		where := ""
		if c.folder != "" {
			where = " (in " + c.folder + ")"
		}
		for _, commit := range commits {
			if !seen[commit.ID] {
				u.Commits, seen[commit.ID] = append(u.Commits, commit.ID[:8]+" "+commit.Subject+where), true
			}
		}
		for _, stash := range c.stashes {
			if !seen[stash.Commit] && !slices.Contains(began.Tips, stash.Commit) {
				u.Stashes, seen[stash.Commit] = append(u.Stashes, stash.Message+where), true
			}
		}
	}
	u.Files = namesOf(checkouts)
	return u, nil
}

// commitsBeyond returns the commits that were not inherited, pushed or fetched into the original.
func (c checkout) commitsBeyond(ctx context.Context, inherited []string, original git.Repo) ([]git.Commit, error) {
	tips, held := []string{c.head}, slices.Clone(inherited)
	for ref, id := range c.tips {
		if strings.HasPrefix(ref, git.Remotes) || strings.HasPrefix(ref, "refs/prefetch/") {
			held = append(held, id)
		} else {
			tips = append(tips, id)
		}
	}
	commits, err := c.repo.Beyond(ctx, tips, held)
	if len(commits) == 0 {
		return nil, err
	}
	theirs, err := readRefs(ctx, original)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(commits))
	for i, commit := range commits {
		ids[i] = commit.ID
	}
	missing, err := theirs.lacks(ctx, ids)
	return slices.DeleteFunc(commits, func(commit git.Commit) bool { return !missing[commit.ID] }), err
}

// originalHas reports whether the same change has been made in the original.
func (w Workspace) originalHas(f file) bool {
	theirs := w.Origin + "/" + f.name
	switch {
	case f.Staged != "":
		return false
	case f.Gone:
		return !exists(theirs)
	}
	sum := digest(f.Path)
	return sum != "" && sum == digest(theirs)
}

// digest is empty for anything but a plain file that can be read.
func digest(name string) string {
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
		if sum, err := textfile.Hash(name, math.MaxInt64); err == nil {
			return sum
		}
	}
	return ""
}

// SaveDerived makes an undo point of files that [Workspace.Unsaved] found, and returns its id.
func (w Workspace) SaveDerived(ctx context.Context, points undo.Store, files []string) (string, error) {
	var stake loss.Stake
	for _, name := range files {
		stake.Scopes = append(stake.Scopes, loss.Scope{Path: name, Verbatim: true})
	}
	saved, err := points.Save(ctx, effect.Workspace{Roots: []string{w.Root}}, stake, "stile workspace rm "+w.Name)
	if err == nil && len(saved.Omitted) > 0 {
		return "", saved.Omitted[0].Err(w.sys)
	}
	return saved.ID, err
}

// Remove deletes the workspace, whatever it holds, and the links to it.
func (w Workspace) Remove(ctx context.Context) error {
	return w.withScratch(ctx, func(tree string) error {
		return w.locked(ctx, func() error {
			if err := os.Rename(w.Root, tree); err != nil {
				return err
			}
			return w.forget(w.Root)
		})
	})
}

// RemoveUnlessUnsaved removes the workspace only if the [Unsaved] that it returns is empty. What
// only looks like build output is first kept as an undo point, whose id it returns, in case it is not.
func (w Workspace) RemoveUnlessUnsaved(ctx context.Context) (unsaved Unsaved, point string, err error) {
	unsaved, err = w.Unsaved(ctx)
	if err != nil {
		return unsaved, "", fmt.Errorf("cannot tell what would be lost, so only --force removes %s: %w", w.Name, err)
	}
	if !unsaved.IsEmpty() {
		return unsaved, "", nil
	}
	if len(unsaved.Derived) > 0 {
		point, err = w.SaveDerived(ctx, undo.At(w.sys, config.Load(w.sys, effect.Workspace{}).Undo), unsaved.Derived)
		if err != nil {
			return unsaved, "", fmt.Errorf("what may be build output cannot be saved, so only --force removes %s: %w", w.Name, err)
		}
	}
	return unsaved, point, w.Remove(ctx)
}
