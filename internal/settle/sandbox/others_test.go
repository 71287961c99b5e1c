package sandbox

import (
	"slices"
	"testing"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestOtherMachinesDisksAreNotSearched(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home+"/mnt").Put("KEY=1", "My Drive/.env", "server/.env", "disk/.env")
	remote := remoteAmong("drive: " + sys.Home + `/mnt/My\040Drive fuse.rclone rw 0 0` + "\n" +
		"server:/srv " + sys.Home + "/mnt/server nfs4 rw 0 0\n" +
		"/dev/sdb1 " + sys.Home + "/mnt/disk ext4 rw 0 0\n")
	got := loss.Glance(t.Context(), sys, sys.Home+"/mnt", policy.IsSecretName, remote...)
	if want := []string{sys.Home + "/mnt/disk/.env"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestAToolchainsOwnSettingsAreNoSecret(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home+"/sdk").Put("GOPROXY=direct", "go1.26/go.env", "go1.26/pkg/tool/compile", "service/go.env")
	got := loss.Glance(t.Context(), sys, sys.Home+"/sdk", policy.IsSecretName)
	if want := []string{sys.Home + "/sdk/service/go.env"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}
