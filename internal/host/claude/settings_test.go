package claude

import (
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func install(sys paths.System) (host.Setup, error) { return Host.Install(sys, "/opt/my tools/stile") }

func apply(t *testing.T, sys paths.System, plan func(paths.System) (host.Setup, error)) host.Settings {
	t.Helper()
	hosttest.Apply(t, sys, plan)
	after, err := host.ReadSettings(userSettings(sys))
	must(t, err)
	return after
}

func withSettings(t *testing.T, text string) paths.System {
	t.Helper()
	sys := fixture.Empty(t)
	must(t, textfile.Replace(userSettings(sys), []byte(text)))
	return sys
}

const othersHooks = `{
	"model": "opus",
	"hooks": {
		"PreToolUse": [
			{"matcher": "Bash", "hooks": [{"type": "command", "command": "other-guard hook claude"}]}
		],
		"Stop": [{"hooks": [{"type": "command", "command": "say done && echo <é>"}]}]
	},
	"big": 12345678901234567890
}
`

func TestInstallIsIdempotentAndUninstallUndoesIt(t *testing.T) {
	for _, before := range []string{"{}\n", `{"model":"opus"}`, othersHooks, strings.ReplaceAll(othersHooks, "\n", "\r\n")} {
		sys := withSettings(t, before)
		installed := apply(t, sys, install)
		hook := installed.Get("hooks.PreToolUse|@reverse|0.hooks.0")
		if hook.Get("command").Str != "'/opt/my tools/stile' hook claude" || hook.Get("onFailure").Str != "block" {
			t.Errorf("installed:\n%s", installed)
		}
		if crlf := strings.Count(string(installed), "\r\n"); crlf > 0 && crlf != strings.Count(string(installed), "\n") {
			t.Errorf("the line endings are mixed: %q", installed)
		}
		if again := apply(t, sys, install); again != installed {
			t.Errorf("a second install gave:\n%s", again)
		}
		if after := apply(t, sys, Host.Uninstall); string(after) != before {
			t.Errorf("got  %q\nwant %q", after, before)
		}
	}
}

func TestInstallMendsAnOldOrWeakenedHook(t *testing.T) {
	sys := withSettings(t, `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
		{"type": "command", "command": "/old/stile hook claude", "async": true},
		{"type": "command", "command": "other"}]}]}}`)
	got := apply(t, sys, install).Get("hooks.PreToolUse.#.hooks.#.command").Raw
	if want := `[["other"],["'/opt/my tools/stile' hook claude"]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInstallKeepsALinkAndAMode(t *testing.T) {
	sys := fixture.Empty(t)
	home := fixture.At(t, sys.Home)
	home.Put("{}", "dotfiles/claude.json", ".claude/other")
	home.Link("../dotfiles/claude.json", ".claude/settings.json")
	must(t, os.Chmod(sys.Home+"/dotfiles/claude.json", 0o640))
	apply(t, sys, install)
	info, err := os.Lstat(sys.Home + "/dotfiles/claude.json")
	must(t, err)
	if info.Size() < 100 || info.Mode() != 0o640 {
		t.Errorf("the link's target has %d bytes and the mode %v", info.Size(), info.Mode())
	}
}

func TestSettingsThatMakeNoSenseAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"a\": 1,\n}":               "settings.json:3 is not valid JSON",
		"[]":                            "does not hold a JSON object",
		`{"hooks": []}`:                 "hooks is not an object",
		`{"hooks": {"PreToolUse": {}}}`: "hooks.PreToolUse is not a list",
		`{"hooks": {}, "hooks": {}}`:    `sets "hooks" twice`,
	} {
		if _, err := install(withSettings(t, text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %s", text, err, cause)
		}
	}
}
