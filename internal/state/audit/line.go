// Package audit reads the journal. [Fold] copies its lines into the store,
// where they can be searched, and [Ship] sends them to a team's server.
package audit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store"
)

// lineStart begins every line. It cannot occur in a JSON string.
const lineStart = `{"v":`

// A line is one that has been read, on its way into the store.
type line journal.Line

var errNewer = errors.New("it has lines from a newer stile, which are left for that one")

// parse reads one line. It is damaged if any of it cannot be read. A full disk
// cuts a line short, and the next one then follows it directly and is still found.
func parse(text []byte) (found *line, damaged bool, err error) {
	start := max(0, bytes.LastIndex(text, []byte(lineStart)))
	text = text[start:]
	var l line
	if json.Unmarshal(text, &l) == nil && l.Version == journal.Version && !l.Time.IsZero() {
		return &l, start > 0, nil
	}
	if gjson.ValidBytes(text) && gjson.GetBytes(text, "v").Int() > journal.Version {
		return nil, false, errNewer
	}
	return nil, len(bytes.TrimSpace(text)) > 0, nil
}

func (l *line) event() store.Event {
	if l.Succeeded != nil {
		return store.Event{Outcome: store.Outcome{Session: l.Session, Call: l.Call, Succeeded: *l.Succeeded}}
	}
	e := &store.Entry{
		CreatedAt: l.Time, Actor: "ai", Action: store.ActionCall, Resource: store.ToolResource + l.Tool,
		Risk: l.Risk, Rule: l.Rule, DecidedBy: cmp.Or(l.By, effect.ByRule), Metadata: l.Metadata,
	}
	e.Metadata.Verdict = l.Action
	if l.Host == "api" {
		e.Actor = "rest-api"
	}
	switch {
	case l.Action.Runs():
		e.Permission = store.PermissionAllow
	case l.Action.Asks():
		e.Permission, e.DecidedBy = store.PermissionAsk, effect.ByPerson
	case l.Request != "" && e.DecidedBy == effect.ByRule:
		e.Permission, e.Result = store.PermissionDeny, store.ResultCancelled
	default:
		e.Permission, e.Result = store.PermissionDeny, store.ResultDenied
	}
	return store.Event{Entry: e}
}

// Event returns the entry for a decision that goes through no journal.
func Event(call effect.Call, decision effect.Decision) (store.Event, error) {
	l, err := journal.LineOf(call, decision, "")
	return (*line)(l).event(), err
}
