// Package session remembers what must outlast one hook process: the workspace
// where a conversation began, its mode and settings, and the files that it made.
//
// Each session has a folder under the state folder. Its session.jsonl is only
// ever appended to: the first workspace in it holds, and the last mode and
// settings. So processes that race to pin a session agree, with no lock.
package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	version = 1
	// keep is how long a session is remembered after it last started or made a file.
	keep = 30 * 24 * time.Hour
)

var errUnknownFormat = fmt.Errorf("%w, or from a newer stile", textfile.ErrDamaged)

// Session is one conversation with an agent.
type Session struct {
	Workspace effect.Workspace

	sys    paths.System
	folder string // empty for a call that belongs to no session
	pinned bool

	mode           effect.Mode
	since, planned int64 // when the mode was set and a plan approved, in Unix nanoseconds
	choices        config.Choices
	pathsReviewed  bool

	profile    Profile
	profileErr error // why the profile could not be read
}

// A record is a line of a session's file.
type record struct {
	Version   int               `json:"v"`
	Workspace *effect.Workspace `json:"workspace,omitempty"`
	Added     []string          `json:"added,omitempty"` // roots that join the workspace
	Mode      effect.Mode       `json:"mode,omitempty"`
	Since     int64             `json:"since,omitempty"`
	Planned   int64             `json:"planned,omitempty"`
	Choices   config.Choices    `json:"choices,omitzero"` // all of them, so an empty set clears
	Reviewed  bool              `json:"reviewed,omitempty"`
}

// Peek returns the session with the id, or the one that would begin in dir, and
// writes nothing. The id may be any text, or empty for no session. Even with an
// error the result has a workspace, but not one that is known to be pinned.
func Peek(sys paths.System, id, dir string) (*Session, error) {
	s := named(sys, id)
	defer s.applyProfile()
	return s, s.locate(dir)
}

// Open is [Peek], and pins the workspace of a session that is seen for the first time.
func Open(sys paths.System, id, dir string) (*Session, error) {
	s := named(sys, id)
	defer s.applyProfile()
	if err := s.locate(dir); err != nil || s.pinned || id == "" {
		return s, err
	}
	See(sys, s.Workspace.Root())
	if err := s.pin(); err != nil {
		return s, err
	}
	return s, s.load()
}

// Find returns a session that has been seen before.
func Find(sys paths.System, id string) (*Session, error) {
	s := named(sys, id)
	defer s.applyProfile()
	err := s.load()
	if err == nil && !s.pinned {
		err = fmt.Errorf("no session has the id %q: `stile log --json` shows the ids", id)
	}
	return s, err
}

func (s *Session) locate(dir string) error {
	err := s.load()
	if !s.pinned {
		s.Workspace = Discover(s.sys, dir)
	}
	return err
}

// applyProfile adds to the workspace what is not pinned with it: its links and its jail.
func (s *Session) applyProfile() {
	root := s.Workspace.Root()
	if root == "" {
		return
	}
	s.profile, s.profileErr = LoadProfile(s.sys, root)
	s.Workspace.Roots = append(s.Workspace.Roots, s.profile.Links...)
	switch {
	case s.profile.Origin != "":
		s.Workspace.Fences = []string{s.sys.Real(s.sys.Clones), s.profile.Origin}
	case s.sys.Within(root, s.sys.Clones): // such as a submodule of a clone
		s.Workspace.Fences = []string{s.sys.Clones}
	}
}

func named(sys paths.System, id string) *Session {
	return &Session{sys: sys, folder: FolderOf(sys, id)}
}

// FolderOf is the [Session.Folder] of the session with the id.
func FolderOf(sys paths.System, id string) string {
	if id == "" {
		return ""
	}
	return sys.State + "/sessions/" + textfile.Name(id)
}

// Folder is where others may keep what belongs to the session. It is empty if there is none.
func (s *Session) Folder() string { return s.folder }

func (s *Session) file() string { return s.folder + "/session.jsonl" }

func (s *Session) load() error {
	if s.folder == "" {
		return nil
	}
	text, err := textfile.ReadRegular(s.file())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = s.replay(text)
	}
	return unreadable(s.file(), err)
}

// replay takes a file that does not end in a whole record for damaged, since a
// stricter mode may be what is missing.
func (s *Session) replay(text []byte) error {
	whole := false
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		whole = json.Valid(line)
		if !whole {
			continue // cut short by a full disk, if a record follows
		}
		r, err := decode(line)
		if err != nil {
			return err
		}
		if r.Workspace != nil && !s.pinned {
			s.Workspace, s.pinned = *r.Workspace, true
		}
		s.Workspace.Roots = append(s.Workspace.Roots, textfile.Each(textfile.Unescape, r.Added)...)
		if r.Mode != "" {
			s.mode, s.since = r.Mode, r.Since
		}
		if r.Choices != nil {
			s.choices = r.Choices
		}
		s.planned, s.pathsReviewed = max(s.planned, r.Planned), s.pathsReviewed || r.Reviewed
	}
	if !whole {
		return textfile.ErrDamaged
	}
	return nil
}

// pin makes the file in one step, so that neither a race nor a full disk leaves an empty one.
func (s *Session) pin() error {
	r := record{Workspace: &s.Workspace}
	line, err := r.encode()
	if err != nil {
		return err
	}
	if made, err := textfile.Create(s.file(), line); made || err != nil {
		return err
	}
	return s.append(r)
}

// append starts with a line break, so that a line cut short cannot spoil this one.
func (s *Session) append(r record) error {
	line, err := r.encode()
	if err != nil {
		return err
	}
	return textfile.Append(s.file(), append([]byte("\n"), line...))
}

func (r record) encode() ([]byte, error) {
	r.Version = version
	if ws := r.Workspace; ws != nil {
		r.Workspace = &effect.Workspace{Roots: textfile.Each(textfile.Escape, ws.Roots), Remotes: ws.Remotes}
	}
	return json.Marshal(r)
}

func decode(text []byte) (record, error) {
	var r record
	if json.Unmarshal(text, &r) != nil || r.Version != version {
		return record{}, errUnknownFormat
	}
	if ws := r.Workspace; ws != nil {
		ws.Roots = textfile.Each(textfile.Unescape, ws.Roots)
	}
	return r, nil
}

// Prune forgets every session but s that has long been idle.
func (s *Session) Prune() error {
	now := time.Now()
	if s.pinned {
		if err := os.Chtimes(s.folder, now, now); err != nil {
			return err
		}
	}
	all := s.sys.State + "/sessions/"
	entries, err := os.ReadDir(all)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && now.Sub(info.ModTime()) > keep {
			err = errors.Join(err, os.RemoveAll(all+entry.Name()))
		}
	}
	return err
}
