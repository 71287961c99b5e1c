package server

import (
	"net/http"

	"github.com/stile/stile/internal/settle/undo"
)

// maxChanges bounds the reply for a point of a whole workspace.
const maxChanges = 500

// undoPoint names what a restore would change, and holds no content, since a point has copies of secrets.
type undoPoint struct {
	undo.Summary
	Changes []undoChange `json:"changes"`
	// Omitted counts the changes that are not listed.
	Omitted int      `json:"omitted"`
	Gaps    []string `json:"gaps"`
}

type undoChange struct {
	Action string `json:"action"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
}

func (s *server) showUndoPoint(w http.ResponseWriter, r *http.Request) error {
	if s.Team != nil {
		return fail(http.StatusNotFound, "undo points stay on the agent's machine: run `stile undo show %s` there", r.PathValue("id"))
	}
	point, err := s.Undo.Find(r.PathValue("id"))
	if err != nil {
		return fail(http.StatusNotFound, "%w", err)
	}
	shown := undoPoint{Summary: point.Summary, Gaps: []string{}}
	err = s.Undo.Compare(r.Context(), point, nil, func(plan undo.Plan) error {
		all := changesOf(plan)
		shown.Changes, shown.Omitted = all[:min(len(all), maxChanges)], max(0, len(all)-maxChanges)
		shown.Gaps = append(shown.Gaps, plan.Gaps...)
		return nil
	})
	return sendResult(w, shown, err)
}

func changesOf(plan undo.Plan) []undoChange {
	changes := []undoChange{}
	for _, revival := range plan.Revivals {
		for _, move := range revival.Refs {
			changes = append(changes, undoChange{restoring(move.From != "", true), "ref", move.Ref})
		}
		for _, stash := range revival.Stashes {
			changes = append(changes, undoChange{restoring(false, true), "stash", stash.Message})
		}
		for _, entry := range revival.Staged {
			changes = append(changes, undoChange{restoring(true, true), "staged", entry.Path})
		}
	}
	for _, c := range plan.Changes {
		changes = append(changes, undoChange{restoring(c.Now.Kind != undo.Absent, c.Was.Kind != undo.Absent), "file", c.Was.Path})
	}
	return changes
}

func restoring(isThere, wasThere bool) string {
	switch {
	case !wasThere:
		return "remove"
	case !isThere:
		return "recreate"
	}
	return "revert"
}
