package pi

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// maxChanges is how many lines of a restore are shown before it is confirmed.
const maxChanges = 12

// undo restores a point once the user has seen what that changes. With no dialog, it only shows.
func (h hook) undo(ctx context.Context, id string) (reply, error) {
	if id == "" {
		points, err := h.undoPoints(ctx)
		if err != nil || points == nil || !h.hasDialogs() {
			return h.print(ctx, "undo")
		}
		if id, err = h.extension.pick(ctx, []string{"Go back to before which call?"}, points, ""); id == "" {
			return reply{}, err
		}
	}
	if !h.hasDialogs() {
		return h.print(ctx, "undo", "show", "--", id)
	}
	// A point that cannot bring back everything fails too, and is still worth restoring.
	changes, err := h.run(ctx, "undo", "show", "--", id)
	if !strings.HasPrefix(changes, "Saved ") {
		return reply{}, err
	}
	lines := shown(changes)
	if more := len(lines) - maxChanges; more > 1 {
		lines = append(lines[:maxChanges], fmt.Sprintf("and %d more, which `stile undo show %s` lists", more, id))
	}
	options := []option{offer("restore", "Restore", ""), offer("cancel", "Cancel", "")}
	if picked, err := h.extension.pick(ctx, lines, options, ""); picked != "restore" {
		return reply{}, err
	}
	return h.print(ctx, "undo", "restore", "--", id)
}

func (h hook) print(ctx context.Context, args ...string) (reply, error) {
	output, err := h.run(ctx, args...)
	return reply{lines: []string{output}}, err
}

func (h hook) undoPoints(ctx context.Context) (points []option, err error) {
	listed, err := h.run(ctx, "undo", "--json")
	for _, point := range gjson.Parse(listed).Get("#(id)#").Array() {
		id := point.Get("id").Str
		points = append(points, offer(id, id+"  "+point.Get("time").Time().Local().Format(time.TimeOnly), point.Get("command").Str))
	}
	return points, err
}
