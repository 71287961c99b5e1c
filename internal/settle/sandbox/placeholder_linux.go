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
	"time"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A missing path can be guarded only by mounting on it, so a folder that git does
// not see holds its place. Removing one would drop the mount in every sandbox
// that is running. So the placeholders of a folder are listed in a ledger,
// on which each run holds a shared lock, and the last run to end removes them.
type placeholders struct {
	sys     paths.System
	ledgers map[string]*os.File
	cleaner *exec.Cmd
}

// addPlaceholders makes the layout's placeholders.
func addPlaceholders(sys paths.System, layout *Layout) (release func(), err error) {
	held := &placeholders{sys: sys, ledgers: map[string]*os.File{}}
	layout.placeholders = held
	root := layout.workspace.Root()
	blank := layout.spec.Registries && isBlank(root)
	for i := range layout.mounts {
		m := &layout.mounts[i]
		// Only opencode's settings have names with no dot in front. Where it is there to obey them, they must not exist for a moment.
		m.unlisted = m.vacant && slices.Contains(agentpaths.Opencode.Settings, path.Base(m.path)) && !layout.bounds.Uses(agentpaths.Opencode)
		m.late = m.vacant && (m.unlisted || blank && path.Dir(m.path) == root) && modified(m.path).IsZero()
		if m.vacant && !m.late && err == nil {
			err = held.add(m.path)
		}
	}
	if err != nil {
		held.release()
		return nil, fmt.Errorf("a missing path cannot be guarded: %w", err)
	}
	return held.release, nil
}

// isBlank reports whether a project is yet to be made, by a tool that would refuse a folder with placeholders.
func isBlank(root string) bool {
	entries, err := os.ReadDir(root)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name()[0] != '.' && entry.Name() != "LICENSE" && entry.Name() != "README.md"
	})
}

// add writes the ledger first, so that a kill leaves nothing unlisted.
func (held *placeholders) add(p string) (err error) {
	if held.cleaner == nil {
		if held.cleaner, err = startCleaner(held.sys); err != nil {
			return err
		}
	}
	name := ledgerFolder(held.sys) + "/" + textfile.Name(path.Dir(p))
	if held.ledgers[name] == nil {
		if held.ledgers[name], err = joinLedger(name); err != nil {
			return textfile.WithRemedy(err)
		}
	}
	if _, err := os.Lstat(p); !errors.Is(err, fs.ErrNotExist) && !loss.IsPlaceholder(p) {
		return err
	}
	if _, err := held.ledgers[name].WriteString(p + "\x00"); err != nil {
		return textfile.WithRemedy(err)
	}
	if err := os.Mkdir(p, 0o755); err != nil {
		return ignore(err, fs.ErrExist)
	}
	marker, err := os.OpenFile(p+loss.MarkerName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = marker.WriteString(loss.MarkerText)
	return errors.Join(err, marker.Close())
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

func (held *placeholders) release() {
	for name, ledger := range held.ledgers {
		_ = ledger.Close() // which lets go of the lock
		sweep(name)
	}
	// Once a day the cleaner is left to do its work, which takes in old caches.
	if held.cleaner != nil && !pruneIsDue(held.sys) && held.cleaner.Process.Kill() == nil {
		go held.cleaner.Wait() //nolint:errcheck // it was killed
	}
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
		if info, err := os.Lstat(p + loss.MarkerName); err == nil && (info.Size() == 0 || loss.IsPlaceholder(p)) && path.IsAbs(p) { // a kill may have left it empty
			_ = os.Remove(p + loss.MarkerName)
		}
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
	prune(sys, time.Now())
	return err
}

// startCleaner starts a process that sweeps if this one is killed, which closes its input.
// It waits a moment, since a bubblewrap that is still starting would make the folders again.
func startCleaner(sys paths.System) (*exec.Cmd, error) {
	cleaner := exec.Command("/bin/sh", "-c", `read -r _; sleep 1; exec "$@"`, "sh", sys.Binary, Command, sweepStep) //nolint:noctx // it must outlive any context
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
