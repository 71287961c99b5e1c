//go:build unix

package sandbox

import (
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

func projectLayout(t *testing.T, sys paths.System) (*Layout, error) {
	t.Helper()
	workspace := effect.Workspace{Roots: []string{sys.Home + "/project"}}
	return layOut(t.Context(), Spec{System: sys, Workspace: workspace, Config: config.Load(sys, workspace)})
}

func mustLayOut(t *testing.T, sys paths.System) *Layout {
	t.Helper()
	layout, err := projectLayout(t, sys)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func TestMountsFollowThePolicy(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Config).Put("[paths]\nallow = ['~/Documents', '~/.config']\ndeny = ['~/Documents/old']\nprotected = ['~/project/docs']", "config.toml")
	layout := mustLayOut(t, sys)
	for want, names := range map[policy.Access]string{
		policy.Writable: "project/src/new.go project/.env.example project/build Documents/a.txt",
		policy.ReadOnly: "outside/a.txt .bashrc project/.git/config project/.claude/new project/.stile.toml project/docs/a .config/stile",
		policy.Hidden:   ".ssh/id_rsa .aws/config .config/gh/hosts.yml project/.env project/certs/server.key Documents/old/a.txt",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := layout.above(sys.Home + "/" + name).access; got != want {
				t.Errorf("~/%s has access %d, want %d", name, got, want)
			}
		}
	}
	if pins := layout.pins(); !slices.Contains(pins, sys.Home+"/project/certs") {
		t.Errorf("a secret's folder can be moved: the pins are %q", pins)
	}
}

func TestAKnownEffectMustWorkInside(t *testing.T) {
	sys := fixture.Home(t)
	layout := mustLayOut(t, sys)
	for _, c := range []struct {
		kind effect.Kind
		name string
		want bool
	}{{effect.Write, "project/new", true}, {effect.Read, "outside/a.txt", true}, {effect.Write, "project/.claude/notes.md", false}, {effect.List, ".ssh", false}} {
		if got := layout.Admits([]effect.Verdict{{Effect: effect.Effect{Kind: c.kind, Path: sys.Home + "/" + c.name}}}); got != c.want {
			t.Errorf("%s ~/%s is admitted: %v", c.kind, c.name, got)
		}
	}
}

func TestWithoutOverlaysCachesMoveToAPrivateFolder(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Put("entry", ".npm/a")
	layout := mustLayOut(t, sys)
	moved, err := layout.addCaches(sys, nil, false)
	at := slices.IndexFunc(moved, func(v string) bool { return strings.HasPrefix(v, "npm_config_cache=") })
	if err != nil || at < 0 {
		t.Fatalf("got %q, %v", moved, err)
	}
	private := strings.TrimPrefix(moved[at], "npm_config_cache=")
	if layout.above(private).access != policy.Writable || layout.above(sys.Home+"/.npm").access != policy.ReadOnly {
		t.Errorf("the mounts are %+v", layout.mounts)
	}
}

func TestSeatbeltTakesPathsAsParameters(t *testing.T) {
	const odd = `/work/") (allow default) ;`
	layout := Layout{sys: fixture.Empty(t), mounts: []mount{
		{path: odd, access: policy.Writable}, {path: odd + "/.git", access: policy.ReadOnly}, {path: odd + "/a/.env", access: policy.Hidden},
	}}
	args := layout.Seatbelt(Spec{})
	want := []string{"-D", "P0=" + odd, "-D", "P1=" + odd + "/.git", "-D", "P2=" + odd + "/a/.env", "-D", "P3=" + odd + "/a", "-p", seatbeltBase +
		`(allow file-read* file-write* (subpath (param "P0"))) (deny file-write-unlink (literal (param "P0")))
(allow file-read* (subpath (param "P1"))) (deny file-write* file-link (subpath (param "P1")))
(deny file-read-data file-write* file-link (subpath (param "P2")))
(deny file-write-unlink (literal (param "P3")))
`}
	if !slices.Equal(args, want) {
		t.Errorf("got %q\nwant %q", args, want)
	}
	if online := layout.Seatbelt(Spec{Network: true}); !strings.Contains(online[len(online)-1], "network-outbound") {
		t.Error("the network was not allowed")
	}
}
