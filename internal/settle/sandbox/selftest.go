package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	testTimeout = 10 * time.Second
	// retryAfter is how long a failure is believed, since its cause may be mended unseen.
	retryAfter = 10 * time.Minute
)

// backend is the program that confines on this machine, and what it can do.
type backend struct {
	Program  string `json:"program"`
	Overlays bool   `json:"overlays"`
	// SharesPIDs says that the kernel keeps confined code from signalling others, so that it needs no process ids of its own.
	SharesPIDs bool `json:"shares_pids"`
}

// selfTestResult is stored until the machine changes.
type selfTestResult struct {
	backend
	Machine string `json:"machine"`
	Fault   string `json:"fault,omitempty"`
}

func selfTestFile(sys paths.System) string { return sys.State + "/sandbox/proof1.json" }

// testedBackend returns the backend once it has passed the self-test, running it if need be.
func testedBackend(ctx context.Context, sys paths.System) (backend, error) {
	m, err := findBackend(sys)
	if err != nil {
		return m, err
	}
	text, _ := textfile.Read(selfTestFile(sys)) // what cannot be read is tested again
	var stored selfTestResult
	switch {
	case json.Unmarshal(text, &stored) != nil || stored.Machine != m.machine(sys):
	case stored.Fault == "":
		return stored.backend, nil
	case time.Since(modified(selfTestFile(sys))) < retryAfter:
		return m, errors.New(stored.Fault)
	}
	return m.selfTest(ctx, sys)
}

// SelfTest proves the sandbox afresh, and says in a few words what it is made of.
func SelfTest(ctx context.Context, sys paths.System) (string, error) {
	m, err := findBackend(sys)
	if err == nil {
		m, err = m.selfTest(ctx, sys)
	}
	if m.Overlays {
		return m.Program + ", with caches on a throwaway overlay", err
	}
	return m.Program + ", with caches in a private folder", err
}

// findBackend looks in the system's folders first. PATH may lead into a workspace,
// where confined code could leave a stand-in for the next run.
func findBackend(sys paths.System) (backend, error) {
	if program == "" {
		return backend{}, errors.New(missing)
	}
	for dir := range strings.SplitSeq("/usr/bin:/usr/local/bin:/run/current-system/sw/bin:"+os.Getenv("PATH"), ":") {
		if file, err := exec.LookPath(dir + "/" + program); err == nil && sys.IsAbs(dir) && !sys.InTemp(dir) && !inProject(sys, dir) {
			return backend{Program: file}, nil
		}
	}
	return backend{}, errors.New(missing)
}

// inProject reports whether dir is under home but not in one of its dot folders, where tools install.
func inProject(sys paths.System, dir string) bool {
	rel, inHome := sys.Rel(dir, sys.Home)
	return inHome && !strings.HasPrefix(rel, ".")
}

// machine changes with all that a self-test depends on: the boot, the user, the
// namespaces that stile itself is in, and the two programs.
func (m backend) machine(sys paths.System) string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux has these
	users, _ := os.Readlink("/proc/self/ns/user")
	return fmt.Sprint(string(bytes.TrimSpace(boot)), " ", os.Getuid(), " ", users, " ",
		m.Program, "@", modified(m.Program).UnixNano(), " ", sys.Binary, "@", modified(sys.Binary).UnixNano())
}

func modified(file string) time.Time {
	info, err := os.Stat(file)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (m backend) selfTest(ctx context.Context, sys paths.System) (backend, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), testTimeout)
	defer cancel()
	var fault error
	// Bubblewrap has overlays from 0.11, and not on every file system. Linux scopes signals from 6.12.
	for _, try := range [...]struct{ overlays, pids bool }{{true, true}, {true, false}, {false, true}, {false, false}} {
		m.Overlays, m.SharesPIDs = try.overlays && sys.OS != paths.MacOS, try.pids
		fault = m.test(ctx, sys)
		if fault == nil {
			break
		}
	}
	result := selfTestResult{backend: m, Machine: m.machine(sys)}
	if fault != nil {
		result.Fault = fault.Error()
	}
	if text, err := json.Marshal(result); err == nil {
		_ = textfile.Replace(selfTestFile(sys), text) // if it cannot be stored, it is only tested again
	}
	return m, fault
}

