package opencode

import (
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

const (
	binary     = `/absent/it's "$here"/stile`
	usualPlace = ".config/opencode/plugins/stile.ts"
)

func install(sys paths.System) (host.Setup, error) { return Host.Install(sys, binary) }

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func TestInstallAndUninstall(t *testing.T) {
	for variable, file := range map[string]string{
		"UNRELATED": usualPlace, "XDG_CONFIG_HOME": "moved/opencode/plugins/stile.ts", "OPENCODE_CONFIG_DIR": "moved/plugins/stile.ts",
	} {
		t.Run(variable, func(t *testing.T) {
			sys := fixture.Empty(t)
			t.Setenv(variable, sys.Home+"/moved")
			hosttest.Apply(t, sys, install)
			if text, err := os.ReadFile(sys.Home + "/" + file); !strings.Contains(string(text), `program = "/absent/it's \"$here\"/stile";`) {
				t.Errorf("the plugin does not name the binary (%v)", err)
			}
			wantError(t, Host.Enabled(sys, sys.Home), "")
			if again, err := install(sys); err != nil || len(again.Edits) != 1 || again.Edits[0].Changes() {
				t.Errorf("a second install would change something (%v)", err)
			}
			hosttest.Apply(t, sys, Host.Uninstall)
			hosttest.Apply(t, sys, Host.Uninstall)
			wantError(t, Host.Enabled(sys, sys.Home), "there is no plugin")
		})
	}
}

func TestUninstallRemovesEachCopy(t *testing.T) {
	sys := fixture.Empty(t)
	t.Setenv("OPENCODE_CONFIG_DIR", sys.Home+"/moved")
	fixture.At(t, sys.Home).Put(pluginFor(binary), usualPlace, "moved/plugins/stile.ts")
	hosttest.Apply(t, sys, Host.Uninstall)
	wantError(t, Host.Enabled(sys, sys.Home), "there is no plugin")
}

func TestAnothersFileIsLeftAlone(t *testing.T) {
	sys := fixture.Empty(t)
	fixture.At(t, sys.Home).Put("export {}", usualPlace)
	_, err := install(sys)
	wantError(t, err, "is not stile's plugin")
	_, err = Host.Uninstall(sys)
	wantError(t, err, "is not stile's plugin")
}

func TestWhatSwitchesStileOffIsReported(t *testing.T) {
	sys := fixture.Empty(t)
	put := func(text string) { fixture.At(t, sys.Home).Put(strings.TrimSuffix(text, "\n"), usualPlace) }

	put(pluginFor(binary) + "}")
	wantError(t, Host.Enabled(sys, sys.Home), "was changed")

	put("\ufeff" + strings.ReplaceAll(pluginFor(binary), "\n", "\r\n"))
	wantError(t, Host.Enabled(sys, sys.Home), "")
	wantError(t, Host.Verify(t.Context(), sys, sys.Home), "every call is blocked")

	t.Setenv("OPENCODE_PURE", "1")
	wantError(t, Host.Enabled(sys, sys.Home), "OPENCODE_PURE")
}
