package session

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/textfile"
)

// Mode returns the session's own mode, or else its workspace's. A mode that
// this version does not know is an error, since it may be a stricter one.
func (s *Session) Mode() (effect.Mode, error) {
	mode := s.mode
	if mode == "" {
		var err error
		if mode, err = s.workspaceMode(); err != nil {
			return effect.Normal, err
		}
	}
	if err := CheckMode(mode); err != nil {
		return effect.Normal, err
	}
	return mode, nil
}

// SetMode sets the session's mode, or the workspace's if there is no session.
func (s *Session) SetMode(mode effect.Mode) error {
	if err := CheckMode(mode); err != nil {
		return err
	}
	if s.folder != "" {
		s.mode = mode
		return s.append(record{Mode: mode})
	}
	if s.Workspace.Root() == "" {
		return errors.New("home and the folders above it are no workspace: run this in a project, or name a session")
	}
	text, err := record{Workspace: &effect.Workspace{Roots: s.Workspace.Roots[:1]}, Mode: mode}.encode()
	if err != nil {
		return err
	}
	return textfile.Replace(s.workspaceFile(), text)
}

// CheckMode returns an error unless mode is one that this version knows.
func CheckMode(mode effect.Mode) error {
	if mode != effect.Normal && mode != effect.Voice && mode != effect.Bypass {
		return fmt.Errorf("%q is not a mode: use normal, voice or bypass", mode)
	}
	return nil
}

func (s *Session) workspaceFile() string {
	return s.sys.State + "/workspaces/" + textfile.Name(s.sys.Key(s.Workspace.Root())) + ".json"
}

func (s *Session) workspaceMode() (effect.Mode, error) {
	path := s.workspaceFile()
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return effect.Normal, nil
	}
	var r record
	if err == nil {
		r, err = decode(text)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return r.Mode, nil
}
