package host

import (
	"context"
	"os"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

// Judge is the guard's, and keeps the decision's note until the call has run.
// Every host passes words on to its agent then, and not all of them do before.
func (g Gate) Judge(ctx context.Context, call effect.Call, caller effect.Caller) effect.Decision {
	decision := g.Guard.Judge(ctx, call, caller)
	if decision.Note != "" && os.WriteFile(g.noteFile(call), []byte(decision.Note), 0o600) != nil {
		decision.Warnings = append(decision.Warnings, "the agent will not hear the reason for this approval")
	}
	return decision
}

// WithNote adds the note that was kept for a call, if any, to a text for the agent.
func (g Gate) WithNote(call effect.Call, text string) string {
	file := g.noteFile(call)
	note, err := os.ReadFile(file)
	if err != nil {
		return text
	}
	_ = os.Remove(file) // or else it goes with the session's folder
	return strings.TrimSpace(string(note) + "\n" + text)
}

// noteFile is empty for a call that has no session.
func (g Gate) noteFile(call effect.Call) string {
	s, _ := session.Find(g.System, call.Session) // the folder is known all the same
	if s.Folder() == "" {
		return ""
	}
	return s.Folder() + "/note-" + textfile.Name(call.ID)
}
