// Package jobs keeps the supervisors of a session's confined runs, so that the
// session's own processes can be told from all others.
package jobs

import (
	"fmt"
	"os"
	"slices"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/procs"
)

// A Run is a supervisor, and the first process of its sandbox, from which the confined ones descend.
type Run struct{ Supervisor, Keeper int }

// The folder holds an empty file for each run, whose name has the run and its supervisor's birth.
const nameFormat = "%d-%d-%s"

func folder(sys paths.System, sessionID string) string {
	return session.FolderOf(sys, sessionID) + "/jobs.v1/"
}

// Register notes that this process supervises a run of the session. It counts until the process ends.
func Register(sys paths.System, sessionID string, keeper int) (forget func(), err error) {
	if sessionID == "" {
		return func() {}, nil
	}
	file := folder(sys, sessionID) + fmt.Sprintf(nameFormat, os.Getpid(), keeper, procs.Birth(os.Getpid()))
	if err := os.MkdirAll(folder(sys, sessionID), 0o700); err != nil {
		return nil, err
	}
	forget = func() { _ = os.Remove(file) } // it goes with the session at the latest
	return forget, os.WriteFile(file, nil, 0o600)
}

func registered(sys paths.System, sessionID string) []os.DirEntry {
	if sessionID == "" {
		return nil
	}
	files, _ := os.ReadDir(folder(sys, sessionID)) // absent until something has run
	return files
}

// Any reports whether the session has a run that is not forgotten, even if it has ended.
func Any(sys paths.System, sessionID string) bool { return len(registered(sys, sessionID)) > 0 }

// Runs returns the session's runs that are going on.
func Runs(sys paths.System, sessionID string) (runs []Run) {
	for _, file := range registered(sys, sessionID) {
		var run Run
		var birth string
		if _, err := fmt.Sscanf(file.Name(), nameFormat, &run.Supervisor, &run.Keeper, &birth); err == nil && birth == procs.Birth(run.Supervisor) {
			runs = append(runs, run)
		}
	}
	return runs
}

// Live returns the supervisors of the session's [Runs].
func Live(sys paths.System, sessionID string) (supervisors []int) {
	for _, run := range Runs(sys, sessionID) {
		supervisors = append(supervisors, run.Supervisor)
	}
	return supervisors
}

// Owns reports whether a process is one of the session's supervisors, or descends from one.
func Owns(sys paths.System, sessionID string, pid int) bool {
	live := Live(sys, sessionID)
	return slices.ContainsFunc(procs.Lineage(pid), func(p int) bool { return slices.Contains(live, p) })
}
