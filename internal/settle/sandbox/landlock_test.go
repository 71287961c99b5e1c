//go:build unix

package sandbox

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestLandlocksRulesOpenAllButWhatIsGuardedOutside(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Config).Put("paths.allow = ['~/.config']", "config.toml")
	fixture.At(t, sys.Home).Put("text", ".config/tool/a", ".local/state/stile/a")
	layout := mustLayOut(t, sys)
	layout.weaken()
	rules := layout.rules()
	for want, names := range map[policy.Access]string{
		policy.Writable: "project/new project/.env project/.git/config",
		policy.ReadOnly: "outside/a.txt outside/new .bashrc .config/stile/config.toml .config/stile/new",
		policy.Hidden:   ".ssh/id_rsa .ssh/new .config/gh/hosts.yml .local/state/stile/a",
	} {
		for name := range strings.FieldsSeq(names) {
			got := policy.Hidden
			for _, r := range rules {
				if sys.Within(sys.Home+"/"+name, string(r.Path)) {
					got = max(got, r.Access)
				}
			}
			if got != want {
				t.Errorf("~/%s has access %d, want %d", name, got, want)
			}
		}
	}
}

func TestWithoutOverlaysDownloadsMoveButProductsDoNot(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Put("# mine", ".cargo/config.toml")
	layout := mustLayOut(t, sys)
	if moved, err := layout.addCaches(sys, nil, false); err != nil || getenv(moved, "GOPATH") != "" {
		t.Errorf("a call that cannot download got %q, %v", moved, err)
	}
	layout.spec.Registries = true
	moved, err := layout.addCaches(sys, nil, false)
	if err != nil || layout.above(getenv(moved, "GOPATH")).access != policy.Writable || getenv(moved, "GOBIN") != sys.Home+"/go/bin" {
		t.Errorf("got %q, %v", moved, err)
	}
	if text, err := os.ReadFile(getenv(moved, "CARGO_HOME") + "/config.toml"); string(text) != "# mine\n" {
		t.Errorf("cargo's settings are %q, %v", text, err)
	}
}

func TestSeatbeltOpensOnlyThePortsThatACallMayUse(t *testing.T) {
	for want, spec := range map[string]Spec{
		"":                          {},
		`remote ip "localhost:5432`: {Grants: []effect.Grant{effect.Port(5432)}},
		`remote ip "localhost:*`:    {Services: true},
	} {
		if rules := seatbeltPorts(spec); !strings.Contains(rules, want) || strings.Count(rules, "network-outbound") != min(len(want), 1) {
			t.Errorf("%+v gets:\n%s", spec, rules)
		}
	}
}

func TestTheSelfTestWantsWorkAsWellAsWalls(t *testing.T) {
	scene := trial{scratch: t.TempDir()}
	fixture.At(t, scene.scratch).Put("text", "home/project/a", "tmp/a")
	var chores []string
	for _, a := range scene.chores(t.Context()) {
		chores = append(chores, a.what)
	}
	for _, c := range []struct {
		worked, excused []string
		fault           string
	}{
		{chores, nil, ""},
		{nil, nil, "could not write its workspace"},
		{chores[:len(chores)-1], nil, "could not " + ownListener},
		{slices.Concat(chores, []string{reachPort}), nil, "could " + reachPort},
		{slices.Concat(chores, []string{reachPort}), []string{reachPort}, ""},
	} {
		if err := scene.judge(t.Context(), c.worked, c.excused); (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
