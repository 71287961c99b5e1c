package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	testTimeout = 10 * time.Second
	// retryAfter is how long a failure is believed, since its cause may be mended unseen.
	retryAfter = 10 * time.Minute
)

// systemPath holds the folders of the system's own programs.
const systemPath = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin"

// backend is what confines on this machine, and what it can do.
type backend struct {
	// Program is empty if it is not installed.
	Program  string `json:"program"`
	Overlays bool   `json:"overlays"`
	// SharesPIDs says that confined code has no process ids of its own. It needs none where the kernel keeps it from signalling others.
	SharesPIDs bool `json:"shares_pids"`
	// Landlock says that Landlock alone stands in for the program.
	Landlock bool `json:"landlock"`
	// Fault is why the program cannot confine.
	Fault string `json:"fault,omitempty"`
}

// selfTestResult is stored until the machine changes.
type selfTestResult struct {
	backend
	Machine string `json:"machine"`
}

func selfTestFile(sys paths.System) string { return sys.State + "/sandbox/proof2.json" }

// testedBackend returns the backend once it has passed the self-test, running it if need be.
func testedBackend(ctx context.Context, sys paths.System) (backend, error) {
	m := findBackend(sys)
	text, _ := textfile.Read(selfTestFile(sys)) // what cannot be read is tested again
	var stored selfTestResult
	known := json.Unmarshal(text, &stored) == nil && stored.Machine == m.machine(sys)
	if known && (stored.Fault == "" || time.Since(modified(selfTestFile(sys))) < retryAfter) {
		return stored.usable()
	}
	return m.selfTest(ctx, sys).usable()
}

func (m backend) usable() (backend, error) {
	if m.Fault != "" && !m.Landlock {
		return m, errors.New(m.Fault)
	}
	return m, nil
}

// SelfTest proves the sandbox afresh, and says in a few words what it is made of.
func SelfTest(ctx context.Context, sys paths.System) (string, error) {
	m, err := findBackend(sys).selfTest(ctx, sys).usable()
	switch {
	case m.Landlock:
		return "Landlock alone, since " + m.Fault, err
	case m.Overlays:
		return m.Program + ", with caches on an overlay", err
	}
	return m.Program + ", with caches in a private folder", err
}

// findBackend looks in the system's folders first. PATH may lead into a workspace,
// where confined code could leave a stand-in for the next run.
func findBackend(sys paths.System) backend {
	for dir := range strings.SplitSeq(systemPath+":"+os.Getenv("PATH"), ":") {
		if file, err := exec.LookPath(dir + "/" + program); err == nil && sys.IsAbs(dir) && !sys.InTemp(dir) && !inProject(sys, dir) {
			return backend{Program: file}
		}
	}
	return backend{}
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

// selfTest returns the best backend that passes, and stores it.
func (m backend) selfTest(ctx context.Context, sys paths.System) backend {
	result := selfTestResult{m.best(ctx, sys), m.machine(sys)}
	if result.Fault != "" && runtime.GOOS == "linux" {
		alone := backend{Landlock: true, SharesPIDs: true, Fault: result.Fault}
		if err := alone.test(ctx, sys); err == nil {
			result.backend = alone
		} else {
			result.Fault += "; nor can Landlock stand in: " + err.Error()
		}
	}
	if text, err := json.Marshal(result); err == nil {
		_ = textfile.Replace(selfTestFile(sys), text) // if it cannot be stored, it is only tested again
	}
	return result.backend
}

// best returns the program with all that it can do, or with its fault.
func (m backend) best(ctx context.Context, sys paths.System) backend {
	if m.Program == "" {
		return backend{Fault: missing}
	}
	// Bubblewrap has overlays from 0.11, and not on every file system. Linux scopes signals from 6.12.
	tries := []backend{{Overlays: true, SharesPIDs: true}, {Overlays: true}, {SharesPIDs: true}, {}}
	if sys.OS == paths.MacOS {
		tries = []backend{{SharesPIDs: true}}
	}
	for _, try := range tries {
		try.Program = m.Program
		switch err := try.test(ctx, sys); {
		case err == nil:
			return try
		case errors.Is(err, errNotStarted):
			m.Fault = refused + ": " + err.Error()
		case errors.Is(err, context.DeadlineExceeded):
			return backend{Fault: err.Error()}
		default:
			m.Fault = err.Error()
		}
	}
	return m
}
