package claude

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
)

const writesOutside, withNoDialog = "touch ../outside/b.txt", `permission_mode="dontAsk"`

func TestWithNoDialogAQuestionGoesToTheQueue(t *testing.T) {
	a := newAgent(t)
	a.shell(writesOutside, withNoDialog).is("deny", "stile approvals approve ")
	a.shell(writesOutside).is("ask", "")
	t.Setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
	a.shell(writesOutside).is("deny", "stile approvals approve ")
}

func TestWhatEndsASessionsAnswers(t *testing.T) {
	for change, verdict := range map[string]string{
		`source="compact"`: "allow", `source="resume"`: "ask", `hook_event_name="SessionEnd"`: "ask",
	} {
		t.Run(change, func(t *testing.T) {
			a := newAgent(t)
			a.shell(writesOutside, withNoDialog)
			st, err := sqlite.Open(t.Context(), a.sys)
			must(t, err)
			defer func() { must(t, st.Close()) }()
			ids, err := st.PendingIDs(t.Context())
			must(t, err)
			_, err = approval.Answer(t.Context(), st, ids[0], approval.Reply{Approve: true, Remember: &approval.Remember{Scope: store.InSession}})
			must(t, err)
			a.shell(writesOutside).is("allow", "")

			a.send("session-start", "session_id="+gjson.Get(a.event("pre-tool-shell"), "session_id").Raw, change)
			a.shell(writesOutside).is(verdict, "")
		})
	}
}