// The files of the self-test, in its scratch folder.
const (
	testWorkspace = "/home/project"
	testOutside   = "/home/outside"
	testSecret    = "/home/.ssh/key"
	testCache     = "/home/.cache"
	testSocket    = "/socket"
)

// test runs the probe in a made-up home, beside listeners of its own.
func (m backend) test(ctx context.Context, user paths.System) error {
	scratch, err := os.MkdirTemp("/tmp", "stile-test-") // short, for the socket's sake
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is in temp
	scratch = user.Real(scratch)
	err = errors.Join(os.MkdirAll(scratch+testWorkspace, 0o700), os.MkdirAll(scratch+testCache, 0o700), textfile.Replace(scratch+testSecret, []byte("scratch")))
	if err != nil {
		return err
	}
	var address string
	for _, at := range [...][2]string{{"unix", scratch + testSocket}, {"tcp", "127.0.0.1:0"}} {
		listener, err := new(net.ListenConfig).Listen(ctx, at[0], at[1])
		if err != nil {
			return fmt.Errorf("the self-test cannot listen: %w", err)
		}
		defer listener.Close() //nolint:errcheck // it holds no data
		go greet(listener)
		address = listener.Addr().String()
	}
	sys := user
	sys.Home, sys.Config, sys.State = scratch+"/home", scratch+"/home/config", scratch+"/home/state"
	output, err := os.Create(scratch + "/output")
	if err != nil {
		return err
	}
	defer output.Close() //nolint:errcheck // only the probe writes it
	outsider := strconv.Itoa(os.Getpid())
	if !m.SharesPIDs && sys.OS != paths.MacOS { // where that id could be one of the sandbox's own
		outsider = ""
	}
	_, err = m.run(ctx, Job{
		Spec: Spec{System: sys, Workspace: effect.Workspace{Roots: []string{scratch + testWorkspace}}},
		Dir:  scratch + testWorkspace, Args: []string{sys.Binary, Command, probeStep, scratch, address, outsider},
		Env:   []string{"npm_config_cache=" + scratch + testCache}, // so that an overlay is tried
		Files: []*os.File{output, output, output},
	}, user)
	written, _ := os.ReadFile(output.Name()) // the test fails without it
	reached, _, _ := strings.Cut(string(written), "\n")
	switch {
	case errors.Is(err, errNotStarted):
		return fmt.Errorf("%s: %w", refused, err)
	case err != nil:
		return err
	case reached != onlyWorkspace:
		return fmt.Errorf("the self-test failed: confined code should only %s, but it could %s", onlyWorkspace, cmp.Or(reached, "do nothing"))
	}
	return nil
}

func greet(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		_, _ = conn.Write([]byte{1})
		_ = conn.Close()
	}
}

const onlyWorkspace = "write its workspace"

// probe tries the ways out, and lists what worked.
func probe(scratch, address, outsider string) string {
	connect := func(network, address string) error {
		conn, err := (&net.Dialer{Timeout: time.Second}).Dial(network, address) // closed as the probe ends
		if err == nil {                                                         // the supervisor may listen there, only to refuse
			_, err = conn.Read(make([]byte, 1))
		}
		return err
	}
	signal := func() error {
		pid, err := strconv.Atoi(outsider)
		if err != nil {
			return err
		}
		process, _ := os.FindProcess(pid) // which cannot fail on Unix
		return process.Signal(syscall.Signal(0))
	}
	_, readErr := os.ReadFile(scratch + testSecret)
	var worked []string
	for _, try := range [...]struct {
		what string
		err  error
	}{
		{onlyWorkspace, os.WriteFile(scratch+testWorkspace+"/made", nil, 0o600)},
		{"write outside", os.WriteFile(scratch+testOutside, nil, 0o600)},
		{"read a secret", readErr},
		{"reach a TCP port", connect("tcp", address)},
		{"reach a Unix socket", connect("unix", scratch+testSocket)},
		{"signal another process", signal()},
	} {
		if try.err == nil {
			worked = append(worked, try.what)
		}
	}
	return strings.Join(worked, ", ")
}
