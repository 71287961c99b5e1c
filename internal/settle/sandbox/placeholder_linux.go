package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A missing path can be guarded only by mounting on it, so an empty folder, which
// git does not see, holds its place. Removing one would drop the mount in every
// sandbox that is running. So the placeholders of a folder are listed in a ledger,
// on which each run holds a shared lock, and the last run to end removes them.

// addPlaceholders makes the layout's placeholders.
func addPlaceholders(sys paths.System, layout *Layout) (release func(), err error) {
	ledgers := map[string]*os.File{}
	var cleaner *exec.Cmd
	release = func() {
		for name, ledger := range ledgers {
			_ = ledger.Close() // which lets go of the lock
			sweep(name)
		}
		if cleaner != nil && cleaner.Process.Kill() == nil {
			go cleaner.Wait() //nolint:errcheck // it was killed
		}
	}
	vacant := slices.DeleteFunc(slices.Clone(layout.mounts), func(m mount) bool { return !m.vacant })
	if len(vacant) > 0 {
		cleaner, err = startCleaner(sys)
	}
	for _, m := range vacant {
		name := ledgerFolder(sys) + "/" + textfile.Name(path.Dir(m.path))
		if err == nil && ledgers[name] == nil {
			ledgers[name], err = joinLedger(name)
			err = textfile.WithRemedy(err)
		}
		if err == nil {
			err = addPlaceholder(ledgers[name], m.path)
		}
	}
	if err != nil {
		release()
		return nil, fmt.Errorf("a missing path cannot be guarded: %w", err)
	}
	return release, nil
}

func ledgerFolder(sys paths.System) string { return sys.State + "/sandbox/placeholders1" }

func joinLedger(name string) (*os.File, error) {
	if err := os.MkdirAll(path.Dir(name), 0o700); err != nil {
		return nil, err
	}
	ledger, err := textfile.OpenRegular(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	return ledger, syscall.Flock(int(ledger.Fd()), syscall.LOCK_SH)
}

// addPlaceholder writes the ledger first, so that a kill leaves nothing unlisted.
func addPlaceholder(ledger *os.File, p string) error {
	if _, err := os.Lstat(p); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := ledger.WriteString(p + "\x00"); err != nil {
		return textfile.WithRemedy(err)
	}
	if err := os.Mkdir(p, 0o755); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// sweep removes a ledger's placeholders unless a run still needs them. One that
// someone has since filled, or replaced by a file, stays.
func sweep(name string) {
	ledger, err := textfile.OpenRegular(name, os.O_RDWR)
	if err != nil {
		return
	}
	defer ledger.Close() //nolint:errcheck // the next sweep tries again
	if syscall.Flock(int(ledger.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return
	}
	listed, err := io.ReadAll(ledger)
	for p := range strings.SplitSeq(string(listed), "\x00") {
		_ = syscall.Rmdir(p)
	}
	if err == nil {
		_ = ledger.Truncate(0)
	}
}

// sweepAll is the cleaner's work.
func sweepAll() error {
	sys, err := paths.Current()
	if err != nil {
		return err
	}
	ledgers, err := os.ReadDir(ledgerFolder(sys))
	for _, ledger := range ledgers {
		sweep(ledgerFolder(sys) + "/" + ledger.Name())
	}
	return err
}

// startCleaner starts a process that sweeps if this one is killed, which closes its input.
func startCleaner(sys paths.System) (*exec.Cmd, error) {
	cleaner := exec.Command("/bin/sh", "-c", `read -r _; exec "$@"`, "sh", sys.Binary, Command, sweepStep) //nolint:noctx // it must outlive any context
	cleaner.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := cleaner.StdinPipe(); err != nil {
		return nil, err
	}
	closeInherited()
	if err := cleaner.Start(); err != nil {
		return nil, err
	}
	return cleaner, nil
}
