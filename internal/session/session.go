// Package session remembers what must outlast one hook process: the workspace
// where a conversation began, its mode, and the files that it made.
//
// Each session has a folder under the state folder. Its session.jsonl is only
// ever appended to: the first workspace in it holds, and the last mode. So
// processes that race to pin a session agree, with no lock.
package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/textfile"
)

const (
	version = 1
	// keep is how long a session is remembered after it last started or made a file.
	keep = 30 * 24 * time.Hour
)

// Session is one conversation with an agent.
type Session struct {
	Workspace effect.Workspace

	sys    paths.System
	folder string // empty for a call that belongs to no session
	pinned bool
	mode   effect.Mode
}

// A record is a line of a session's file, or the whole of a workspace's.
type record struct {
	Version   int               `json:"v"`
	Workspace *effect.Workspace `json:"workspace,omitempty"`
	Mode      effect.Mode       `json:"mode,omitempty"`
}

// Peek returns the session with the id, or the one that would begin in dir, and
// writes nothing. The id may be any text, or empty for no session. Even with an
// error the result has a workspace, but not one that is known to be pinned.
func Peek(sys paths.System, id, dir string) (*Session, error) {
	s := named(sys, id)
	err := s.load()
	if !s.pinned {
		s.Workspace = Discover(sys, dir)
	}
	return s, err
}

// Open is [Peek], and pins the workspace of a session that is seen for the first time.
func Open(sys paths.System, id, dir string) (*Session, error) {
	s, err := Peek(sys, id, dir)
	if err != nil || s.pinned || id == "" {
		return s, err
	}
	if err := s.append(record{Workspace: &s.Workspace}); err != nil {
		return s, err
	}
	return s, s.load()
}

// Find returns a session that has been seen before.
func Find(sys paths.System, id string) (*Session, error) {
	s := named(sys, id)
	err := s.load()
	if err == nil && !s.pinned {
		err = fmt.Errorf("no session has the id %q: `stile log --json` shows the ids", id)
	}
	return s, err
}

func named(sys paths.System, id string) *Session {
	s := &Session{sys: sys}
	if id != "" {
		s.folder = sys.State + "/sessions/" + textfile.Name(id)
	}
	return s
}

// Folder is where others may keep what belongs to the session. It is empty if there is none.
func (s *Session) Folder() string { return s.folder }

func (s *Session) file() string { return s.folder + "/session.jsonl" }

func (s *Session) load() error {
	if s.folder == "" {
		return nil
	}
	text, err := os.ReadFile(s.file())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for line := range bytes.Lines(text) {
		if !gjson.ValidBytes(line) {
			continue // blank, or cut short by a full disk
		}
		r, err := decode(line)
		if err != nil {
			return fmt.Errorf("%s: %w", s.file(), err)
		}
		if r.Workspace != nil && !s.pinned {
			s.Workspace, s.pinned = *r.Workspace, true
		}
		if r.Mode != "" {
			s.mode = r.Mode
		}
	}
	return nil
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
	return json.Marshal(r)
}

// decode avoids reflection, since every call waits for it.
func decode(text []byte) (record, error) {
	stored := gjson.ParseBytes(text)
	if !gjson.ValidBytes(text) || stored.Get("v").Int() != version {
		return record{}, errors.New("it is damaged, or from a newer stile")
	}
	r := record{Mode: effect.Mode(stored.Get("mode").Str)}
	if ws := stored.Get("workspace"); ws.Exists() {
		r.Workspace = &effect.Workspace{Roots: []string{}, Remotes: map[string]string{}}
		for _, root := range ws.Get("roots").Array() {
			r.Workspace.Roots = append(r.Workspace.Roots, root.Str)
		}
		for name, address := range ws.Get("remotes").ForEach {
			r.Workspace.Remotes[name.Str] = address.Str
		}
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
