// Package journal writes decisions down, with secrets redacted, where only the user can read them.
// A call appends one line of JSON to the day's file, and opens no database.
package journal

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	// Version is the format of the lines that are written.
	Version = 1
	// MaxText is how many bytes a line keeps of a command, a path or a reason.
	MaxText = 4096
	maxName = 256 // bytes kept of an id or a name
)

// DayLayout names the journal's files. It has one for each day, so that it is
// trimmed by removing files that nobody appends to any more, and needs no lock.
const DayLayout = time.DateOnly + ".jsonl"

// Folder returns where the journal's files are, with a slash at its end.
func Folder(sys paths.System) string { return sys.State + "/journal/" }

// DayFile returns the file for the lines of a time's day.
func DayFile(sys paths.System, at time.Time) string { return Folder(sys) + at.UTC().Format(DayLayout) }

// Path returns the journal's file for today.
func Path(sys paths.System) string { return DayFile(sys, time.Now()) }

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
	l, err := LineOf(call, decision, mode)
	if err != nil {
		return err
	}
	return write(sys, l.Time, l.encode)
}

// LineOf returns the line for a decision.
func LineOf(call effect.Call, d effect.Decision, mode effect.Mode) (*Line, error) {
	redactor := call.Redactor(d.Verdicts)
	scrub := func(text string) string { return display.Clip(redactor.Redact(text), MaxText) }
	l := &Line{
		Version: Version, Time: time.Now().UTC(), Tool: ClipName(call.Tool), Action: d.Action, Risk: d.Risk, Rule: d.Rule, By: d.By,
		Metadata: Metadata{
			Host: ClipName(call.Host), Session: ClipName(call.Session), Call: ClipName(call.ID), Request: d.Request,
			Dir: display.Clip(call.Dir, MaxText), Op: call.Op, Subject: scrub(call.Label()), Verdict: d.Action, Reason: scrub(d.Reason),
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
	result := resultLine{Version, time.Now().UTC(), ClipName(call.Session), ClipName(call.ID), succeeded}
	return write(sys, result.Time, func() ([]byte, error) { return json.Marshal(result) })
}

// resultLine is the part of a [Line] that a call's result fills in.
type resultLine struct {
	Version   int       `json:"v"`
	Time      time.Time `json:"time"`
	Session   string    `json:"session,omitempty"`
	Call      string    `json:"call"`
	Succeeded bool      `json:"succeeded"`
}

func write(sys paths.System, at time.Time, encode func() ([]byte, error)) error {
	encoded, err := encode()
	if err != nil {
		return err
	}
	return textfile.Append(DayFile(sys, at), append(encoded, '\n'))
}

// ClipName cuts an id or a name to the length that a line keeps, which PostgreSQL can still index.
func ClipName[T ~string](text T) T { return T(display.Clip(string(text), maxName)) }
