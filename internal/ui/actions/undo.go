package actions

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
)

// Undo is the undo points as seen from one folder.
type Undo struct {
	sys   paths.System
	dir   string // with symlinks resolved
	store undo.Store
}

// OpenUndo reads the settings that hold in dir.
func OpenUndo(sys paths.System, dir string) Undo {
	return Undo{sys, sys.Real(dir), undo.At(sys, config.Load(sys, session.Discover(sys, dir)).Undo)}
}

// DefaultUndoLimit is how many points a listing shows unless told otherwise.
const DefaultUndoLimit = 20

// An UndoFilter narrows a listing. The zero value lists all points of the folder's workspace.
type UndoFilter struct {
	AllWorkspaces bool
	// File keeps only the points that hold a copy of that path, or of a file under it.
	File string
	// Limit keeps only so many of the newest points, unless it is 0.
	Limit uint
}

// List returns the points, newest first, and their listing.
func (u Undo) List(filter UndoFilter) (summaries []undo.Summary, out Output) {
	points, damaged := u.store.Points()
	for _, err := range damaged {
		out.warn(err.Error())
	}
	stored := len(points)
	points = slices.DeleteFunc(points, func(point undo.Point) bool {
		return !filter.AllWorkspaces && !point.In(u.sys, u.dir) || filter.File != "" && !u.store.Holds(point, u.path(filter.File))
	})
	switch {
	case stored == 0:
		out.say("There are no undo points.")
	case len(points) == 0 && filter.File != "":
		out.say("No undo point holds a copy of %s.", filter.File)
	case len(points) == 0:
		out.say("There are no undo points for this folder. `stile undo --all` lists the others.")
	}
	older := 0
	if filter.Limit > 0 {
		older = max(0, len(points)-int(filter.Limit))
	}
	summaries = []undo.Summary{}
	var rows [][]string
	for _, point := range points[:len(points)-older] {
		row := []string{point.ID, point.Time.Local().Format(time.DateTime), undo.Bytes(point.Size)}
		if filter.AllWorkspaces {
			row = append(row, u.sys.Abbreviate(point.Roots[0]))
		}
		summaries, rows = append(summaries, point.Summary), append(rows, append(row, point.Command))
	}
	out.table(rows)
	if older > 0 {
		out.say("… and %s. Narrow them with --file PATH, or list all with -n 0.", Counted(older, "older point"))
	}
	return summaries, out
}

func (u Undo) path(typed string) string { return u.sys.Abs(u.dir, u.sys.Expand(typed)) }

// A Selection is a point, and the paths in it that an action is about.
type Selection struct {
	Undo
	point undo.Point
	only  []string
}

// Select finds a point by a start of its id, or by "last". With no paths, all of it is selected.
func (u Undo) Select(id string, only []string) (s Selection, err error) {
	s.Undo = u
	for _, typed := range only {
		s.only = append(s.only, u.path(typed))
	}
	if id == "last" {
		s.point, err = u.store.Last(u.dir)
	} else {
		s.point, err = u.store.Find(id)
	}
	return s, err
}

// Show lists what restoring would change.
func (s Selection) Show(ctx context.Context) (out Output, err error) {
	out.say("Saved %s, before: %s", s.point.Time.Local().Format(time.DateTime), s.point.Command)
	err = s.store.Compare(ctx, s.point, s.only, func(plan undo.Plan) error {
		s.describe(&out, plan)
		return nil
	})
	return out, err
}

// Restore puts the files back, and first saves what that replaces.
func (s Selection) Restore(ctx context.Context) (out Output, err error) {
	plan, replaced, err := s.store.Restore(ctx, s.point, s.only)
	if err == nil {
		s.describe(&out, plan)
	}
	if replaced != "" {
		out.say("What this replaced is saved as %s.", replaced)
	}
	return out, err
}

// name spells a path from the current folder, if it lies there.
func (s Selection) name(path string) string {
	if name, ok := s.sys.Rel(path, s.dir); ok && name != "" {
		return name
	}
	return s.sys.Abbreviate(path)
}

func (s Selection) describe(out *Output, plan undo.Plan) {
	var rows [][]string
	for _, c := range plan.Changes {
		name, verb := s.name(c.Was.Path), "replace"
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
	out.table(append(rows, s.revivalRows(plan)...))
	s.conclude(out, plan)
}

func (s Selection) revivalRows(plan undo.Plan) (rows [][]string) {
	for _, revival := range plan.Revivals {
		for _, entry := range revival.Staged {
			rows = append(rows, []string{"stage", s.name(entry.Path)})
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

// conclude says what the point cannot bring back, which is a failure.
func (s Selection) conclude(out *Output, plan undo.Plan) {
	for _, gap := range plan.Gaps {
		out.warn("cannot bring back " + gap)
	}
	var disposed []string
	for _, name := range plan.Disposed {
		disposed = append(disposed, s.name(name))
	}
	if len(disposed) > 0 {
		out.say("Gone, and not saved since a tool makes it again: %s.", strings.Join(Abridge(disposed), ", "))
	}
	switch {
	case len(plan.Gaps) > 0:
		out.Failed = true
	case plan.Empty() && len(s.only) > 0:
		out.say("The point holds nothing at those paths that differs from what is there now.")
	case plan.Empty():
		out.say("All that the point holds is as it was.")
	}
}
