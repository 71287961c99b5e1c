package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/ui/actions"
)

func undoCommand() *cobra.Command {
	cmd := listsPoints(&cobra.Command{
		Use:   "undo",
		Short: "Bring back what a call deleted or overwrote",
		Long: `Lists this workspace's undo points, newest first, each with the call that
followed it. An ID may be any start of a point's id that no other has, or
"last" for the newest point of this workspace.`,
		Example: "  stile undo\n  stile undo diff k3v7\n  stile undo restore last",
	})
	cmd.AddCommand(
		listsPoints(&cobra.Command{Use: "list", Short: "List the undo points", Example: "  stile undo list --all --json"}),
		onPoint(&cobra.Command{Use: "show", Short: "List what restoring a point would change", Example: "  stile undo show k3v7"}, actions.Selection.Show),
		onPoint(&cobra.Command{
			Use: "diff", Short: "Show how restoring a point would change each file", Example: "  stile undo diff k3v7 src",
			Long: "Shows how restoring a point would change each file. Secrets are left out.",
		}, actions.Selection.Diff),
		onPoint(&cobra.Command{
			Use: "restore", Short: "Put back all of a point, or some files", Example: "  stile undo restore k3v7\n  stile undo restore k3v7 notes.md",
			Long: "Puts back all of a point, or only the files at the paths. What that replaces is\nsaved first, as a new point.",
		}, actions.Selection.Restore))
	return cmd
}

func listsPoints(cmd *cobra.Command) *cobra.Command {
	asJSON, all := jsonFlag(cmd), cmd.Flags().Bool("all", false, "list the points of every workspace")
	file := cmd.Flags().String("file", "", "list only the points that hold a copy of `PATH`, or of a file under it")
	limit := cmd.Flags().UintP("limit", "n", actions.DefaultUndoLimit, "show the newest `N` points, or with 0 all; --json has all unless this is given")
	return inPlace(cmd, func(p place, _ []string) error {
		if *asJSON && !cmd.Flags().Changed("limit") {
			*limit = 0
		}
		points, out := actions.OpenUndo(p.sys, p.dir).List(actions.UndoFilter{AllWorkspaces: *all, File: *file, Limit: *limit})
		if *asJSON {
			return show(actions.Output{Warnings: out.Warnings}, printJSON(points))
		}
		return show(out, nil)
	})
}

func onPoint(cmd *cobra.Command, run func(actions.Selection, context.Context) (actions.Output, error)) *cobra.Command {
	cmd.Use += " ID [PATH...]"
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("name a point, or `last`; `stile undo` lists them")
		}
		return nil
	}
	return inPlace(cmd, func(p place, args []string) error {
		selected, err := actions.OpenUndo(p.sys, p.dir).Select(args[0], args[1:])
		if err != nil {
			return err
		}
		return show(run(selected, cmd.Context()))
	})
}
