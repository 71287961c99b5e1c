package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A file counts as made only while it is as the session's last call left it.
// That rules out a name that was reused, and a file the user has since worked
// on, whatever happened in between. Inode numbers would not: they are reused.
//
// Each call that may make files, and each file made, has a note of its own in
// the session's folder, so parallel calls never write the same note. The notes'
// names carry their format's version.

// stampedBytes bounds how much of a file its stamp reads.
const stampedBytes = 64 << 10

func (s *Session) callNote(id string) string   { return s.noteFile("call1", id) }
func (s *Session) madeNote(path string) string { return s.noteFile("made1", s.sys.Key(path)) }

// Made reports whether this session created the file at the symlink-resolved
// path, and nothing else has changed it since.
func (s *Session) Made(path string) bool {
	if s.folder == "" {
		return false
	}
	noted, err := os.ReadFile(s.madeNote(path))
	if err != nil {
		return false
	}
	current, _, ok := stamp(path)
	return ok && current == string(noted)
}

// Expect notes the files that a call would create, or change after having
// created them. They count only once [Ran] reports the call.
func (s *Session) Expect(callID string, effects []effect.Effect, made func(path string) bool) error {
	if s.folder == "" || callID == "" {
		return nil
	}
	files := s.makes(effects, made)
	if len(files) == 0 {
		return nil
	}
	return os.WriteFile(s.callNote(callID), []byte(strings.Join(files, "\x00")), 0o600)
}

func (s *Session) makes(effects []effect.Effect, made func(string) bool) (files []string) {
	targets := map[string]bool{} // of moves, which bring in files that the session did not make
	for i := range effects {
		if into := effects[i].Into; into != "" {
			targets[s.sys.Key(into)] = true
		}
	}
	for i := range effects {
		e := &effects[i]
		if e.Kind != effect.Write || e.Estimate {
			continue
		}
		if path := e.Location(); (s.Workspace.Contains(s.sys, path) || !e.Needs.IsZero()) && !s.under(targets, path) && (e.Absent || made(path)) {
			files = append(files, path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (s *Session) under(roots map[string]bool, path string) bool {
	for !roots[s.sys.Key(path)] {
		above := s.sys.Dir(path)
		if above == path {
			return false
		}
		path = above
	}
	return true
}

// Ran counts the files expected of a call as made, where it did write them.
func Ran(sys paths.System, sessionID, callID string) error {
	if sessionID == "" {
		return nil
	}
	s := named(sys, sessionID)
	return errors.Join(s.noteMade(callID), s.noteRun(callID))
}

func (s *Session) noteMade(callID string) error {
	note := s.callNote(callID)
	expected, err := os.Stat(note)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	files, err := os.ReadFile(note)
	if err != nil {
		return err
	}
	for path := range strings.SplitSeq(string(files), "\x00") {
		// An older file came from elsewhere, by a move or a link that analysis did not see.
		if current, info, ok := stamp(path); ok && !info.ModTime().Before(expected.ModTime()) {
			err = errors.Join(err, os.WriteFile(s.madeNote(path), []byte(current), 0o600))
		}
	}
	return errors.Join(err, os.Remove(note))
}

// stamp identifies the present state of a regular file.
func stamp(path string) (string, fs.FileInfo, bool) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", nil, false
	}
	sum, err := textfile.Hash(path, stampedBytes)
	return fmt.Sprintf("%d %d %s", info.Size(), info.ModTime().UnixNano(), sum), info, err == nil
}
