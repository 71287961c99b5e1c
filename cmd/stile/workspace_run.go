package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/clone"
)

// The statuses that a shell gives.
const (
	exitCannotRun exitStatus = 126 //nolint:errname // as for the type
	exitNotFound  exitStatus = 127 //nolint:errname // as for the type
)

func runInWorkspaceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run NAME -- AGENT [ARG...]",
		Short: "Start an agent in a workspace",
		Long: `Runs a program at the top of a workspace, with your streams and signals, and exits as
it does. The program itself is not confined: stile's hook jails an agent's calls.`,
		Example: "  stile workspace run login -- claude --dangerously-skip-permissions",
		Args:    cobra.MinimumNArgs(2),
	}
	return onWorkspace(cmd, func(_ context.Context, w clone.Workspace) error {
		root, args := paths.Native(w.Root), cmd.Flags().Args()[1:]
		if err := os.Chdir(root); err != nil {
			return err
		}
		program, err := exec.LookPath(args[0])
		if err == nil {
			err = become(program, args, w.Environ())
		}
		if _, ran := errors.AsType[exitStatus](err); ran {
			return err
		}
		warn("nothing was run: " + err.Error())
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return exitNotFound
		}
		return exitCannotRun
	})
}
