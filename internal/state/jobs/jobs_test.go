//go:build linux || darwin

package jobs

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stile/stile/internal/sys/paths"
)

func TestASessionOwnsItsSupervisorsAndTheirDescendants(t *testing.T) {
	sys := paths.System{State: t.TempDir()}
	child := exec.CommandContext(t.Context(), "cat")
	input, err := child.StdinPipe()
	if err != nil || child.Start() != nil {
		t.Fatal("cat does not start", err)
	}
	defer child.Wait()  //nolint:errcheck // it only has to end
	defer input.Close() //nolint:errcheck // as above
	forget, err := Register(sys, "one", child.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	// An earlier process had the id of this one's parent.
	if err := os.WriteFile(folder(sys, "one")+strconv.Itoa(os.Getppid())+"-1-1", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for pid, want := range map[int]bool{os.Getpid(): true, child.Process.Pid: true, os.Getppid(): false, 0: false, -1: false} {
		if got := Owns(sys, "one", pid); got != want {
			t.Errorf("Owns(%d) = %v", pid, got)
		}
	}
	if Owns(sys, "another", os.Getpid()) || Owns(sys, "", os.Getpid()) {
		t.Error("another session owns the supervisor")
	}
	if forget(); Owns(sys, "one", os.Getpid()) {
		t.Error("a forgotten supervisor is still owned")
	}
}
