package gemini

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Gemini gives a call no id, so stile makes one up, and leaves it in the session's
// folder under the input that the call's result will come with. The input alone
// would not do: a retry would inherit the files expected of a call that never ran.

func newID(e event) string { return textfile.Name(e.time + e.call.Tool + string(e.call.Input)) }

// idNote names the note, with its format's version, whatever the order and spelling of the JSON.
func idNote(s *session.Session, tool string, input json.RawMessage) string {
	var members []string
	for key, value := range gjson.ParseBytes(input).ForEach {
		if tool != searchTool || key.Str != "context" { // which Gemini fills in as it searches
			members = append(members, key.Str+"="+value.String())
		}
	}
	slices.Sort(members)
	return s.Folder() + "/gemini1-" + textfile.Name(fmt.Sprintf("%s %q", tool, members))
}

func noteID(s *session.Session, tool string, input json.RawMessage, id string) error {
	if s.Folder() == "" {
		return nil
	}
	return os.WriteFile(idNote(s, tool, input), []byte(id), 0o600)
}

// takeID returns nothing for a call that was not judged as it ran.
func takeID(sys paths.System, call effect.Call) (string, error) {
	s, err := session.Peek(sys, call.Session, call.Dir)
	if err != nil || s.Folder() == "" {
		return "", err
	}
	note := idNote(s, call.Tool, call.Input)
	id, err := os.ReadFile(note)
	if err == nil {
		err = os.Remove(note)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(id), err
}
