package host

import (
	"os"
	"strings"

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

// withNote adds the note that was kept for the event's call, if any, to a text for the agent.
func (e *Event) withNote(text string) string {
	file := e.noteFile(e.Call)
	note, err := os.ReadFile(file)
	if err != nil {
		return text
	}
	_ = os.Remove(file) // or else it goes with the session's folder
	return strings.TrimSpace(string(note) + "\n" + text)
}

// noteFile is empty for a call that has no session.
func (e *Event) noteFile(call effect.Call) string {
	s, _ := session.Find(e.System, call.Session) // the folder is known all the same
	if s.Folder() == "" {
		return ""
	}
	return s.Folder() + "/note-" + textfile.Name(call.ID)
}
