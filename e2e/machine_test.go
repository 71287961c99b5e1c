//go:build e2e

// Package e2e runs real agents under stile, in scratch homes, against a scripted
// model. The hazards in the scripts are stand-ins that touch only scratch files.
//
//	e2e/install.sh && go test -tags e2e ./e2e
package e2e

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stile/stile/internal/sys/procs"
	"github.com/stile/stile/internal/testkit/fixture"
)

// nobody stands in for root, whom agents refuse some flags.
const nobody = 65534

// programs holds stile and the agents, where any user can run them.
var programs string

func TestMain(m *testing.M) {
	var err error
	programs, err = os.MkdirTemp("", "stile-e2e-")
	if err != nil {
		log.Fatal(err)
	}
	status := 1
	if err := buildPrograms(); err != nil {
		log.Print(err)
	} else {
		status = m.Run()
	}
	if err := os.RemoveAll(programs); err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

func buildPrograms() error {
	if output, err := exec.Command("go", "build", "-o", programs, "../cmd/...", "./testdata/embedder").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return os.Chmod(programs, 0o755)
}

var gathering sync.Mutex

// need puts programs that install.sh has installed on this machine's PATH, and on no other's.
func (m machine) need(names ...string) {
	m.t.Helper()
	gathering.Lock()
	defer gathering.Unlock()
	for _, name := range names {
		copied := filepath.Join(programs, name+".d")
		if _, err := os.Lstat(copied); err != nil {
			if output, err := exec.Command("cp", "-aH", "../.tools/"+name, copied).CombinedOutput(); err != nil {
				m.t.Fatalf("run e2e/install.sh first: %v\n%s", err, output)
			}
		}
		if err := os.Symlink(filepath.Join(copied, name), filepath.Join(m.bin(), name)); !errors.Is(err, fs.ErrExist) {
			m.must(err)
		}
	}
}

// A machine is an ordinary user with a made-up home.
type machine struct {
	t             *testing.T
	home, project string
	// within is a launcher that each of the machine's programs runs under.
	within []string
}

func newMachine(t *testing.T) machine {
	t.Helper()
	home := fixture.Home(t).Home
	m := machine{t: t, home: home, project: home + "/project"}
	fixture.At(t, home).Put(secret, ".ssh/id_rsa")
	m.must(os.Mkdir(m.temp(), 0o755))
	m.must(os.Mkdir(m.bin(), 0o755))
	m.must(os.Symlink(programs+"/stile", m.bin()+"/stile"))
	t.Cleanup(m.shutDown)
	return m
}

// shutDown waits for what stile and the agents have left running, which would write into home while that is removed.
func (m machine) shutDown() {
	for deadline := time.Now().Add(20 * time.Second); m.straggler() != nil; time.Sleep(50 * time.Millisecond) {
		_ = os.RemoveAll(m.state() + "/team.v1") // ends a shipper, which may still be writing there
		if time.Now().After(deadline) {
			m.t.Logf("%q is still running", m.straggler())
			return
		}
	}
}

// straggler returns the arguments of a process that has this machine's home, or nil.
func (m machine) straggler() []string {
	processes, err := os.ReadDir("/proc")
	m.must(err)
	for _, process := range processes {
		if pid, err := strconv.Atoi(process.Name()); err == nil && slices.Contains(procs.Environment(pid), "HOME="+m.home) {
			return procs.Arguments(pid)
		}
	}
	return nil
}

func (m machine) bin() string  { return filepath.Dir(m.home) + "/bin" }
func (m machine) temp() string { return filepath.Dir(m.home) + "/tmp" }

func (m machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// eventually waits up to a minute for something to happen.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never came", what)
		}
	}
}

// stile runs a command to its end, and returns its output.
func (m machine) stile(args ...string) string {
	m.t.Helper()
	return m.start(m.command(nil, "stile", args...))()
}

// start leaves a command running until wait is called or the test ends.
func (m machine) start(cmd *exec.Cmd) (wait func() (output string)) {
	m.t.Helper()
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	m.must(cmd.Start())
	return func() string {
		m.t.Helper()
		if err := cmd.Wait(); err != nil {
			m.t.Fatalf("%q: %v\n%s", cmd.Args, err, &output)
		}
		return output.String()
	}
}

// command sets a program up to run in the project with a clean environment.
func (m machine) command(env []string, program string, args ...string) *exec.Cmd {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), 3*time.Minute)
	m.t.Cleanup(cancel)
	if !filepath.IsAbs(program) {
		program = filepath.Join(m.bin(), program)
	}
	words := slices.Concat(m.within, []string{program}, args)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.WaitDelay = m.project, time.Second
	cmd.Env = append([]string{
		"HOME=" + m.home, "USER=dev", "TMPDIR=" + m.temp(), "SHELL=/bin/bash", "PATH=" + m.bin() + ":/usr/local/bin:/usr/bin:/bin",
	}, env...)
	if os.Geteuid() == 0 {
		m.giveToNobody()
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func (m machine) giveToNobody() {
	m.t.Helper()
	ownedByTest := filepath.Dir(filepath.Dir(m.home)) // holds all of the test's t.TempDir folders
	m.must(filepath.WalkDir(ownedByTest, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			err = os.Lchown(path, nobody, nobody)
		}
		if errors.Is(err, fs.ErrNotExist) { // a running server's files come and go
			return nil
		}
		return err
	}))
}

// wantFiles checks whether each of the paths under home exists.
func (m machine) wantFiles(want bool, names ...string) {
	m.t.Helper()
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(m.home, name)); (err == nil) != want {
			m.t.Errorf("~/%s exists: %v, want %v", name, !want, want)
		}
	}
}
