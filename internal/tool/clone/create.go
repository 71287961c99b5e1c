package clone

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/git"
)

// Made is a new workspace, and how it came about.
type Made struct {
	Workspace
	// Notes say where it is not a plain copy of the original.
	Notes []string
}

// New clones the original, uncommitted work included, onto a branch of its own.
// The workspace appears whole or not at all. Progress may be read meanwhile.
func (p Project) New(ctx context.Context, name string, progress *Progress) (Made, error) {
	if err := checkName(name); err != nil {
		return Made{}, err
	}
	profile := session.Profile{Root: p.root(name), Origin: p.Top}
	made := Made{Workspace: p.workspace(profile)}
	original, err := originalAt(p.Top)
	if err != nil {
		return Made{}, err
	}
	if err := made.checkRoom(ctx, original); err != nil {
		return Made{}, err
	}
	err = p.withScratch(ctx, func(tree string) error {
		c := cloner{sys: p.sys, original: original, tree: tree, root: made.Root, progress: progress}
		if err := c.clone(ctx); err != nil {
			return err
		}
		made.Notes = c.notes
		began, err := made.begin(ctx, original, tree)
		if err != nil {
			return err
		}
		return p.locked(ctx, func() error { return made.publish(tree, profile, began) })
	})
	return made, err
}

func (w Workspace) checkFree() error {
	if exists(w.Root) {
		return fmt.Errorf("there is already a workspace named %s, at %s", w.Name, w.Root)
	}
	return nil
}

// checkRoom finds out before the long copy what would stop it at the end.
func (w Workspace) checkRoom(ctx context.Context, original git.Repo) error {
	for _, folder := range [...]string{w.sys.Real(w.sys.Home), w.folder} {
		if w.sys.Within(folder, w.Origin) {
			return fmt.Errorf("the repository at %s cannot have workspaces, since it holds %s", w.Origin, folder)
		}
	}
	if err := w.checkFree(); err != nil {
		return err
	}
	parent := branchPrefix[:len(branchPrefix)-1]
	refs, err := original.Refs(ctx, git.Heads+parent)
	if _, taken := refs[git.Heads+parent]; taken {
		return fmt.Errorf("git cannot have a branch %s beside the branch %s: rename that one", w.Branch(), parent)
	}
	if _, taken := refs[git.Heads+w.Branch()]; taken {
		return fmt.Errorf("the original already has a branch %s: delete it, or choose another name", w.Branch())
	}
	return err
}

// begin puts the clone in tree on its branch, and records what it holds.
func (w Workspace) begin(ctx context.Context, original git.Repo, tree string) (record, error) {
	branch := w.Branch()
	clone := git.Repo{Top: tree, Dir: tree + "/.git", Common: tree + "/.git"}
	if err := inheritIncludes(ctx, original, clone); err != nil {
		return record{}, err
	}
	head, err := headOf(ctx, clone)
	if err == nil && head != "" {
		err = clone.SetRef(ctx, git.Heads+branch, head, "", "stile workspace new")
	}
	if err != nil {
		return record{}, err
	}
	if _, err := clone.Run(ctx, tree, "symbolic-ref", "HEAD", git.Heads+branch); err != nil {
		return record{}, err
	}
	// The index's cache of untracked files is for one folder, and git warns of it in any other.
	if _, err := clone.Run(ctx, tree, "update-index", "--no-untracked-cache"); err != nil {
		return record{}, err
	}
	checkouts, err := survey(ctx, w.sys, clone, thorough)
	began := record{Heads: map[string]string{}, Fetched: map[string]string{}}
	for _, c := range checkouts {
		began.Heads[c.folder] = c.head
		began.Tips = append(began.Tips, c.ids()...)
		for _, file := range c.files {
			began.Stamps = append(began.Stamps, file.stamp)
		}
	}
	slices.Sort(began.Stamps)
	return began, err
}

// publish saves the profile first, so that the clone is never there without its jail.
func (w Workspace) publish(tree string, profile session.Profile, began record) (err error) {
	if err := w.checkFree(); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = w.forget(w.Root) // or the next sweep will
		}
	}()
	if err := profile.Save(w.sys); err != nil {
		return err
	}
	if err := began.save(w.Root); err != nil {
		return err
	}
	return os.Rename(tree, w.Root)
}
