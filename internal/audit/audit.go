// Package audit writes decisions down, with secrets redacted, where only the user can read them.
//
// A call appends one line of JSON to the day's journal file and opens no database.
// [Fold] later copies the lines into the store, where they can be searched.
package audit

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/display"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/redact"
	"github.com/stile/stile/internal/store"
	"github.com/stile/stile/internal/textfile"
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
	return call.Session == "" && d.Action == effect.Deny && len(d.Effects) == 1 && d.Effects[0].Path == ProbePath(sys)
}

// Append records a decision, unless it is on a probe.
func Append(sys paths.System, call effect.Call, decision effect.Decision, mode effect.Mode) error {
	if isProbe(sys, call, decision) {
		return nil
	}
	d, err := decided(call, decision, mode)
	if err != nil {
		return err
	}
	return d.write(sys)
}

// Event returns the entry for a decision that goes through no journal.
func Event(call effect.Call, decision effect.Decision) (store.Event, error) {
	d, err := decided(call, decision, "")
	if err != nil {
		return store.Event{}, err
	}
	var l line
	err = json.Unmarshal(append(d.encoded, '}'), &l)
	return l.event(), err
}

func decided(call effect.Call, decision effect.Decision, mode effect.Mode) (*draft, error) {
	d := newDraft(call)
	d.text("host", clipName(call.Host))
	d.text("dir", display.Clip(call.Dir, maxText))
	d.text("tool", clipName(call.Tool))
	d.text("op", string(call.Op))
	d.text("subject", scrub(call.Label()))
	d.text("action", decision.Action.String())
	d.text("risk", string(decision.Risk))
	d.text("rule", string(decision.Rule))
	d.text("reason", scrub(decision.Reason))
	d.text("mode", string(mode))
	d.text("by", string(decision.By))
	d.text("request", decision.Request)
	d.text("undo", decision.Undo)
	if decision.Confined {
		d.add("confined", []byte("true"))
	}
	if len(decision.Judgments) > 0 {
		judgments, err := json.Marshal(decision.Judgments)
		if err != nil {
			return nil, err
		}
		d.add("judgments", redact.JSON(judgments, scrub))
	}
	return d, nil
}

// AppendResult records how a call that ran came out. A call with no id has no
// entry that its result could be joined to.
func AppendResult(sys paths.System, call effect.Call, succeeded bool) error {
	if call.ID == "" {
		return nil
	}
	d := newDraft(call)
	d.add("succeeded", strconv.AppendBool(nil, succeeded))
	return d.write(sys)
}

// A draft is a [line] that is spelled out piece by piece, because every call
// waits for it and reflection is slow in a new process.
type draft struct {
	at      time.Time
	encoded []byte
}

func newDraft(call effect.Call) *draft {
	d := &draft{time.Now().UTC(), strconv.AppendInt(append(make([]byte, 0, 1024), lineStart...), version, 10)}
	d.text("time", d.at.Format(time.RFC3339Nano))
	d.text("session", clipName(call.Session))
	d.text("call", clipName(call.ID))
	return d
}

func (d *draft) add(key string, value []byte) {
	d.encoded = append(append(append(append(d.encoded, `,"`...), key...), `":`...), value...)
}

// text adds a string, unless it is empty.
func (d *draft) text(key, value string) {
	if value != "" {
		d.add(key, nil)
		d.encoded = gjson.AppendJSONString(d.encoded, value)
	}
}

func (d *draft) write(sys paths.System) error {
	return textfile.Append(dayFile(sys, d.at), append(d.encoded, "}\n"...))
}

func scrub(text string) string { return redact.Clipped(text, maxText) }
