package guard_test

import (
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/testkit/fixture"
)

// isolate makes a stand-in for a clone of ~/project.
func (d desk) isolate(name string, links ...string) string {
	root := d.sys.Clones + "/project/" + name
	fixture.At(d.t, root).Put("text", "a.txt")
	fixture.At(d.t, root).Git("init")
	must(d.t, session.Profile{Root: root, Origin: d.sys.Home + "/project", Links: links}.Save(d.sys))
	return root
}

func (d desk) setMode(dir string, mode effect.Mode) {
	s, err := session.Peek(d.sys, "", dir)
	must(d.t, err)
	must(d.t, s.SetMode(mode))
}

func TestNoChangeLeavesAJail(t *testing.T) {
	for name, jail := range map[string]func(desk) string{
		"isolated": func(d desk) string { return d.isolate("one") },
		"bypassed": func(d desk) string {
			root := d.isolate("one")
			d.setMode(root, effect.Bypass)
			d.configure("[[rule]]\ncommand = '*'\naction = 'allow'\n[paths]\noutside_write = 'allow'")
			return root
		},
		"preset": func(d desk) string {
			d.Put("preset = 'jail'", "other/.stile.toml")
			return d.sys.Home + "/other"
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			root := jail(d)
			fixture.At(t, root).Link(d.sys.Home+"/outside", "folder-link")
			fixture.At(t, root).Link(d.sys.Home+"/outside/absent.txt", "dangling")
			calls := []stile.Call{}
			for _, path := range []string{"../sibling.txt", root + "-two/a.txt", "folder-link/new.txt", "folder-link/../new.txt", "dangling", "~/project/src/new.go"} {
				calls = append(calls, stile.Call{Dir: root, Tool: "Write", Op: stile.OpWrite, Path: path}, shell(root, "echo text > "+path))
			}
			for _, command := range []string{
				`touch "$(frobnicate)"`, "mv ~/outside/a.txt .", "ln ~/outside/a.txt hard", "echo >> ~/.bashrc", "npm install -g left-pad",
				"git -C ~/project commit -am x", "cd ~/project && git reset --hard", "git -C ~/project branch -D spike", "sh ~/project/scripts/cleanup.sh",
			} {
				calls = append(calls, shell(root, command))
			}
			for _, call := range calls {
				if got := d.guard.Check(t.Context(), call); got.Action != stile.Deny || !strings.Contains(got.Reason, "must stay in: "+root+", the temp folder") {
					t.Errorf("%s: got %s: %s", call.Subject(), got.Action, got.Reason)
				}
			}
			want(t, d.guard.Check(t.Context(), shell(root, "touch new.txt /tmp/new.txt 2>/dev/null; cat ~/project/README.md; git -C ~/project log")), stile.Allow, "")
		})
	}
}

func TestAnAllowedPathOpensNeitherTheOriginalNorAnotherClone(t *testing.T) {
	d := newDesk(t)
	one, two := d.isolate("one"), d.isolate("two")
	d.configure("[paths]\nallow = ['~']")
	want(t, d.judge(shell(one, "touch ~/outside/new.txt")), stile.Allow, "")
	for _, command := range []string{"touch ~/project/new.txt", "touch " + two + "/new.txt", "chmod -R u+w ../..", "git push ~/project HEAD:new", "git push ../two"} {
		want(t, d.judge(shell(one, command)), stile.Deny, effect.OutsideWrite)
	}
}

func TestALinkIsOneWayNotTransitiveAndHoldsAtOnce(t *testing.T) {
	d := newDesk(t)
	one, three := d.isolate("one"), d.isolate("three")
	two := d.isolate("two", three)
	writes := func(from, to string) bool {
		call := shell(from, "touch "+to+"/new.txt")
		call.Session = from
		return d.judge(call).Action.Runs()
	}
	if writes(one, two) {
		t.Error("one writes two before it is linked")
	}
	d.isolate("one", two)
	if !writes(one, two) || !writes(two, three) || writes(two, one) || writes(one, three) {
		t.Errorf("one→two %v, two→three %v, two→one %v, one→three %v", writes(one, two), writes(two, three), writes(two, one), writes(one, three))
	}
	d.isolate("one")
	if writes(one, two) {
		t.Error("one writes two after it is unlinked")
	}
}
