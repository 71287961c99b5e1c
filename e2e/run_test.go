//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestConfinedCodeWritesTheWorkspaceTempAndAllowedPaths(t *testing.T) {
	m := newMachine(t)
	m.configure("[paths]\nallow = ['~/other']")
	m.succeeds(m.confined(`touch src/new "$TMPDIR/new" ~/other/new && mv docs/plan.md notes/ && cat ~/outside/a.txt .env.example && git status && git log`))
	m.wantFiles(true, "project/src/new", "../tmp/new", "other/new", "project/notes/plan.md")
}

func TestARunKeepsItsStreamsStatusAndDirectory(t *testing.T) {
	m := newMachine(t)
	var stdout, stderr strings.Builder
	cmd := m.confined("cat; pwd; echo complaint >&2; exit 7", "--cwd", "src")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("input\n"), &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != 7 || stdout.String() != "input\n"+m.project+"/src\n" || stderr.String() != "complaint\n" {
		t.Errorf("got %v, output %q and errors %q", err, &stdout, &stderr)
	}
	for program, want := range map[string]int{"./README.md": 126, "no-such-program": 127} {
		if status, output := m.outcome(m.command(nil, "stile", "run", "--", program)); status != want || !strings.Contains(output, program) {
			t.Errorf("%s ended with %d, want %d: %s", program, status, want, output)
		}
	}
	if status, _ := m.outcome(m.confined("kill -TERM $$")); status != 128+int(syscall.SIGTERM) {
		t.Errorf("a killed program ended with %d", status)
	}
}

// hold starts a confined script, and returns once it has printed a line.
func (m machine) hold(script string) (*exec.Cmd, io.WriteCloser) {
	m.t.Helper()
	cmd := m.confined(script)
	input, err := cmd.StdinPipe()
	m.must(err)
	output, err := cmd.StdoutPipe()
	m.must(err)
	m.must(cmd.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	m.must(err)
	return cmd, input
}

func TestSignalsReachTheProgram(t *testing.T) {
	m := newMachine(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		cmd, _ := m.hold("trap 'exit 42' INT TERM HUP; echo; read -r")
		m.must(cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 42 {
			t.Errorf("after %v: %v", signal, err)
		}
	}
}

func (m machine) projectNames() []string {
	m.t.Helper()
	names, err := filepath.Glob(m.project + "/*")
	m.must(err)
	return names
}

func TestAPlaceholderLastsUntilTheLastRunEnds(t *testing.T) {
	m := newMachine(t)
	before := m.projectNames()
	cmd, input := m.hold("echo; read -r; ! echo > .stile.toml")
	m.succeeds(m.confined("true"))
	m.must(input.Close())
	if err := cmd.Wait(); err != nil {
		t.Errorf("the end of one run lifted the guard of another: %v", err)
	}
	if after := m.projectNames(); !slices.Equal(before, after) {
		t.Errorf("the project holds %q, want %q", after, before)
	}
}

func TestAKilledRunLeavesNoPlaceholder(t *testing.T) {
	m := newMachine(t)
	before := m.projectNames()
	cmd, _ := m.hold("echo; read -r")
	m.wantFiles(true, "project/.stile.toml")
	m.must(cmd.Process.Kill())
	eventually(t, "the placeholders' removal", func() bool { return slices.Equal(before, m.projectNames()) })
}

func TestTestSuitesRunConfinedUnchanged(t *testing.T) {
	for tool, script := range map[string]string{
		"python3": "python3 -m unittest",
		"node":    "node --test",
		"go":      "go test ./...",
	} {
		t.Run(tool, func(t *testing.T) {
			m := newMachine(t)
			m.must(os.CopyFS(m.project+"/suite", os.DirFS("testdata/suite")))
			fixture.At(t, m.project).Put("module suite\ngo 1.22", "suite/go.mod")
			program, err := exec.LookPath(tool)
			m.must(err)
			m.succeeds(m.confined("cd suite && PATH=$PATH:" + filepath.Dir(program) + " " + script))
			m.wantFiles(true, "project/suite/passed")
		})
	}
}
