package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/git"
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
		onPoint(&cobra.Command{Use: "show", Short: "List what restoring a point would change", Example: "  stile undo show k3v7"}, showPoint),
		onPoint(&cobra.Command{
			Use: "diff", Short: "Show how restoring a point would change each file", Example: "  stile undo diff k3v7 src",
			Long: "Shows how restoring a point would change each file. Secrets are left out.",
		}, diffPoint),
		onPoint(&cobra.Command{
			Use: "restore", Short: "Put back all of a point, or some files", Example: "  stile undo restore k3v7\n  stile undo restore k3v7 notes.md",
			Long: "Puts back all of a point, or only the files at the paths. What that replaces is\nsaved first, as a new point.",
		}, restorePoint))
	return cmd
}

func (p place) undoStore() undo.Store { return undo.At(p.sys, config.Load(p.sys, p.workspace()).Undo) }

func listsPoints(cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.NoArgs
	asJSON, all := jsonFlag(cmd), cmd.Flags().Bool("all", false, "list the points of every workspace")
	file := cmd.Flags().String("file", "", "list only the points that hold a copy of `PATH`, or of a file under it")
	limit := cmd.Flags().UintP("limit", "n", 20, "show the newest `N` points, or with 0 all; --json has all unless this is given")
	return inPlace(cmd, func(p place, _ []string) error {
		store, here := p.undoStore(), p.sys.Real(p.dir)
		points, unread := store.Points()
		for _, err := range unread {
			warn(err.Error())
		}
		stored := len(points)
		points = slices.DeleteFunc(points, func(point undo.Point) bool {
			return !*all && !point.In(p.sys, here) || *file != "" && !store.Holds(point, p.sys.Abs(here, p.sys.Expand(*file)))
		})
		older := 0
		if *limit > 0 && (!*asJSON || cmd.Flags().Changed("limit")) {
			older = max(0, len(points)-int(*limit))
		}
		points = points[:len(points)-older]
		switch {
		case *asJSON:
			return printJSON(summaries(points))
		case stored == 0:
			say("There are no undo points.")
		case len(points) == 0 && *file != "":
			say("No undo point holds a copy of %s.", *file)
		case len(points) == 0:
			say("There are no undo points for this folder. `stile undo --all` lists the others.")
		}
		p.printPoints(points, *all)
		if older > 0 {
			say("… and %s. Narrow them with --file PATH, or list all with -n 0.", counted(older, "older point"))
		}
		return nil
	})
}

func summaries(points []undo.Point) []undo.Summary {
	listed := []undo.Summary{}
	for _, point := range points {
		listed = append(listed, point.Summary)
	}
	return listed
}

func (p place) printPoints(points []undo.Point, withWorkspace bool) {
	var rows [][]string
	for _, point := range points {
		row := []string{point.ID, point.Time.Local().Format(time.DateTime), undo.Bytes(point.Size)}
		if withWorkspace {
			row = append(row, p.sys.Abbreviate(point.Roots[0]))
		}
		rows = append(rows, append(row, point.Command))
	}
	printTable(rows, -1)
}

// A pick is a point, and the paths in it that a command is about.
type pick struct {
	place
	store undo.Store
	point undo.Point
	only  []string
}

func onPoint(cmd *cobra.Command, run func(context.Context, pick) error) *cobra.Command {
	cmd.Use += " ID [PATH...]"
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("name a point, or `last`; `stile undo` lists them")
		}
		return nil
	}
	return inPlace(cmd, func(p place, args []string) (err error) {
		picked := pick{place: p, store: p.undoStore()}
		if args[0] == "last" {
			picked.point, err = picked.store.Last(p.sys.Real(p.dir))
		} else {
			picked.point, err = picked.store.Find(args[0])
		}
		if err != nil {
			return err
		}
		for _, name := range args[1:] {
			picked.only = append(picked.only, p.sys.Abs(p.sys.Real(p.dir), p.sys.Expand(name)))
		}
		return run(cmd.Context(), picked)
	})
}

// name spells a path from the current folder, if it lies there.
func (p pick) name(path string) string {
	if name, ok := p.sys.Rel(path, p.sys.Real(p.dir)); ok && name != "" {
		return name
	}
	return p.sys.Abbreviate(path)
}

func showPoint(ctx context.Context, p pick) error {
	say("Saved %s, before: %s", p.point.Time.Local().Format(time.DateTime), p.point.Command)
	return p.store.Compare(ctx, p.point, p.only, p.printPlan)
}

func restorePoint(ctx context.Context, p pick) error {
	plan, replaced, err := p.store.Restore(ctx, p.point, p.only)
	if err == nil {
		err = p.printPlan(plan)
	}
	if replaced != "" {
		say("What this replaced is saved as %s.", replaced)
	}
	return err
}

func (p pick) printPlan(plan undo.Plan) error {
	var rows [][]string
	for _, c := range plan.Changes {
		name, verb := p.name(c.Was.Path), "replace"
		switch {
		case c.Was.Kind == undo.Absent:
			verb = "remove"
		case c.Now.Kind == undo.Absent:
			verb = "bring back"
		}
		if c.Was.Kind == undo.Folder {
			name += "/"
		}
		rows = append(rows, []string{verb, name})
	}
	printTable(append(rows, p.revivalRows(plan)...), -1)
	return p.conclude(plan)
}

func (p pick) revivalRows(plan undo.Plan) (rows [][]string) {
	for _, revival := range plan.Revivals {
		for _, entry := range revival.Staged {
			rows = append(rows, []string{"stage", p.name(entry.Path)})
		}
		for _, stash := range revival.Stashes {
			rows = append(rows, []string{"bring back", "stash " + stash.Message})
		}
		for _, move := range revival.Refs {
			ref := strings.NewReplacer(git.Heads, "branch ", git.Tags, "tag ").Replace(move.Ref)
			if move.From == "" {
				rows = append(rows, []string{"bring back", fmt.Sprintf("%s at %.8s", ref, move.To)})
			} else {
				rows = append(rows, []string{"move", fmt.Sprintf("%s from %.8s to %.8s", ref, move.From, move.To)})
			}
		}
	}
	return rows
}

// conclude fails if the point cannot bring everything back.
func (p pick) conclude(plan undo.Plan) error {
	for _, gap := range plan.Gaps {
		warn("cannot bring back " + gap)
	}
	var disposed []string
	for _, name := range plan.Disposed {
		disposed = append(disposed, p.name(name))
	}
	if len(disposed) > 0 {
		say("Gone, and not saved since a tool makes it again: %s.", strings.Join(abridge(disposed), ", "))
	}
	switch {
	case len(plan.Gaps) > 0:
		return exitFailed
	case plan.Empty() && len(p.only) > 0:
		say("The point holds nothing at those paths that differs from what is there now.")
	case plan.Empty():
		say("All that the point holds is as it was.")
	}
	return nil
}
