package host

import (
	"errors"
	"io/fs"
	"os"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

// Adopt makes the calls of a subagent that has an id of its own count in the event's session, with its mode and grants.
func (e *Event) Adopt(subagent string) error {
	if subagent == "" || subagent == e.Call.Session {
		return nil
	}
	return textfile.Replace(e.parentNote(subagent), []byte(e.Call.Session))
}

// joinParent moves an adopted subagent's event to the session that the user began.
func (e *Event) joinParent() error {
	if !e.Host.Adopts {
		return nil
	}
	parent, err := os.ReadFile(e.parentNote(e.Call.Session))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	e.Call.Session, e.Adopted = string(parent), true
	return err
}

func (e *Event) parentNote(subagent string) string {
	return session.NoteFile(e.System, subagent, "parent1", "")
}
