package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/tool/clone"
	"github.com/stile/stile/internal/ui/actions"
)

func diffWorkspaceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff NAME",
		Short: "Show what has been done in a workspace",
		Long: `Shows the workspace's commits, and the files that were changed or added in it, as one
diff against the commit that it began at.`,
		Example: "  stile workspace diff login --stat\n  stile workspace diff login --raw | git apply",
	}
	stat := cmd.Flags().Bool("stat", false, "show only how much each file changed")
	raw := cmd.Flags().Bool("raw", false, "print an exact patch, with binary files and control characters")
	cmd.MarkFlagsMutuallyExclusive("stat", "raw")
	return onWorkspace(cmd, func(ctx context.Context, w clone.Workspace) error {
		format := clone.Patch
		switch {
		case *raw:
			return w.Diff(ctx, os.Stdout, clone.BinaryPatch)
		case *stat:
			format = clone.Stat
		}
		var diff strings.Builder // whole, so that git does not wait for a pager
		if err := w.Diff(ctx, &diff, format); err != nil {
			return err
		}
		return printKeepingTabs(os.Stdout, diff.String())
	})
}

func printKeepingTabs(to io.Writer, text string) error {
	out := bufio.NewWriter(to)
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
		for i, cell := range cells {
			cells[i] = display.Line(cell)
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	return out.Flush()
}

func fetchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch NAME",
		Short: "Bring a workspace's commits into the original",
		Long: `Brings the workspace's current commit into the original as the branch stile/NAME.
It changes none of your files, and never drops a commit of yours.`,
		Example: "  stile workspace fetch login && git merge stile/login",
	}
	into := cmd.Flags().String("branch", "", "fetch into the new branch `NAME` instead")
	return onWorkspace(cmd, func(ctx context.Context, w clone.Workspace) error {
		branch := cmp.Or(*into, w.Branch())
		fetched, err := w.Fetch(ctx, branch)
		switch {
		case err != nil:
			return err
		case fetched.Moved:
			say("Fetched %s into the branch %s.", actions.Counted(fetched.Commits, "commit"), branch)
		default:
			say("The branch %s already has the commits of %s.", branch, w.Name)
		}
		if fetched.Replaced != "" {
			say("The workspace has rewritten its history: the last fetch was %.8s.", fetched.Replaced)
		}
		summary, err := w.Summarize(ctx)
		if summary.Uncommitted > 0 {
			warn(fmt.Sprintf("not fetched: %s in %s", actions.Counted(summary.Uncommitted, "uncommitted file"), w.Name))
		}
		return err
	})
}

func removeWorkspaceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rm NAME",
		Short: "Remove a workspace, unless work would be lost",
		Long: `Removes a workspace and the links to it. It refuses while files, commits or stashes
that were made there exist nowhere else.`,
		Example: "  stile workspace rm login",
	}
	force := cmd.Flags().BoolP("force", "f", false, "remove it whatever it holds")
	return onWorkspace(cmd, func(ctx context.Context, w clone.Workspace) error {
		if *force {
			return w.Remove(ctx)
		}
		unsaved, point, err := w.RemoveUnlessUnsaved(ctx)
		if point != "" {
			say("Saved %s of likely build output as the undo point %s.", actions.Counted(len(unsaved.Derived), "file"), point)
		}
		if err == nil && !unsaved.IsEmpty() {
			listUnsaved(w.Name, unsaved)
			return exitFailed
		}
		return err
	})
}

func listUnsaved(name string, unsaved clone.Unsaved) {
	warn(name + " holds work that exists nowhere else:")
	list := func(kind string, items []string) {
		for _, item := range actions.Abridge(items) {
			fmt.Fprintf(os.Stderr, "  %-6s  %s\n", kind, display.Line(item))
		}
	}
	list("commit", unsaved.Commits)
	list("stash", unsaved.Stashes)
	list("file", unsaved.Files)
	fmt.Fprintf(os.Stderr, "Commit it and run `stile workspace fetch %s`, or drop it with --force.\n", name)
}
