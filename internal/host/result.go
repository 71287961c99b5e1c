package host

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/stile/stile/internal/settle/sandbox/launch"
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
