package gemini

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func install(sys paths.System) (host.Setup, error) { return Host.Install(sys, "/opt/stile") }

func TestTheHookWaitsInMillisecondsAndFailsClosed(t *testing.T) {
	a := newAgent(t)
	hosttest.Apply(t, a.sys, install)
	s, err := host.ReadSettings(userSettings(a.sys))
	must(t, err)
	if hook := s.Get("hooks.BeforeTool.0.hooks.0"); hook.Get("timeout").Int() != 600_000 || !strings.HasSuffix(hook.Get("command").Str, "exit 2; }") {
		t.Errorf("installed:\n%s", s)
	}
}

func TestEachOffSwitchIsReported(t *testing.T) {
	const project, trust = "project/.gemini/settings.json", ".gemini/trustedFolders.json"
	for _, c := range []struct{ file, text, want string }{
		{project, `{"hooksConfig": {"enabled": true, "disabled": ["other"]}} // fine`, ""},
		{project, `{"hooksConfig": {"enabled": false}}`, "sets hooksConfig.enabled to false"},
		{"system/settings.json", `{"hooksConfig": {"enabled": "$OFF"}}`, "sets hooksConfig.enabled"},
		{project, `{"hooksConfig": {"disabled": ["stile"]}}`, "hooksConfig.disabled"},
		{project, `{"hooks": null}`, "sets hooks to null"},
		{"project/.env", "# BASH_ENV=a\nKEY=XDG_STATE_HOME", ""},
		{"project/.env", "KEY=a\r\nexport BASH_ENV=a", ".env sets BASH_ENV"},
		{"project/.gemini/.env", "XDG_STATE_HOME: /a", ".gemini/.env sets XDG_STATE_HOME"},
		{trust, `{}`, "does not trust"},
		{trust, `{"HOME/project/src": "TRUST_PARENT"}`, ""},
		{trust, `{"HOME": "TRUST_FOLDER", "HOME/project": "DO_NOT_TRUST"}`, "does not trust"},
		{".gemini/settings.json", "{}", "has no stile hook"},
	} {
		a := newAgent(t)
		hosttest.Apply(t, a.sys, install)
		home := fixture.At(t, a.sys.Home)
		home.Put(fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, a.sys.Home), trust)
		home.Put(strings.ReplaceAll(c.text, `"HOME`, `"`+a.sys.Home), c.file)
		if err := Host.Enabled(a.sys, a.sys.Home+"/project"); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s with %s: got %v, want %q", c.file, c.text, err, c.want)
		}
	}
}
