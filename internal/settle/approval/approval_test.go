package approval_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// The way of a call through the queue and the memory is tested in package guard.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ask leaves a request in a new store, from a session with no workspace.
func ask(t *testing.T, sys paths.System, call effect.Call, asked effect.Effect) (*store.Store, store.Request) {
	t.Helper()
	st, err := sqlite.Open(t.Context(), sys)
	must(t, err)
	t.Cleanup(func() { must(t, st.Close()) })
	call.Session, call.Dir = "a", sys.Home
	decision, err := approval.Queue{Requests: st}.Ask(t.Context(), approval.Case{
		System: sys, Call: call, Digest: "digest", Expire: time.Hour,
		Decision: effect.Decision{Action: effect.Ask, Verdicts: []effect.Verdict{{Effect: asked, Action: effect.Ask, Rule: asked.Rule}}},
	})
	must(t, err)
	r, err := st.Request(t.Context(), decision.Request)
	must(t, err)
	return st, r
}

func askAboutNotes(t *testing.T) (*store.Store, store.Request) {
	t.Helper()
	return ask(t, fixture.Empty(t), effect.Call{Tool: "Bash", Op: effect.OpShell, Command: "touch /notes/a"},
		effect.Effect{Kind: effect.Write, Rule: effect.OutsideWrite, Path: "/notes/a"})
}

func TestABadReplyNamesItsFaultAndChangesNothing(t *testing.T) {
	st, r := askAboutNotes(t)
	always := func(path string) effect.PathReply {
		return effect.PathReply{Path: path, Answer: effect.AlwaysAllowPath}
	}
	for want, reply := range map[string]approval.Reply{
		"longer than 2000 bytes":   {Reason: strings.Repeat("a", 2001)},
		`the path "/note"`:         {Paths: []effect.PathReply{always("/notes"), always("/note")}},
		`the path ""`:              {Paths: []effect.PathReply{always("")}},
		`"maybe" is not an answer`: {Paths: []effect.PathReply{{Path: "/notes/a", Answer: "maybe"}}},
		`"forever" is not a scope`: {Remember: &approval.Remember{Scope: "forever"}},
		"belongs to no project":    {Remember: &approval.Remember{Scope: store.InProject}},
		"as a whole":               {Remember: &approval.Remember{Scope: store.Global, WholeTool: true}},
	} {
		if _, err := approval.Answer(t.Context(), st, r.ID, reply); !errors.Is(err, approval.ErrBadReply) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	memories, err := st.Memories(t.Context())
	must(t, err)
	if status, err := st.Status(t.Context(), r.ID); status != store.Pending || len(memories) > 0 {
		t.Errorf("the request is %s (%v), with the memories %v", status, err, memories)
	}
}

func TestOnlyTheAnswerThatWonCanBeRememberedLater(t *testing.T) {
	st, r := askAboutNotes(t)
	_, err := approval.Answer(t.Context(), st, r.ID, approval.Reply{})
	must(t, err)
	everywhere := &approval.Remember{Scope: store.Global}
	_, err = approval.Answer(t.Context(), st, r.ID, approval.Reply{Approve: true, Remember: everywhere})
	if _, late := errors.AsType[*store.SettledError](err); !late {
		t.Errorf("an approval after the denial got %v", err)
	}
	_, err = approval.Answer(t.Context(), st, r.ID, approval.Reply{Remember: everywhere})
	must(t, err)
	if memories, err := st.Memories(t.Context()); len(memories) != 1 || memories[0].Action != effect.Deny {
		t.Errorf("the memories are %v, %v", memories, err)
	}
}

func TestARequestKeepsNoSecret(t *testing.T) {
	sys := fixture.Empty(t)
	fixture.At(t, sys.Home).Put("placeholder of no known shape", ".env")
	_, r := ask(t, sys, effect.Call{
		Tool: "Write", Op: effect.OpWrite, Path: ".env", Input: json.RawMessage(`{"content":"API_TOKEN=placeholder"}`),
		Changes: []effect.Change{{New: "API_TOKEN=placeholder\n"}},
	}, effect.Effect{Kind: effect.Write, Rule: effect.SecretProject, Path: sys.Home + "/.env"})
	kept, err := json.Marshal(r)
	if err != nil || strings.Contains(string(kept), "placeholder") || !strings.Contains(r.Operation.Diff, "+API_TOKEN=[redacted]") {
		t.Errorf("the request is %s, %v", kept, err)
	}
}
