package host

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
)

func hookFile(t *testing.T, text string) HookFile {
	t.Helper()
	sys := fixture.Empty(t)
	f := HookFile{System: sys, Path: sys.Home + "/settings.json", Host: "agent", Comments: true,
		Events: []Event{{Name: "Before", Suffix: " || echo no >&2"}, {Name: "After"}}}
	if err := textfile.Replace(f.Path, []byte(text)); err != nil {
		t.Fatal(err)
	}
	return f
}

func applied(t *testing.T, f HookFile, plan func() (Setup, error)) Settings {
	t.Helper()
	setup, err := plan()
	if err == nil {
		err = setup.Edits[0].Apply(f.System)
	}
	if err != nil {
		t.Fatal(err)
	}
	s, err := ReadCommentedSettings(f.Path)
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
			f := hookFile(t, before)
			install := func() (Setup, error) { return f.Install("/bin/stile") }
			installed := applied(t, f, install)
			if _, err := f.Installed(installed, "Before", "After"); err != nil || !strings.Contains(string(installed), ">&2") {
				t.Errorf("%v:\n%s", err, installed)
			}
			if again := applied(t, f, install); again != installed {
				t.Errorf("a second install gave:\n%s", again)
			}
			if after := applied(t, f, f.Uninstall); string(after) != before {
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
		f := hookFile(t, `{"hooks": {"Before": `+before+`}}`)
		if got := applied(t, f, f.Uninstall); string(got) != `{"hooks": {"Before": `+want+`}}` {
			t.Errorf("%q became %q", before, got)
		}
	}
}

func TestOnlyCommentsAreForgivenAndOnlyWhereTheHostDoes(t *testing.T) {
	for text, comments := range map[string]bool{"/*\n*/ {\"a\": 1,}": true, "{}\n/* open": true, "{\n// a\n}": false} {
		f := hookFile(t, text)
		f.Comments = comments
		if _, err := f.Install("/bin/stile"); err == nil || !strings.Contains(err.Error(), "settings.json:2 is not valid JSON") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
