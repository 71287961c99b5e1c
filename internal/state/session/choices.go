package session

import (
	"errors"
	"maps"

	"github.com/stile/stile/internal/config"
)

// Config reads the configuration in force for the session: the files, with its choices on top.
func (s *Session) Config() config.Config { return s.choices.Load(s.sys, s.Workspace) }

// Choices returns a copy of the session's own settings. It is never nil.
func (s *Session) Choices() config.Choices {
	choices := config.Choices{}
	maps.Copy(choices, s.choices)
	return choices
}

// Choose adds to the session's own settings, from its next call: all of the
// choices or, with an error that names the bad one, none. Show the user what
// [Session.Config] then has in Ignored.
//
// They hold until [Session.Unchoose], even if the session is resumed. A host
// whose settings end with its process clears them as a session starts.
func (s *Session) Choose(choices config.Choices) error {
	if err := choices.Check(); err != nil {
		return err
	}
	all := s.Choices()
	maps.Copy(all, choices)
	return s.saveChoices(all)
}

// Unchoose leaves the keys to the files again or, given none, every key.
func (s *Session) Unchoose(keys ...string) error {
	left := s.Choices()
	for _, key := range keys {
		delete(left, key)
	}
	if len(keys) == 0 {
		clear(left)
	}
	return s.saveChoices(left)
}

// ReviewPaths notes that a person is asked about paths one by one. Until then, no call that the rules allow need look for an answer.
func (s *Session) ReviewPaths() error {
	if s.pathsReviewed || s.folder == "" {
		return nil
	}
	return s.append(record{Reviewed: true})
}

// PathsReviewed reports whether [Session.ReviewPaths] had been called when the session was opened.
func (s *Session) PathsReviewed() bool { return s.pathsReviewed }

func (s *Session) saveChoices(choices config.Choices) error {
	switch {
	case maps.Equal(choices, s.choices):
		return nil
	case s.folder == "":
		return errors.New("there is no session to keep these settings for")
	}
	if err := s.append(record{Choices: choices}); err != nil {
		return err
	}
	s.choices = choices
	return nil
}
