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

// DecideWithoutID is [Event.Decide] for a host that gives a call no id. It makes one up, and leaves it in
// the session's folder under the input that the call's result will come with. The input alone would
// not do: a retry would inherit the files expected of a call that never ran.
func (e *Event) DecideWithoutID(ctx context.Context) (Reply, error) {
	e.Call.ID = textfile.Name(e.Get("timestamp").String() + e.Call.Tool + string(e.Call.Input))
	r, err := e.Decide(ctx)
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

// RecallID returns the id that [Event.DecideWithoutID] made up, or nothing for a call that was not judged as it ran.
func (e *Event) RecallID() (string, error) {
	id, err := os.ReadFile(e.idNote(e.Call.Input))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(id), err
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
		if key.Str != "context" || e.Host.Tools[e.Call.Tool].Op != effect.OpSearch { // which Gemini fills in as it searches
			members = append(members, key.Str+"="+value.String())
		}
	}
	slices.Sort(members)
	return session.NoteFile(e.System, e.Call.Session, e.Host.Name+"1", fmt.Sprintf("%s %q", e.Call.Tool, members))
}
