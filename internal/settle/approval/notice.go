package approval

import (
	"cmp"
	"context"
	"path"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/notice"
	"github.com/stile/stile/internal/state/store"
)

// Announce tells a person of a new request. It reports whether it reached
// them in any way, and why it failed in the others.
type Announce func(ctx context.Context, r store.Request, page string) (delivered bool, err error)

// Announcer returns what raises the notices that the user has chosen, or nil for none.
func Announcer(ask config.Ask) Announce {
	if !notice.Wanted(ask) {
		return nil
	}
	return func(ctx context.Context, r store.Request, page string) (bool, error) {
		how := "Answer in `stile inbox`, or with `stile approvals approve " + store.ShortID(r.ID) + "`."
		if page != "" {
			how = "Answer at " + page
		}
		return notice.Notice{
			Title:  title(r.Host, "is waiting", cmp.Or(r.Project, r.Operation.Dir)),
			Lines:  []string{r.Preview, r.Reason, how},
			Urgent: true,
		}.Send(ctx, ask)
	}
}

// Notify raises a notice for a call whose action is notify, if the user is not at
// the host to read of it there. The call does not wait for the notice.
func Notify(ctx context.Context, ask config.Ask, call effect.Call, decision effect.Decision, unattended bool, binary string) error {
	if decision.Action != effect.Notify || !notice.Wanted(ask) || !unattended && ask.Via != config.ViaQueue {
		return nil
	}
	n := notice.Notice{Title: title(call.Host, "is going ahead", call.Dir), Lines: []string{call.Redactor(decision.Verdicts).Redact(decision.Reason)}}
	if binary != "" {
		return n.SendInBackground(binary, ask)
	}
	go n.Send(context.WithoutCancel(ctx), ask) //nolint:errcheck // by then the call has gone on
	return nil
}

func title(host, state, dir string) string {
	return "stile: " + cmp.Or(host, "an agent") + " " + state + " in " + path.Base(dir)
}
