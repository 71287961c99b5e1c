package session

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stile/stile/internal/effect"
)

// Mode returns the session's own mode, or else its workspace's. A mode that
// this version does not know is an error, since it may be a stricter one.
func (s *Session) Mode() (effect.Mode, error) {
	switch mode, since := s.chosenMode(); {
	case s.profileErr != nil:
		return effect.Normal, s.profileErr
	case mode == "", mode == effect.Planning && s.planned > since:
		return effect.Normal, nil
	case CheckMode(mode) != nil:
		return effect.Normal, CheckMode(mode)
	default:
		return mode, nil
	}
}

// ModeSince returns when the mode was set. A plan from before then does not count.
func (s *Session) ModeSince() time.Time {
	_, since := s.chosenMode()
	return time.Unix(0, since)
}

func (s *Session) chosenMode() (mode effect.Mode, since int64) {
	if s.mode != "" {
		return s.mode, s.since
	}
	return s.profile.Mode, s.profile.Since
}

// SetMode sets the session's mode, or the workspace's if there is no session.
func (s *Session) SetMode(mode effect.Mode) error {
	switch err := CheckMode(mode); {
	case err != nil:
		return err
	case s.folder != "":
		s.mode, s.since = mode, time.Now().UnixNano()
		return s.append(record{Mode: s.mode, Since: s.since})
	case s.Workspace.Root() == "":
		return errors.New("home and the folders above it are no workspace: run this in a project, or name a session")
	case s.profileErr != nil: // saving would drop its jail
		return s.profileErr
	}
	s.profile.Mode, s.profile.Since = mode, time.Now().UnixNano()
	return s.profile.Save(s.sys)
}

// ApprovePlan lifts plan mode for this session, until that mode is set again.
func (s *Session) ApprovePlan() error {
	if s.folder == "" {
		return errors.New("a plan can be approved only for a session")
	}
	s.planned = time.Now().UnixNano()
	return s.append(record{Planned: s.planned})
}

// CheckMode returns an error unless mode is one that this version knows.
func CheckMode(mode effect.Mode) error {
	if !slices.Contains(effect.Modes(), mode) {
		return fmt.Errorf("%q is not a mode: use normal, read-only, plan, voice or bypass", mode)
	}
	return nil
}
