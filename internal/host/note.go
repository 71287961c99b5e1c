package host

import (
	"os"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

// keepNote keeps the decision's note until the call has run. Every host passes
// words on to its agent then, and not all of them do before.
func (e *Event) keepNote(call effect.Call, decision *effect.Decision) {
	if decision.Note != "" && os.WriteFile(e.noteFile(call), []byte(decision.Note), 0o600) != nil {
		decision.Warnings = append(decision.Warnings, "the agent will not hear the reason for this approval")
	}
}

// takeNote returns, once, the note that was kept for the event's call.
func (e *Event) takeNote() string {
	note, _ := textfile.Take(e.noteFile(e.Call)) // most calls have none
	return note
}

func (e *Event) noteFile(call effect.Call) string {
	return session.NoteFile(e.System, call.Session, "note", call.ID)
}
