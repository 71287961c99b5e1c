package session

import (
	"os"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A story is a session and one file in its workspace.
type story struct {
	*Session
	t    *testing.T
	file string
}

func (s story) expect(call string, absent bool, others ...effect.Effect) {
	must(s.t, s.Expect(call, append(others, effect.Effect{Kind: effect.Write, Path: s.file, Absent: absent}), s.Made))
}
func (s story) write(text string) { must(s.t, os.WriteFile(s.file, []byte(text), 0o644)) }
func (s story) ran(call string)   { must(s.t, Ran(s.sys, "a", call)) }

func (s story) create() {
	s.expect("create", true)
	s.write("the agent's")
	s.ran("create")
}

func TestMade(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(story)
		want bool
	}{
		"created": {story.create, true},
		"created, then edited by the session": {func(s story) {
			s.create()
			s.expect("edit", false)
			s.write("the agent's again")
			s.ran("edit")
		}, true},
		"there before": {func(s story) {
			s.write("the user's")
			s.expect("edit", false)
			s.write("the user's, edited")
			s.ran("edit")
		}, false},
		"the call was turned down, and the user took the name": {func(s story) {
			s.expect("refused", true)
			s.write("the user's")
			s.ran("another")
		}, false},
		"the call made nothing, and the user took the name": {func(s story) {
			s.expect("failed", true)
			s.ran("failed")
			s.write("the user's")
			s.ran("failed")
		}, false},
		"removed, and the name reused": {func(s story) {
			s.create()
			must(s.t, os.Remove(s.file))
			s.write("the user's!")
		}, false},
		"edited by the user, then by the session": {func(s story) {
			s.create()
			s.write("the user's")
			s.expect("edit", false)
			s.write("the user's, edited")
			s.ran("edit")
		}, false},
		"moved here": {func(s story) {
			s.expect("move", true, effect.Effect{Kind: effect.Delete, Into: s.file})
			s.write("the user's")
			s.ran("move")
		}, false},
		"older than the call": {func(s story) {
			s.expect("script", true)
			s.write("the user's")
			must(s.t, os.Chtimes(s.file, time.Time{}, time.Now().Add(-time.Hour)))
			s.ran("script")
		}, false},
		"created by another session": {func(s story) {
			must(s.t, open(s.t, s.sys, "b", s.Workspace.Root()).Expect("create", []effect.Effect{{Kind: effect.Write, Path: s.file, Absent: true}}, s.Made))
			s.write("another agent's")
			must(s.t, Ran(s.sys, "b", "create"))
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			sys := fixture.Empty(t)
			fixture.At(t, sys.Home).Put("", "project/README.md")
			s := story{open(t, sys, "a", sys.Home+"/project"), t, sys.Home + "/project/notes.txt"}
			c.tell(s)
			if got := open(t, sys, "a", sys.Home).Made(s.file); got != c.want {
				t.Errorf("Made = %v", got)
			}
		})
	}
}
