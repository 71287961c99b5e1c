// Command stile judges every tool call of a coding agent before it runs.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/settle/sandbox/broker"
	"github.com/stile/stile/internal/sys/version"
)

// An exitStatus ends a command that has already said what it found.
type exitStatus int //nolint:errname // it is a status, which only travels as an error

//nolint:errname // as for the type
const (
	exitFailed exitStatus = 1 // also a denied call
	exitUsage  exitStatus = 2
	exitAsks   exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	if status, ok := broker.StandIn(os.Args); ok {
		os.Exit(status)
	}
	os.Exit(int(run(os.Args[1:])))
}

func run(args []string) exitStatus {
	if status, ok := respondAtOnce(args); ok {
		return status
	}
	if len(args) > 0 && args[0] == sandbox.Command {
		return exitStatus(sandbox.Inside(args[1:]))
	}
	root, started := rootCommand(), false
	root.SetArgs(args)
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return status
	}
	warn(err.Error())
	if _, misused := errors.AsType[usageError](err); misused || !started {
		fmt.Fprintf(os.Stderr, "Run `%s --help` for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "stile",
		Short: "A permission guard for coding agents",
		Long: `stile judges every tool call of a coding agent before it runs. What it proves
harmless runs with no prompt; you get the few decisions that are truly yours.`,
		Example:       "  stile install\n  stile check 'git push --force'",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Set up", []*cobra.Command{installCommand(), importCommand(), uninstallCommand(), doctorCommand(), statusCommand(), statuslineCommand()}},
		{"Decide", []*cobra.Command{checkCommand(), allowCommand(), rulesCommand(), trustCommand(), mcpCommand(), modeCommand(), planCommand(), suggestCommand(), judgeCommand()}},
		{"Contain", []*cobra.Command{workspaceCommand(), runCommand(), undoCommand()}},
		{"Answer and look back", []*cobra.Command{inboxCommand(), approvalsCommand(), memoryCommand(), noticeCommand(), logCommand(), serveCommand(), tokenCommand()}},
		{"Work in a team", []*cobra.Command{connectCommand(), disconnectCommand(), syncCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(hookCommand(), maskCommand(), versionCommand())
	deriveFromUsage(root)
	return root
}
