package inbox

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A person is a [Keyboard] who presses keys in turn and then quits. At a "."
// they press nothing, and meanwhile runs.
type person struct {
	t         *testing.T
	store     *store.Store
	keys      string
	meanwhile func()
	// hasty people press their keys with no pause, once the first is down.
	hasty, begun bool
	// whileTyping runs before a line is ended.
	whileTyping func(context.Context)
}

func newPerson(t *testing.T, keys string) *person {
	t.Helper()
	p := &person{t: t, keys: keys}
	var err error
	p.store, err = sqlite.Open(t.Context(), fixture.Empty(t))
	p.must(err)
	t.Cleanup(func() { p.must(p.store.Close()) })
	return p
}

func (p *person) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *person) Key(ctx context.Context, notBefore time.Time) (byte, error) {
	if p.keys == "" {
		return 0, ErrQuit
	}
	key := p.keys[0]
	p.keys = p.keys[1:]
	if p.hasty && p.begun && key != '.' && time.Now().Before(notBefore) {
		return 0, ErrTooSoon
	}
	p.begun = true
	if key != '.' {
		return key, nil
	}
	p.meanwhile()
	<-ctx.Done()
	return 0, ctx.Err()
}

func (p *person) Line(ctx context.Context) (string, error) {
	if p.whileTyping != nil {
		p.whileTyping(ctx)
	}
	return "Not now", ctx.Err()
}

func (p *person) gets(id string, age time.Duration) {
	p.t.Helper()
	_, err := p.store.Submit(p.t.Context(), store.Request{
		ID: id, Digest: id, Session: "a", CreatedAt: time.Now().Add(-age).UnixMilli(), ExpiresAt: time.Now().Add(time.Hour).UnixMilli(),
		Question: store.Question{
			ToolID: "copy", Kind: store.KindTool, InProject: true, Project: "/project",
			Paths:  []store.PathQuestion{{Path: "/a", Rule: effect.OutsideRead}, {Path: "/b", Rule: effect.OutsideWrite}},
			Grants: []store.GrantQuestion{{Grant: effect.Port(80), Lets: "use port 80"}},
		},
	})
	p.must(err)
}

func (p *person) sits() (screen string) {
	p.t.Helper()
	var out strings.Builder
	p.must((&Inbox{Store: p.store, Screen: Screen{Out: &out}, Keyboard: p}).Run(p.t.Context()))
	return out.String()
}

// outcome is a request's status and note, and then all that is remembered.
func (p *person) outcome(id string) string {
	p.t.Helper()
	r, err := p.store.Request(p.t.Context(), id)
	p.must(err)
	memories, err := p.store.Memories(p.t.Context())
	p.must(err)
	text := strings.TrimSpace(string(r.Status) + " " + r.Note)
	for _, m := range memories {
		text += fmt.Sprintf(", %s %s %s in %s", m.Action, m.Subject, m.Key, m.Scope)
	}
	return text
}

func TestKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"y":        "approved",
		"n":        "denied",
		"r":        "denied Not now",
		"m":        "approved Not now",
		"qy":       "pending",
		"sy":       "pending",
		"ssy":      "approved",
		"\r xY":    "pending",
		"aycp":     "approved, allow call r in project",
		"ayts":     "approved, allow tool copy in session",
		"ance":     "denied Not now, deny call r in global",
		"ayt\x1bn": "denied",
		"ayt":      "pending",
		"gs":       "approved, allow grant port 80 in session",
		"gp":       "approved, allow grant port 80 in project",
		"ge":       "pending",
		"g\x1bn":   "denied",
		"pyY":      "approved, allow path /b in session",
		"pYn":      "denied Not /b. Not now, allow path /a in session",
		"pNy":      "denied Not /a. Not now, deny path /a in session",
		"pY\x1by":  "approved",
	} {
		p := newPerson(t, keys)
		p.gets("r", 0)
		if screen, got := p.sits(), p.outcome("r"); got != want {
			t.Errorf("%q: got %q, want %q\n%s", keys, got, want, screen)
		}
	}
}

