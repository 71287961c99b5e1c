package host

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

// Result is how a call ended.
type Result struct {
	Failed bool
	Output string
	// Unjudged says that stile did not judge the call as it ran, so nothing is recorded.
	Unjudged bool
	// ConfinedNote, if set, replaces the usual note about a confined command.
	ConfinedNote string
}

// conclude masks a call's output and records its result. A failure of the second must not undo the first.
func (e *Event) conclude(ctx context.Context) (r Reply) {
	result := Result{Unjudged: true}
	judged, err := e.recallID()
	if judged && !e.Host.ignores(e.Call) {
		result = e.Host.Result(e)
	}
	e.mask(ctx, &r)
	if !result.Unjudged {
		err = errors.Join(e.followBrowser(result.Output), e.Ran(e.Call, !result.Failed)) // first, since the news can be read only once
		r.ForAgent = strings.TrimSpace(e.news(result) + "\n" + r.ForAgent)
	}
	if err != nil {
		r.ForUser = append(r.ForUser, err.Error())
	}
	return r
}

// news tells the agent of its approval, its jobs, and whether the sandbox may have made the
// call fail. A command that ends in a pipe succeeds all the same, so its output is searched too.
func (e *Event) news(result Result) string {
	sandboxNews := launch.JobNews(e.System, e.Call.Session)
	command := e.Arg(e.Host.Tools[e.Call.Tool].Command).Str
	if flags := launch.LauncherFlags(e.System.Binary, command); len(flags) > 0 {
		sandboxNews += cmp.Or(result.ConfinedNote, launch.Note(flags, result.Output))
	}
	return strings.TrimSpace(e.takeNote() + "\n" + sandboxNews)
}

func (e *Event) followBrowser(output string) error {
	if _, own := e.Host.Tools[e.Call.Tool]; own {
		return nil
	}
	u := &Use{Event: e, Call: e.Call}
	u.fillUnknown()
	return e.FollowBrowser(u.Call, output)
}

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
