package suggest

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
)

// A pastCall is a call that the rules still leave open, with each time that it was made.
type pastCall struct {
	check.Report
	entries []store.Entry
}

func pastCalls(ctx context.Context, sys paths.System, st *store.Store, since time.Time) ([]*pastCall, error) {
	type identity struct{ root, dir, tool, subject string }
	var calls []*pastCall
	seen, workspaces := map[identity]*pastCall{}, map[[2]string]effect.Workspace{}
	add := func(e store.Entry) error {
		call, ok := callOf(&e)
		if !ok || !sys.IsAbs(call.Dir) {
			return nil
		}
		place := [2]string{call.Session, call.Dir}
		ws, known := workspaces[place]
		if !known {
			s, _ := session.Peek(sys, call.Session, call.Dir) // without its record, the folder's own workspace will do
			ws, workspaces[place] = s.Workspace, s.Workspace
		}
		id := identity{ws.Root(), call.Dir, call.Tool, e.Metadata.Subject}
		if seen[id] == nil {
			seen[id] = &pastCall{Report: check.Evaluate(ctx, check.Env{System: sys, Workspace: ws, Config: config.Load(sys, ws)}, call)}
			calls = append(calls, seen[id])
		}
		seen[id].entries = append(seen[id].entries, e)
		return nil
	}
	for _, by := range []effect.Decider{effect.ByPerson, effect.ByMemory, effect.BySandbox, effect.ByJudge} {
		if err := st.EachEntry(ctx, store.Filter{Action: store.ActionCall, DecidedBy: by, Since: since}, add); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(calls, func(past *pastCall) bool { return !past.Action.Asks() }), nil
}

// callOf reports false if the entry does not hold enough of its call to judge it again.
func callOf(e *store.Entry) (effect.Call, bool) {
	m := &e.Metadata
	call := effect.Call{Host: m.Host, Session: m.Session, Dir: m.Dir, Tool: strings.TrimPrefix(e.Resource, store.ToolResource), Op: m.Op}
	switch m.Op {
	case "":
		return call, e.Rule == effect.UnknownTool
	case effect.OpShell:
		call.Command = m.Subject
	case effect.OpRead, effect.OpWrite, effect.OpEdit:
		call.Path = m.Subject
	default:
		return call, false
	}
	return call, len(m.Subject) < journal.MaxText
}

// runsUnder reports whether the rules alone would let the call run, with c among them.
func (past *pastCall) runsUnder(c candidate) bool {
	if c.project != "" && c.project != past.Workspace.Root() {
		return false
	}
	return past.Under(c.addTo(past.Config)).Action.Runs()
}

// denied reports whether a person ever said no to the call, also through a remembered answer.
func (past *pastCall) denied() bool {
	return slices.ContainsFunc(past.entries, func(e store.Entry) bool {
		return e.Result == store.ResultDenied && e.DecidedBy != effect.ByJudge
	})
}
