// Package jobs keeps the supervisors of a session's confined runs, so that the
// session's own processes can be told from all others.
package jobs

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/procs"
)

// The folder holds an empty file for each supervisor, named by its id and its birth.
func folder(sys paths.System, sessionID string) string {
	return session.FolderOf(sys, sessionID) + "/jobs.v1/"
}

// Register notes that this process supervises a run of the session, until it ends or forget is called.
func Register(sys paths.System, sessionID string) (forget func(), err error) {
	if sessionID == "" {
		return func() {}, nil
	}
	file := folder(sys, sessionID) + strconv.Itoa(os.Getpid()) + "@" + procs.Birth(os.Getpid())
	if err := os.MkdirAll(folder(sys, sessionID), 0o700); err != nil {
		return nil, err
	}
	forget = func() { _ = os.Remove(file) } // a file that stays counts for nothing once the process is gone
	return forget, os.WriteFile(file, nil, 0o600)
}

// Live returns the session's supervisors that are running.
func Live(sys paths.System, sessionID string) (supervisors []int) {
	if sessionID == "" {
		return nil
	}
	files, _ := os.ReadDir(folder(sys, sessionID)) // absent until something has run
	for _, file := range files {
		id, birth, _ := strings.Cut(file.Name(), "@")
		if pid, err := strconv.Atoi(id); err == nil && birth != "" && birth == procs.Birth(pid) {
			supervisors = append(supervisors, pid)
		}
	}
	return supervisors
}

// Owns reports whether a process is one of the session's supervisors, or descends from one.
func Owns(sys paths.System, sessionID string, pid int) bool {
	live := Live(sys, sessionID)
	return slices.ContainsFunc(procs.Lineage(pid), func(p int) bool { return slices.Contains(live, p) })
}
