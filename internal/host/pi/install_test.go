package pi

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

const binary = `/opt/my "tools" = <a>/stile`

func install(sys paths.System) (host.Setup, error) { return piHost.Install(sys, binary) }

func TestInstallAndUninstall(t *testing.T) {
	sys := inProject(t)
	t.Setenv("PI_CODING_AGENT_DIR", "~/elsewhere")
	folder := sys.Home + "/elsewhere/extensions/stile"
	if piHost.Enabled(sys, "") == nil {
		t.Error("it is enabled before it is installed")
	}
	hosttest.Apply(t, sys, install)
	if err := piHost.Enabled(sys, ""); err != nil || installedBinary(sys) != binary || !host.Exists(folder+"/index.ts") {
		t.Errorf("it runs %q: %v", installedBinary(sys), err)
	}
	if again, err := install(sys); err != nil || slices.ContainsFunc(again.Edits, host.Edit.Changes) {
		t.Errorf("installing again changes something: %v", err)
	}
	hosttest.Apply(t, sys, piHost.Uninstall)
	if host.Exists(folder) || !host.Exists(path.Dir(folder)) {
		t.Error("uninstalling should remove stile's folder and no other")
	}

	hosttest.Apply(t, sys, install)
	fixture.At(t, folder).Put("mine", "notes.md")
	hosttest.Apply(t, sys, piHost.Uninstall)
	if host.Exists(folder+"/index.ts") || !host.Exists(folder+"/notes.md") {
		t.Error("uninstalling should remove stile's files and no other")
	}
}

func TestOffSwitches(t *testing.T) {
	for _, c := range []struct{ file, text, fault string }{
		{"extensions/stile/hook.ts", "// nothing", "hook.ts is missing, changed"},
		{"extensions/stile/package.json", "{}", "something else"},
		{"settings.json", `{"extensions": ["-extensions/stile/index.ts"]}`, "switches stile off"},
		{"settings.json", `{"extensions": ["!extensions/**"]}`, "switches stile off"},
		{"settings.json", `{"extensions": ["!*", "+./extensions/stile/index.ts"]}`, ""},
		{"settings.json", `{"extensions": ["", "-builtin:mcp", "!other.ts"]}`, ""},
	} {
		t.Run(c.text, func(t *testing.T) {
			sys := inProject(t)
			hosttest.Apply(t, sys, install)
			fixture.At(t, agentpaths.Pi.Dir(sys)).Put(c.text, c.file)
			if err := piHost.Enabled(sys, ""); (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
				t.Errorf("got %v, want %q", err, c.fault)
			}
		})
	}
}
