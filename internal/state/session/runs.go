package session

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/stile/stile/internal/sys/textfile"
)

// What code changes is not known beforehand. So a session also keeps, for each
// call with an undo point, when it began and ended: a file that was last changed
// in between is that call's work, on top of whatever the point found there.

func (s *Session) pointNote(id string) string { return s.noteFile("point1", id) }
func (s *Session) runsFile() string           { return s.folder + "/runs1" }

// ExpectChanges notes that a call begins after the undo point. It counts only once [Ran] reports the call.
func (s *Session) ExpectChanges(callID, point string) error {
	if s.folder == "" || callID == "" {
		return nil
	}
	return os.WriteFile(s.pointNote(callID), []byte(point), 0o600)
}

func (s *Session) noteRun(callID string) error {
	note := s.pointNote(callID)
	began, err := os.Stat(note)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	point, readErr := os.ReadFile(note)
	if err := cmp.Or(err, readErr); err != nil {
		return err
	}
	run := fmt.Appendf(nil, "%d %d %s\n", began.ModTime().UnixNano(), time.Now().UnixNano(), point)
	return errors.Join(textfile.Append(s.runsFile(), run), os.Remove(note))
}

// PointsBefore returns the undo points of the session's calls during which a file was last changed.
func (s *Session) PointsBefore(path string) (points []string) {
	info, err := os.Lstat(path)
	if s.folder == "" || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	runs, _ := textfile.ReadRegular(s.runsFile()) // without it, no file is the session's
	changed := info.ModTime().UnixNano()
	for line := range strings.Lines(string(runs)) {
		var began, ended int64
		var point string
		if _, err := fmt.Sscan(line, &began, &ended, &point); err == nil && began <= changed && changed <= ended {
			points = append(points, point)
		}
	}
	return points
}
