package audit

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shell(command string) effect.Call { return effect.Call{Op: effect.OpShell, Command: command} }

func open(t *testing.T, sys paths.System) *store.Store {
	t.Helper()
	st, err := sqlite.Open(t.Context(), sys)
	must(t, err)
	t.Cleanup(func() { must(t, st.Close()) })
	return st
}

// stored returns all entries, oldest first.
func stored(t *testing.T, st *store.Store) (all []store.Entry) {
	t.Helper()
	must(t, st.EachEntry(t.Context(), store.Filter{}, func(e store.Entry) error {
		all = append(all, e)
		return nil
	}))
	return all
}

func TestAnEntryReadsBack(t *testing.T) {
	sys := fixture.Empty(t)
	const command = "echo \"é\"\n\x1b[2J {\"v\":1}"
	judgments := []effect.Judgment{{Judge: "quick", Verdict: "allow", Called: true, Answers: &effect.Answers{
		Contained: 0.9, Hazards: []effect.Chance{{Hazard: "credential_access", Probability: 0.1}},
	}}}
	call := effect.Call{Host: "claude", Session: "s", ID: "c", Dir: "/w", Tool: "Bash", Op: effect.OpShell, Command: command}
	must(t, journal.Append(sys, call, effect.Decision{
		Action: effect.Allow, Risk: effect.High, Rule: effect.UnknownCode, Reason: "why",
		By: effect.ByJudge, Request: "r", Confined: true, Undo: "u", Judgments: judgments,
	}, effect.Normal))
	must(t, journal.AppendResult(sys, call, true))
	if !sqlite.Absent(sys) {
		t.Error("appending made a database")
	}
	info, err := os.Stat(journal.Path(sys))
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the journal's mode is %v", info.Mode())
	}

	st := open(t, sys)
	must(t, Fold(t.Context(), sys, st))
	got := stored(t, st)
	want := []store.Entry{{
		ID: 1, CreatedAt: got[0].CreatedAt, Actor: "ai", Action: "tool.execute", Resource: "tool:Bash", Risk: effect.High,
		Permission: "allow", Result: "success", Rule: effect.UnknownCode, DecidedBy: effect.ByJudge,
		Metadata: journal.Metadata{
			Host: "claude", Session: "s", Call: "c", Request: "r", Dir: "/w", Op: effect.OpShell, Subject: command,
			Verdict: effect.Allow, Reason: "why", Mode: effect.Normal, Confined: true, Undo: "u", Judgments: judgments,
		},
	}}
	if !reflect.DeepEqual(got, want) || time.Since(got[0].CreatedAt).Abs() > time.Hour {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestWhoDecidedAndWhatCameOfIt(t *testing.T) {
	type outcome struct {
		permission, result string
		by                 effect.Decider
		confirmed          bool
	}
	cases := []struct {
		name     string
		decision effect.Decision
		ran      *bool
		want     outcome
	}{
		{"running", effect.Decision{Action: effect.Notify}, nil, outcome{"allow", "", "rule", false}},
		{"failed", effect.Decision{Action: effect.Allow}, new(false), outcome{"allow", "failure", "rule", false}},
		{"denied", effect.Decision{}, nil, outcome{"deny", "denied", "rule", false}},
		{"remembered", effect.Decision{Action: effect.Allow, By: effect.ByMemory}, new(true), outcome{"allow", "success", "memory", false}},
		{"in the dialog", effect.Decision{Action: effect.Ask}, nil, outcome{"ask", "", "person", false}},
		{"approved in the dialog", effect.Decision{Action: effect.Review}, new(false), outcome{"ask", "failure", "person", true}},
		{"approved in the queue", effect.Decision{Action: effect.Allow, By: effect.ByPerson, Request: "r"}, nil, outcome{"allow", "", "person", true}},
		{"denied in the queue", effect.Decision{By: effect.ByPerson, Request: "r"}, nil, outcome{"deny", "denied", "person", false}},
		{"expired", effect.Decision{By: effect.ByRule, Request: "r"}, nil, outcome{"deny", "cancelled", "rule", false}},
	}
	sys := fixture.Empty(t)
	st := open(t, sys)
	for _, c := range cases {
		must(t, journal.Append(sys, effect.Call{Session: "s", ID: c.name}, c.decision, ""))
	}
	must(t, Fold(t.Context(), sys, st))
	for _, c := range cases {
		must(t, journal.AppendResult(sys, effect.Call{Session: "another", ID: c.name}, true))
		if c.ran != nil {
			must(t, journal.AppendResult(sys, effect.Call{Session: "s", ID: c.name}, *c.ran))
		}
	}
	must(t, Fold(t.Context(), sys, st))
	entries := stored(t, st)
	for i, c := range cases {
		if e := entries[i]; (outcome{e.Permission, e.Result, e.DecidedBy, e.Confirmed}) != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, e, c.want)
		}
	}
}

func TestNoSecretOrContentIsKept(t *testing.T) {
	sys := fixture.Empty(t)
	const secret = "Zq7Zq7Zq7Zq7"
	decision := effect.Decision{Reason: "`tool --password=" + secret + "` would", Judgments: []effect.Judgment{{DeferReason: "token=" + secret}}}
	for _, call := range []effect.Call{
		shell("API_TOKEN=" + secret + " make"),
		shell(strings.Repeat(" ", journal.MaxText-20) + "https://me:" + secret + "@example.com"), // cut before the @
		{Op: effect.OpFetch, URL: "https://example.com/?token=" + secret},
		{Op: effect.OpWrite, Path: "/w/a", Input: []byte(`{"content":"` + secret + `"}`)},
		{Tool: "mcp__db__connect", Input: []byte(`{"password":"` + secret + `"}`)},
	} {
		must(t, journal.Append(sys, call, decision, ""))
	}
	journal, err := os.ReadFile(journal.Path(sys))
	must(t, err)
	if strings.Contains(string(journal), "Zq7") {
		t.Errorf("the journal holds a secret:\n%s", journal)
	}
}
