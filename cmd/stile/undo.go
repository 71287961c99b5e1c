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
	"github.com/stile/stile/internal/git"
	"github.com/stile/stile/internal/undo"
)

func undoCommand() *cobra.Command {
	cmd := listsPoints(&cobra.Command{
		Use:   "undo",
		Short: "Bring back what a call deleted or overwrote",
		Long: `Lists this workspace's undo points, newest first, each with the call that
followed it. An ID may be any start of a point's id that no other has.`,
		Example: "  stile undo\n  stile undo diff k3v7\n  stile undo restore k3v7",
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
	return inPlace(cmd, func(p place, _ []string) error {
		points, unread := p.undoStore().Points()
		for _, err := range unread {
			warn(err.Error())
		}
		here := p.sys.Real(p.dir)
		listed, rows := []undo.Summary{}, [][]string{}
		for _, point := range points {
			row := []string{point.ID, point.Time.Local().Format(time.DateTime), undo.Bytes(point.Size)}
			if *all {
				row = append(row, p.sys.Abbreviate(point.Roots[0]))
			} else if !slices.ContainsFunc(point.Roots, func(root string) bool { return p.sys.Within(here, root) }) {
				continue
			}
			listed, rows = append(listed, point.Summary), append(rows, append(row, point.Command))
		}
		switch {
		case *asJSON:
			return printJSON(listed)
		case len(points) == 0:
			say("There are no undo points.")
		case len(listed) == 0:
			say("There are no undo points for this folder. `stile undo --all` lists the others.")
		}
		printTable(rows, -1)
		return nil
	})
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
			return errors.New("name a point; `stile undo` lists them")
		}
		return nil
	}
	return inPlace(cmd, func(p place, args []string) (err error) {
		picked := pick{place: p, store: p.undoStore()}
		if picked.point, err = picked.store.Find(args[0]); err != nil {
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
