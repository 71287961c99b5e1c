package server

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestAnEntryLeadsToItsUndoPoint(t *testing.T) {
	s := newSite(t)
	project := fixture.At(t, s.sys.Home+"/project")
	project.Git("init")
	project.Put("private words", "a.txt", "b.txt")
	s.check(shell("rm a.txt b.txt")).has("effects.#.loss.files", "[1,1]")
	point := "/api/undo/" + s.get("/api/audit").field("entries.0.metadata.undo")
	s.get(point).has("data.command", "rm a.txt b.txt").has("data.files", "2").has("data.changes", "[]")

	must(t, os.Remove(s.sys.Home+"/project/a.txt"))
	project.Put("other words", "b.txt")
	got := s.get(point).has("data.changes",
		`[{"action":"recreate","kind":"file","name":"~/project/a.txt"},{"action":"revert","kind":"file","name":"~/project/b.txt"}]`)
	if strings.Contains(got.body, "words") {
		t.Errorf("the reply holds content: %s", got.body)
	}
	s.do("GET /api/undo/none", "").fails(http.StatusNotFound, "there is no undo point")
}
