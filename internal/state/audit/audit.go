// Package audit writes decisions down, with secrets redacted, where only the user can read them.
//
// A call appends one line of JSON to the day's journal file and opens no database.
// [Fold] later copies the lines into the store, where they can be searched.
package audit

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	version = 1
	// lineStart begins every line. It cannot occur in a JSON string.
	lineStart = `{"v":`

	maxName = 256 // bytes kept of an id or a name
	maxText = store.MaxEntryText
)

// ProbePath returns the file that "stile doctor" has each hook refuse to write.
func ProbePath(sys paths.System) string { return sys.State + "/doctor-probe" }

// isProbe is never true of an agent's call, which has a session.
func isProbe(sys paths.System, call effect.Call, d effect.Decision) bool {
	return call.Session == "" && d.Action == effect.Deny && len(d.Verdicts) == 1 && d.Verdicts[0].Path == ProbePath(sys)
}

// Append records a decision, unless it is on a probe.
func Append(sys paths.System, call effect.Call, decision effect.Decision, mode effect.Mode) error {
	if isProbe(sys, call, decision) {
		return nil
	}
	l, err := lineOf(call, decision, mode)
	if err != nil {
		return err
	}
	return write(sys, l.Time, l)
}

// Event returns the entry for a decision that goes through no journal.
func Event(call effect.Call, decision effect.Decision) (store.Event, error) {
	l, err := lineOf(call, decision, "")
	return l.event(), err
}

func lineOf(call effect.Call, d effect.Decision, mode effect.Mode) (*line, error) {
	l := &line{
		Version: version, Time: time.Now().UTC(), Tool: clipName(call.Tool), Action: d.Action, Risk: d.Risk, Rule: d.Rule, By: d.By,
		Metadata: store.Metadata{
			Host: clipName(call.Host), Session: clipName(call.Session), Call: clipName(call.ID), Request: d.Request,
			Dir: display.Clip(call.Dir, maxText), Op: call.Op, Subject: scrub(call.Label()), Verdict: d.Action, Reason: scrub(d.Reason),
			Mode: mode, Confined: d.Confined, Undo: d.Undo, Offer: offerOf(d), Grants: d.Grants,
		},
	}
	if len(d.Judgments) == 0 {
		return l, nil
	}
	judgments, err := json.Marshal(d.Judgments)
	if err != nil {
		return l, err
	}
	return l, json.Unmarshal(secret.RedactJSON(judgments, scrub), &l.Judgments)
}

// offerOf returns the grants that would end a question, wherever it was put.
// There are none if a part of it would still need a person.
func offerOf(d effect.Decision) (grants []effect.Grant) {
	for _, v := range d.Verdicts {
		switch {
		case v.Action.Runs(), v.Grant.IsZero() && v.Settlers&effect.Sandbox != 0:
		case v.Grant.IsZero():
			return nil
		case !slices.Contains(grants, v.Grant):
			grants = append(grants, v.Grant)
		}
	}
	return grants
}

// AppendResult records how a call that ran came out. A call with no id has no
// entry that its result could be joined to.
func AppendResult(sys paths.System, call effect.Call, succeeded bool) error {
	if call.ID == "" {
		return nil
	}
	result := resultLine{version, time.Now().UTC(), clipName(call.Session), clipName(call.ID), succeeded}
	return write(sys, result.Time, result)
}

// resultLine is the part of a [line] that a call's result fills in.
type resultLine struct {
	Version   int       `json:"v"`
	Time      time.Time `json:"time"`
	Session   string    `json:"session,omitempty"`
	Call      string    `json:"call"`
	Succeeded bool      `json:"succeeded"`
}

func write[L *line | resultLine](sys paths.System, at time.Time, l L) error {
	encoded, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return textfile.Append(dayFile(sys, at), append(encoded, '\n'))
}

func scrub(text string) string { return secret.Clipped(text, maxText) }
