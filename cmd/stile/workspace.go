package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/clone"
	"github.com/stile/stile/internal/ui/actions"
)

func workspaceCommand() *cobra.Command {
	cmd := listsWorkspaces(&cobra.Command{
		Use:   "workspace",
		Short: "Give each agent a clone of its own",
		Long: `An isolated workspace is an independent clone of this repository, and an agent that
starts in one may change nothing outside it. These commands work from the original
or from any of its workspaces.`,
		Example: "  stile workspace new login\n  stile workspace run login -- claude\n  stile workspace fetch login",
	})
	cmd.AddCommand(newWorkspaceCommand(),
		listsWorkspaces(&cobra.Command{Use: "list", Short: "List the workspaces, with their changes and pending requests", Example: "  stile workspace list --json"}),
		workspacePathCommand(), diffWorkspaceCommand(), linkCommand(), unlinkCommand(), runInWorkspaceCommand(), fetchCommand(), removeWorkspaceCommand())
	return cmd
}

// inProject makes cmd run on the repository here, or on the one that this is a clone of.
func inProject(cmd *cobra.Command, run func(ctx context.Context, project clone.Project, args []string) error) *cobra.Command {
	return inPlace(cmd, func(p place, args []string) error {
		project, err := clone.Open(cmd.Context(), p.sys, p.dir)
		if err != nil {
			return err
		}
		return run(cmd.Context(), project, args)
	})
}

// onWorkspace makes cmd run on the workspace that its first argument names.
func onWorkspace(cmd *cobra.Command, run func(ctx context.Context, w clone.Workspace) error) *cobra.Command {
	return inProject(cmd, func(ctx context.Context, project clone.Project, args []string) error {
		w, err := project.Get(args[0])
		if err != nil {
			return err
		}
		return run(ctx, w)
	})
}

func newWorkspaceCommand() *cobra.Command {
	return inProject(&cobra.Command{
		Use:   "new NAME",
		Short: "Clone this repository, uncommitted work included",
		Long: `Clones the original onto the branch stile/NAME, with its remotes and its staged,
modified, untracked and ignored files, and prints the clone's path.`,
		Example: `  cd "$(stile workspace new login)"`,
	}, func(ctx context.Context, project clone.Project, args []string) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal does not wait for the clearing up
		var progress clone.Progress
		stopWatching := watchProgress(&progress)
		made, err := project.New(ctx, args[0], &progress)
		stopWatching()
		if err != nil {
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return fmt.Errorf("nothing was made: %w", err)
		}
		warn(actions.Abridge(made.Notes)...)
		if isTerminal(os.Stderr) {
			fmt.Fprintf(os.Stderr, "Made %s on the branch %s: %s.\n", made.Name, made.Branch(), describeProgress(&progress))
		}
		say("%s", paths.Native(made.Root))
		return nil
	})
}

// watchProgress shows how far a copy has come, until it is stopped.
func watchProgress(p *clone.Progress) (stop func()) {
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-tick:
				showProgress(fmt.Sprintf("Cloning: %d of %s", p.Done.Load(), describeProgress(p)))
			case <-done:
				return
			}
		}
	}()
	return func() {
		done <- struct{}{}
		showProgress("")
	}
}

func describeProgress(p *clone.Progress) string {
	text := actions.Counted(int(p.Found.Load()), "file") + ", " + undo.Bytes(p.Copied.Load()) + " copied"
	if shared := p.Shared.Load(); shared > 0 {
		text += ", " + undo.Bytes(shared) + " shared by copy-on-write"
	}
	return text
}

func workspacePathCommand() *cobra.Command {
	return onWorkspace(&cobra.Command{
		Use:     "path NAME",
		Short:   "Print a workspace's path",
		Example: `  cd "$(stile workspace path login)"`,
	}, func(_ context.Context, w clone.Workspace) error {
		say("%s", paths.Native(w.Root))
		return nil
	})
}

func linkCommand() *cobra.Command {
	return inProject(&cobra.Command{
		Use:   "link FROM TO",
		Short: "Let the agents in one workspace change another",
		Long: `Lets the agents in FROM change TO as well, from their next call. TO is a workspace, or
"original". TO gains nothing, and FROM does not gain what TO is linked to.`,
		Example: "  stile workspace link login api\n  stile workspace link login original",
	}, func(ctx context.Context, project clone.Project, args []string) error {
		if err := project.Link(ctx, args[0], args[1]); err != nil {
			return err
		}
		say("Agents in %s may now change %s.", args[0], args[1])
		return nil
	})
}

func unlinkCommand() *cobra.Command {
	return inProject(&cobra.Command{
		Use:     "unlink FROM TO",
		Short:   "Take a link away",
		Example: "  stile workspace unlink login api",
	}, func(ctx context.Context, project clone.Project, args []string) error {
		if err := project.Unlink(ctx, args[0], args[1]); err != nil {
			return err
		}
		say("Agents in %s may no longer change %s.", args[0], args[1])
		return nil
	})
}
