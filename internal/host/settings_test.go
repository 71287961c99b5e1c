package host

import (
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
)

func hookFileWith(t *testing.T, text string) (*Host, paths.System) {
	t.Helper()
	sys := fixture.Empty(t)
	h := &Host{
		Name:     "agent",
		Hooks:    []Hook{{Name: "Before", Suffix: " || echo no >&2"}, {Name: "After"}},
		HookFile: HookFile{Path: func(sys paths.System) string { return sys.Home + "/settings.json" }, TimeoutUnit: time.Second, Comments: true},
	}
	if err := textfile.Replace(h.HookFile.Path(sys), []byte(text)); err != nil {
		t.Fatal(err)
	}
	return h, sys
}

func applied(t *testing.T, sys paths.System, plan func(paths.System) (Setup, error)) Settings {
	t.Helper()
	setup, err := plan(sys)
	if err == nil {
		err = setup.Apply(sys)
	}
	if err != nil {
		t.Fatal(err)
	}
	s, err := ReadCommentedSettings(setup.Edits[0].Path)
	if err != nil {
		t.Fatalf("%v:\n%s", err, setup.Edits[0].After)
	}
	return s
}

func TestCommentsSurviveInstallAndUninstall(t *testing.T) {
	for _, text := range []string{
		"// above {\n{\n  \"a\": 1 // why, \"and\" }\n}\n// below }",
		"{\n  // nothing yet\n}\n",
		"{\n  \"url\": \"http://a/*b\\\\\", /* \"hooks\": {} */\n  \"b\": \"\\\"//\"\n  /*/ last */\n}\n",
		"{\n  \"hooks\": {\n    // mine\n  }\n}\n",
		"{\n  \"hooks\": {\n    \"Before\": [\n      {\"hooks\": [{\"command\": \"other\"}]} // theirs\n      // {\"command\": \"stile hook agent\"}\n    ]\n  }\n}\n",
	} {
		for _, before := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			h, sys := hookFileWith(t, before)
			install := func(sys paths.System) (Setup, error) { return h.Install(sys, "/bin/stile") }
			installed := applied(t, sys, install)
			if _, _, err := h.Installed(sys, func(Hook) bool { return true }); err != nil || !strings.Contains(string(installed), ">&2") {
				t.Errorf("%v:\n%s", err, installed)
			}
			if again := applied(t, sys, install); again != installed {
				t.Errorf("a second install gave:\n%s", again)
			}
			if after := applied(t, sys, h.Uninstall); string(after) != before {
				t.Errorf("got  %q\nwant %q", after, before)
			}
		}
	}
}

func TestUninstallLeavesTheCommentsAroundAHook(t *testing.T) {
	const group = `{"hooks": [{"command": "stile hook agent"}]}`
	for before, want := range map[string]string{
		"[ // a\n" + group + ", 1]":          "[ // a\n 1]",
		"[" + group + " /* a */, /* b */ 1]": "[ /* a */ /* b */ 1]",
		"[1, // a\n" + group + "]":           "[1 // a\n]",
	} {
		h, sys := hookFileWith(t, `{"hooks": {"Before": `+before+`}}`)
		if got := applied(t, sys, h.Uninstall); string(got) != `{"hooks": {"Before": `+want+`}}` {
			t.Errorf("%q became %q", before, got)
		}
	}
}

func TestOnlyCommentsAreForgivenAndOnlyWhereTheHostDoes(t *testing.T) {
	for text, comments := range map[string]bool{"/*\n*/ {\"a\": 1,}": true, "{}\n/* open": true, "{\n// a\n}": false} {
		h, sys := hookFileWith(t, text)
		h.HookFile.Comments = comments
		if _, err := h.Install(sys, "/bin/stile"); err == nil || !strings.Contains(err.Error(), "settings.json:2 is not valid JSON") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
