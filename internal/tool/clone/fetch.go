package clone

import (
	"context"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/sys/git"
)

// Fetched is what a fetch did to a branch of the original.
type Fetched struct {
	Moved   bool
	Commits int // those that the branch gained since the workspace began, or since its last fetch
	// Replaced is the commit of the last fetch, if the workspace has since rewritten it.
	Replaced string
}

// Fetch brings the workspace's current commit into the original as branch. It
// changes no file there, and drops no commit that it did not bring itself.
func (w Workspace) Fetch(ctx context.Context, branch string) (Fetched, error) {
	original, err := originalAt(w.Origin)
	if err != nil {
		return Fetched{}, err
	}
	if _, err := original.Run(ctx, original.Top, "check-ref-format", git.Heads+branch); err != nil || strings.HasPrefix(branch, "-") {
		return Fetched{}, fmt.Errorf("%q cannot name a branch", branch)
	}
	began, err := w.record()
	if err != nil {
		return Fetched{}, err
	}
	theirs, err := readRefs(ctx, original)
	if err != nil {
		return Fetched{}, err
	}
	head, err := w.sendHead(ctx, theirs, began.Heads[""])
	if err != nil {
		return Fetched{}, err
	}
	old := theirs.tips[git.Heads+branch]
	gained, err := original.Beyond(ctx, []string{head}, []string{old, began.Heads[""]})
	if err != nil {
		return Fetched{}, err
	}
	dropped, err := original.Beyond(ctx, []string{old}, []string{head})
	fetched, last := Fetched{Moved: true, Commits: len(gained)}, began.Fetched[branch]
	switch {
	case err != nil:
		return Fetched{}, err
	case old == head, old != "" && old != last && len(gained) == 0:
		return Fetched{}, nil
	case old != "" && last == "" && branch != w.Branch():
		return Fetched{}, fmt.Errorf("the original already has a branch %s: name a new one", branch)
	case len(dropped) > 0 && old != last:
		return Fetched{}, fmt.Errorf("%s has commits in the original that %s lacks: fetch into a new branch with --branch", branch, w.Name)
	case len(dropped) > 0:
		fetched.Replaced = old
	}
	// Unlike update-ref, this spares a branch that any worktree has checked out or is rebasing.
	if _, err := original.Run(ctx, original.Top, "branch", "--force", "--no-track", "--create-reflog", branch, head); err != nil {
		return Fetched{}, fmt.Errorf("%w: leave that branch, or fetch into a new one with --branch", err)
	}
	began.Fetched[branch] = head
	return fetched, began.save(w.Root)
}

// sendHead copies the workspace's current commit to the original, and returns its id.
func (w Workspace) sendHead(ctx context.Context, original checkout, base string) (string, error) {
	clone, err := w.repo()
	if err != nil {
		return "", err
	}
	head, err := headOf(ctx, clone)
	if err != nil {
		return "", err
	}
	if head == "" {
		return "", fmt.Errorf("%s has no commit to fetch", w.Name)
	}
	missing, err := original.lacks(ctx, []string{head, base})
	if err != nil || !missing[head] {
		return head, err
	}
	held := original.ids()
	if !missing[base] { // the clone may know none of the tips, if the original has moved on
		held = append(held, base)
	}
	return head, original.repo.Import(ctx, clone, head, held)
}

// lacks returns those of the commits that no ref of the checkout reaches.
func (c checkout) lacks(ctx context.Context, ids []string) (map[string]bool, error) {
	found, err := c.repo.Commits(ctx, ids...)
	if err != nil {
		return nil, err
	}
	loose, err := c.repo.Beyond(ctx, found, c.ids())
	missing := map[string]bool{}
	for i, id := range ids {
		missing[id] = found[i] == ""
	}
	for _, commit := range loose {
		missing[commit.ID] = true
	}
	return missing, err
}
