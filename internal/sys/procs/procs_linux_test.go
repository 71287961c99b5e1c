package procs_test

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stile/stile/internal/sys/procs"
)

func TestHowAProcessWasStarted(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", "echo; read line", "", "two words")
	cmd.Env = []string{"A=1", "B="}
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = input.Close(), cmd.Wait() }()
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	pid := cmd.Process.Pid
	if got := procs.Arguments(pid); !slices.Equal(got, cmd.Args) {
		t.Errorf("its arguments are %q", got)
	}
	if got := procs.Environment(pid); !slices.Equal(got, cmd.Env) {
		t.Errorf("its environment is %q", got)
	}
	if got := procs.Parent(pid); got != os.Getpid() {
		t.Errorf("its parent is %d", got)
	}
	if is, known := procs.OnTerminal(pid, 0); is || !known {
		t.Errorf("a pipe is a terminal: %t, known: %t", is, known)
	}
}
