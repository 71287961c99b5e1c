package codex

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func TestHashOfAHookThatCodexHasHashed(t *testing.T) {
	hook := gjson.Parse(`{"type":"command","command":"cat >> $HOME/events; echo >> $HOME/events; env > $HOME/env; cat /proc/$PPID/cmdline >> $HOME/env",` +
		`"timeout":600,"onFailure":"block"}`)
	if got := hashOf("pre_tool_use", hook); got != "sha256:75438cd065b2ce051e9799d48d89f39111224b8a2d57016f950eed67b80aab66" {
		t.Errorf("got %s", got)
	}
}

func TestEnabled(t *testing.T) {
	s := newScene(t)
	t.Setenv("CODEX_HOME", s.sys.Home+"/moved")
	const theirs = `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"true"}]}]}}`
	s.home.Put(theirs, "moved/hooks.json")
	install := func(sys paths.System) (host.Setup, error) { return Host.Install(sys, "/opt/stile") }
	hosttest.Apply(t, s.sys, install)
	file := hooksFile(s.sys)
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	installed, trust := string(text), ""
	for _, event := range Host.Hooks {
		label := snakeCase(event.Name)
		trust += fmt.Sprintf("[hooks.state.'%s:%s:0:0']\ntrusted_hash = %q\n", file, label, hashOf(label, gjson.Get(installed, "hooks."+event.Name+".0.hooks.0")))
	}

	for _, c := range []struct{ hooks, user, project, want string }{
		{theirs, trust, "", "has no stile hook"},
		{installed, "", "", "PreToolUse hook is not trusted"},
		{strings.ReplaceAll(installed, "/opt/", "/usr/bin/"), trust, "", "not trusted"},
		{installed, trust + "enabled = false", "", "SessionStart hook is switched off"},
		{installed, "features.hooks = false\n" + trust, "", "turns hooks off"},
		{installed, trust, "[features]\ncodex_hooks = false", "project/.codex/config.toml turns hooks off"},
		{installed, trust, "[features", "cannot be read"},
		{"\ufeff" + installed, trust, "", "byte order mark"},
		{`{"note":1,` + installed[1:], trust, "", `the key "note"`},
		{strings.Replace(installed, `"command","command":"true"`, `"http"`, 1), trust, "", "an http hook"},
		{installed, "\ufeff# mine\r\n" + trust, "features.hooks = true", "<nil>"},
	} {
		s.home.Put(c.hooks, "moved/hooks.json")
		s.home.Put(c.user, "moved/config.toml")
		s.home.Put(c.project, "project/.codex/config.toml")
		if got := fmt.Sprint(Host.Enabled(s.sys, s.sys.Home+"/project/src")); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}

	if again, err := install(s.sys); err != nil || again.Edits[0].Changes() || again.Advice != "" {
		t.Errorf("installing again: %+v, %v", again, err)
	}
	hosttest.Apply(t, s.sys, Host.Uninstall)
	if left, err := os.ReadFile(file); err != nil || gjson.GetBytes(left, "@ugly").Raw != theirs {
		t.Errorf("uninstall left %s, %v", left, err)
	}
}