func TestTheOldestComesFirst(t *testing.T) {
	p := newPerson(t, "yn")
	p.gets("new", 0)
	p.gets("old", time.Minute)
	if screen := p.sits(); p.outcome("old") != "approved" || p.outcome("new") != "denied" || !strings.Contains(screen, "1 more waiting") {
		t.Error(screen)
	}
}

func TestAnIdleInboxAttendsAndRings(t *testing.T) {
	p := newPerson(t, ".y")
	p.meanwhile = func() {
		if attended, err := p.store.Attended(t.Context()); !attended {
			t.Errorf("calls would not wait: %v", err)
		}
		p.gets("r", 0)
	}
	if screen := p.sits(); p.outcome("r") != "approved" || !strings.Contains(screen, "\a") {
		t.Error(screen)
	}
}

func TestARequestThatIsAnsweredElsewhereLeavesTheScreen(t *testing.T) {
	p := newPerson(t, "ay.y")
	p.gets("r", 0)
	p.meanwhile = func() {
		_, err := p.store.Settle(t.Context(), "r", store.Answer{Status: store.Denied})
		p.must(err)
	}
	if screen := p.sits(); p.outcome("r") != "denied" || !strings.Contains(screen, "Never mind: the request is already denied.") {
		t.Error(screen)
	}
}

func (p *person) deniesElsewhere(id string) {
	_, err := p.store.Settle(p.t.Context(), id, store.Answer{Status: store.Denied})
	p.must(err)
}

func TestTheRestOfASentenceAnswersNothing(t *testing.T) {
	for _, keys := range []string{".any", "why not", "nn"} {
		p := newPerson(t, keys)
		p.gets("old", time.Minute)
		p.gets("new", 0)
		p.hasty, p.meanwhile = true, func() { p.deniesElsewhere("old") }
		if screen := p.sits(); p.outcome("new") != "pending" || strings.Contains(screen, "Approved") || strings.Count(screen, "is ignored") != 1 {
			t.Errorf("%q:\n%s", keys, screen)
		}
	}
}

func TestAReasonIsTypedToItsEnd(t *testing.T) {
	p := newPerson(t, "r")
	p.gets("r", 0)
	p.whileTyping = func(ctx context.Context) {
		p.deniesElsewhere("r")
		select {
		case <-ctx.Done():
		case <-time.After(3 * pollEvery):
		}
	}
	if screen := p.sits(); !strings.Contains(screen, "Not taken: the request is already denied.") {
		t.Error(screen)
	}
}

func TestAnApprovalThatCameToNothingIsToldOf(t *testing.T) {
	p := newPerson(t, "y.")
	p.gets("r", 0)
	p.meanwhile = func() {
		p.must(p.store.Changed(t.Context(), "r"))
		p.gets("again", 0)
	}
	if screen := p.sits(); !strings.Contains(screen, "Your approval of r had no effect: the call had changed") {
		t.Error(screen)
	}
}

func TestNoTextSteersTheTerminal(t *testing.T) {
	const awkward = "a\x1b[2J\r\u202e\nApproved"
	var out strings.Builder
	Screen{Out: &out}.Show(store.Request{Note: awkward, Question: store.Question{
		Host: awkward, ToolID: awkward, Preview: awkward, Reason: awkward, Operation: store.Operation{Dir: awkward, Diff: awkward},
		Effects: []effect.Verdict{{Effect: effect.Effect{
			Path: awkward, Real: awkward, When: awkward, Source: awkward, Via: []string{awkward}, Secrets: []string{awkward},
			Loss: &effect.Loss{Files: 3, Names: []string{awkward}},
		}}},
	}})
	screen := out.String()
	if strings.ContainsAny(screen, "\x1b\r\u202e") || strings.Contains(screen, "\nApproved") || strings.Count(screen, `\x1b[2J\r\u202e`) != 14 {
		t.Error(screen)
	}
}
