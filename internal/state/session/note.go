package session

import (
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// NoteFile returns the file in which one event of a session leaves a note for a later one. A kind ends in the
// version of its format. With no session the path is empty, so that nothing is written and nothing found.
func NoteFile(sys paths.System, sessionID, kind, key string) string {
	return named(sys, sessionID).noteFile(kind, key)
}

func (s *Session) noteFile(kind, key string) string {
	if s.folder == "" {
		return ""
	}
	return s.folder + "/" + kind + "-" + textfile.Name(key)
}
