package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

// decideWithoutID is [Event.Decide] for a host that gives a call no id. It makes one up, and leaves it in
// the session's folder under the input that the call's result will come with. The input alone would
// not do: a retry would inherit the files expected of a call that never ran.
func (e *Event) decideWithoutID(ctx context.Context) (Reply, error) {
	e.Call.ID = textfile.Name(e.Get("timestamp").String() + e.Call.Tool + string(e.Call.Input))
	r, err := e.decide(ctx)
	if r.Decision == nil || r.Decision.Action == effect.Deny || e.Call.Session == "" {
		return r, err
	}
	input := e.Call.Input
	if len(r.Pinned) > 0 {
		input = r.PinnedInput()
	}
	if err := os.WriteFile(e.idNote(input), []byte(e.Call.ID), 0o600); err != nil {
		r.ForUser = append(r.ForUser, "the call's result will not be recorded: "+err.Error())
	}
	return r, err
}

// recallID gives the call the id that was made up for it, if the host has none. It reports false for a call that was not judged as it ran.
func (e *Event) recallID() (judged bool, err error) {
	if e.Host.Fields.CallID != "" {
		return true, nil
	}
	id, err := os.ReadFile(e.idNote(e.Call.Input))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	e.Call.ID = string(id)
	return err == nil, err
}

// forgetID removes the note of a made-up id. It must come last in an event, which stile-hook may hand to stile to start over.
func (e *Event) forgetID() {
	if e.Host.Fields.CallID == "" && e.Call.ID != "" {
		_ = os.Remove(e.idNote(e.Call.Input)) // or else it goes with the session's folder
	}
}

// idNote names the note, whatever the order and spelling of the JSON.
func (e *Event) idNote(input json.RawMessage) string {
	var members []string
	for key, value := range gjson.ParseBytes(input).ForEach {
		if key.Str != e.Host.Tools[e.Call.Tool].Added {
			members = append(members, key.Str+"="+value.String())
		}
	}
	slices.Sort(members)
	return session.NoteFile(e.System, e.Call.Session, e.Host.Name+"1", fmt.Sprintf("%s %q", e.Call.Tool, members))
}
