package serving

import (
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestOnlyRunningServersCount(t *testing.T) {
	sys := fixture.Empty(t)
	ended := exec.CommandContext(t.Context(), "git", "--version")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	fixture.At(t, folder(sys)).Put("127.0.0.1:8080", strconv.Itoa(ended.Process.Pid))
	forget, err := Record(sys, "127.0.0.1:9000")
	if got := Addresses(sys); err != nil || !slices.Equal(got, []string{DefaultAddress, "127.0.0.1:9000"}) {
		t.Errorf("while it runs: %q, %v", got, err)
	}
	forget()
	if got := Addresses(sys); !slices.Equal(got, []string{DefaultAddress}) {
		t.Errorf("after it stops: %q", got)
	}
}
