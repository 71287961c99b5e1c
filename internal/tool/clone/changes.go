package clone

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/git"
)

// Summary is what has been done in a workspace since it was made.
type Summary struct {
	Branch  string `json:"branch"` // the current one, or HEAD if there is none
	Commits int    `json:"commits"`
	// Uncommitted counts files, but not ignored ones or those still as they were inherited.
	Uncommitted int `json:"uncommitted"`
}

// Summarize counts the workspace's changes.
func (w Workspace) Summarize(ctx context.Context) (Summary, error) {
	began, checkouts, err := w.work(ctx, quick)
	if err != nil {
		return Summary{}, err
	}
	top := checkouts[0]
	branch, err := top.repo.Head(ctx)
	if err != nil {
		return Summary{}, err
	}
	commits, err := top.repo.Beyond(ctx, []string{top.head}, []string{began.Heads[""]})
	return Summary{strings.TrimPrefix(branch, git.Heads), len(commits), len(namesOf(checkouts))}, err
}

func namesOf(checkouts []checkout) []string {
	var names []string
	for _, c := range checkouts {
		for _, f := range c.files {
			names = append(names, f.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A Format is how a diff is written.
type Format string

// The formats.
const (
	Patch       Format = "--patch"
	BinaryPatch Format = "--binary"
	Stat        Format = "--stat"
)

// Diff writes the workspace's commits and its own uncommitted changes as one
// diff against the commit that it began at. The text is the agent's, unescaped.
func (w Workspace) Diff(ctx context.Context, out io.Writer, format Format) error {
	began, checkouts, err := w.work(ctx, quick)
	if err != nil {
		return err
	}
	for _, c := range checkouts {
		base, known := began.Heads[c.folder]
		if !known && c.repo.Common == checkouts[0].repo.Common { // a worktree of the clone
			base = began.Heads[""]
		}
		changes := make([]git.Change, len(c.files))
		for i, f := range c.files {
			changes[i] = f.Change
		}
		if base == c.head && len(changes) == 0 {
			continue
		}
		if format == Stat && c.folder != "" {
			if _, err := io.WriteString(out, "in "+c.folder+"\n"); err != nil {
				return err
			}
		}
		if err := c.repo.Diff(ctx, out, base, c.head, changes, string(format), "--src-prefix=a/"+c.folder, "--dst-prefix=b/"+c.folder); err != nil {
			return err
		}
	}
	return nil
}
