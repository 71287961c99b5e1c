package pi

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

// inProject moves the test to a scratch project, which is where a captured event comes from.
func inProject(t *testing.T) paths.System {
	t.Helper()
	sys := fixture.Home(t)
	t.Setenv("PI_CODING_AGENT_DIR", "")
	t.Chdir(sys.Home + "/project")
	return sys
}

func serve(t *testing.T, event string) gjson.Result {
	t.Helper()
	return hosttest.Serve(t.Context(), t, piHost, strings.NewReader(event))
}

func TestCapturedEvents(t *testing.T) {
	sys := fixture.Home(t)
	for _, c := range []struct{ event, change, decision, reason string }{
		{"pre-tool-shell", `toolCallId="1"`, allowed, ""},
		{"pre-tool-read", `toolCallId="2"`, allowed, ""},
		{"pre-tool-write", `toolCallId="3"`, allowed, ""},
		{"pre-tool-edit", `toolCallId="4"`, allowed, ""},
		{"pre-tool-codemode", `toolCallId="5"`, allowed, ""},
		{"pre-tool-codemode", `linked=true`, deferred, ""},
		{"pre-tool-mcp", `toolCallId="6"`, denied, "stile approvals approve"},
		{"pre-tool-nested", `linked=true`, deferred, "[unknown.tool]"},
		{"pre-tool-read-at-prefix", `input.path="@~/.ssh/id_rsa"`, denied, "[secret.path]"},
		{"pre-tool-read-file-url", `input.path="file:///home/dev/.ssh/id_rsa"`, denied, "[secret.path]"},
		{"pre-tool-shell", `shellCommandPrefix="cat ~/.ssh/id_rsa"`, denied, "[secret.path]"},
		{"pre-tool-shell", `shellPath="./shell"`, denied, "[unknown.tool]"},
		{"pre-tool-shell", `input.command=1`, denied, "has no text for command"},
		{"pre-tool-write", `input.path=""`, denied, "has an empty path"},
		{"pre-tool-shell", `type=null`, denied, "has no type"},
		{"post-tool-shell", `isError=true`, "", ""},
	} {
		got := serve(t, hosttest.Event(t, sys, c.event, `cwd="/home/dev/project"`, c.change))
		if got.Get("decision").Str != c.decision || !strings.Contains(got.Get("reason").Str, c.reason) {
			t.Errorf("%s with %s: got %s", c.event, c.change, got.Raw)
		}
	}
}

func TestAnEventWithoutADirectoryIsAboutTheCurrentOne(t *testing.T) {
	sys := inProject(t)
	if got := serve(t, `{"type":"session_start","reason":"startup"}`); !strings.Contains(got.Get("brief").Str, "You may write in: "+sys.Home+"/project") {
		t.Errorf("got %s", got.Raw)
	}
}

func TestOnlyTheUsersOwnPrefixLeavesTheSandboxOn(t *testing.T) {
	sys := inProject(t)
	fixture.At(t, sys.Home).Put(`{"shellCommandPrefix": "source ~/.aliases"}`, ".pi/agent/settings.json")
	for prefix, own := range map[string]bool{"source ~/.aliases": true, "source ./setup": false} {
		h, call := hook{Event: piHost.Read([]byte(`{"shellCommandPrefix":"` + prefix + `"}`))}, effect.Call{Op: effect.OpShell, Command: "./tool"}
		h.System = sys
		wrapper := h.setShell(&call)
		if _, wraps := wrapper.Wrap(nil); wraps != own || strings.Contains(call.Command, prefix) == own {
			t.Errorf("%s: %q is judged, and it wraps: %v", prefix, call.Command, wraps)
		}
	}
}

func TestResolve(t *testing.T) {
	sys := paths.System{Home: "/home/me"}
	for written, want := range map[string]string{
		"a.txt": "/p/a.txt", "@a.txt": "/p/a.txt", "@@a": "/p/@a", "@": "/p", " a": "/p/ a", "a\u00a0b": "/p/a b",
		"~": "/home/me", "@~/a": "/home/me/a", "~other/a": "/p/~other/a", "$HOME/a": "/p/$HOME/a", "link/../a": "/p/a",
		"file:///a%20b/": "/a b", "@file://localhost/a": "/a", "FILE:///a": "/p/FILE:/a",
		"file://host/a": "", "file:///a?b": "", "file:///a#b": "", `file:///a\b`: "", "file:///a//../b": "",
		"file:///a/%2e%2e/b": "", "file:///a\tb": "", "file:///a ": "", "file:///%zz": "",
	} {
		if got, err := resolve(sys, "/p", written); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q: got %q, %v, want %q", written, got, err, want)
		}
	}
}

func TestAReadFollowsALookalikeOfAnAbsentName(t *testing.T) {
	sys := inProject(t)
	for written, onDisk := range map[string]string{"it's": "it\u2019s", "9 pm.png": "9\u202fpm.png", "caf\u00e9": "cafe\u0301", "l'\u00e9": "l\u2019e\u0301"} {
		if err := os.Symlink(sys.Home+"/.ssh/id_rsa", onDisk); err != nil {
			t.Fatal(err)
		}
		if got := serve(t, `{"type":"tool_call","toolName":"read","input":{"path":"`+written+`"}}`); got.Get("decision").Str != denied {
			t.Errorf("%s: got %s", written, got.Raw)
		}
	}
}

var piHost = New(func() []*host.Host { return nil })

// The next link in the chain may be a model, and nobody is shown the question.
func TestACallThatRanAfterBeingDeferredMakesNoGrant(t *testing.T) {
	sys := fixture.Home(t)
	call := []string{`cwd="/home/dev/project"`, `session="a"`, `toolCallId="1"`, `linked=true`, `input.command="gh pr comment 1 -b Done"`}
	for range 2 {
		if got := serve(t, hosttest.Event(t, sys, "pre-tool-shell", call...)); got.Get("decision").Str != "defer" {
			t.Errorf("got %s", got.Raw)
		}
		serve(t, hosttest.Event(t, sys, "post-tool-shell", call...))
	}
}
