package suggest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/tool/suggest"
)

// A user answers questions about calls, which are only ever text.
type user struct {
	*testing.T
	sys   paths.System
	guard guard.Guard
	calls int
}

func newUser(t *testing.T) *user {
	t.Helper()
	u := &user{T: t, sys: fixture.Home(t)}
	u.guard = backend.Guard(u.sys)
	return u
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// call makes a shell call, or for a word such as mcp__a__b one of that tool. Each has a session of its own.
func (u *user) call(text string) effect.Call {
	u.calls++
	call := effect.Call{Session: fmt.Sprint("s", u.calls), ID: fmt.Sprint(u.calls), Dir: u.sys.Home + "/project", Tool: "Bash", Op: effect.OpShell, Command: text}
	if strings.HasPrefix(text, "mcp__") {
		call.Tool, call.Op, call.Command, call.Input = text, "", "", fmt.Appendf(nil, `{"n":%d}`, u.calls)
	}
	return call
}

func (u *user) isAsked(text string) effect.Call {
	u.Helper()
	call := u.call(text)
	if decision := u.guard.Judge(u.Context(), call, effect.Caller{}); !decision.Action.Asks() {
		u.Fatalf("%s does not ask: %s", text, decision.Reason)
	}
	return call
}

// approves answers in the host's dialog, of which stile learns only that the call ran.
func (u *user) approves(texts ...string) {
	u.Helper()
	for _, text := range texts {
		u.must(u.guard.Ran(u.isAsked(text), true))
	}
}

func (u *user) settled(text string, action effect.Action, by effect.Decider) {
	u.Helper()
	call := u.call(text)
	decision := u.guard.Check(u.Context(), call)
	decision.Action, decision.By = action, by
	u.must(journal.Append(u.sys, call, decision, effect.Normal))
}

func (u *user) suggestions() []suggest.Suggestion {
	u.Helper()
	st, err := sqlite.Open(u.Context(), u.sys)
	u.must(err)
	defer func() { u.must(st.Close()) }()
	u.must(audit.Fold(u.Context(), u.sys, st))
	found, err := suggest.Find(u.Context(), u.sys, st, time.Now().Add(-time.Hour), 3)
	u.must(err)
	return found
}

func thrice(text string) []string { return slices.Repeat([]string{text}, 3) }

func numbered(form string) []string {
	return []string{fmt.Sprintf(form, 1), fmt.Sprintf(form, 2), fmt.Sprintf(form, 3)}
}

func TestTheNarrowestRuleIsOfferedAndWorksWhenPasted(t *testing.T) {
	const users, projects = "config.toml", ".stile.toml"
	for _, c := range []struct {
		approved   []string
		file, line string
	}{
		{thrice("frob sync --all"), projects, `command = "frob sync --all"`},
		{thrice(`cd src && frob '"a\b"' | tail -3`), projects, `command = "frob \"a\\b\""`},
		{thrice("timeout 5 frob sync"), projects, `command = "frob sync"`},
		{numbered("frob db seed %d"), projects, `command = "frob db seed *"`},
		{numbered("gh label create bug%d"), users, `command = "gh label create *"`},
		{thrice("echo done > ~/Documents/notes/log.md"), users, `allow = ["~/Documents/notes/log.md"]`},
		{numbered("echo done > ~/Documents/notes/%d.md"), users, `allow = ["~/Documents/notes"]`},
	} {
		t.Run(c.line, func(t *testing.T) {
			u := newUser(t)
			// No grant is offered for overwriting a file.
			fixture.At(t, u.sys.Home+"/Documents/notes").Put("old", "log.md", "1.md", "2.md", "3.md")
			u.approves(c.approved...)
			found := u.suggestions()
			if len(found) != 1 || !strings.HasSuffix(found[0].File, "/"+c.file) || !strings.Contains(found[0].TOML, "\n"+c.line+"\n") || found[0].Approvals != 3 {
				t.Fatalf("got %+v", found)
			}
			fixture.At(t, u.sys.Dir(found[0].File)).Put(found[0].TOML, c.file)
			if found[0].NeedsTrust {
				_, _, err := config.Trust(u.sys, session.Discover(u.sys, u.sys.Home+"/project"))
				u.must(err)
			}
			for _, text := range c.approved {
				if decision := u.guard.Check(t.Context(), u.call(text)); !decision.Action.Runs() {
					t.Errorf("%s still asks: %s", text, decision.Reason)
				}
			}
			if again := u.suggestions(); len(again) != 0 {
				t.Errorf("with the rule in force, got %+v", again)
			}
		})
	}
}

func TestAGrantThatRecursIsOfferedInPlaceOfARule(t *testing.T) {
	for want, approved := range map[string][]string{
		"remote pull-requests team/project": numbered("gh pr comment %d --body done"),
		"tool mcp__tracker__create_issue":   thrice("mcp__tracker__create_issue"),
		"path ~/Documents/notes":            numbered("echo done > ~/Documents/notes/%d.md"),
	} {
		t.Run(want, func(t *testing.T) {
			u := newUser(t)
			u.approves(approved...)
			found := u.suggestions()
			if len(found) != 1 || found[0].Grant.String() != strings.Replace(want, "~", u.sys.Home, 1) || found[0].Project != u.sys.Home+"/project" || found[0].Approvals != 3 {
				t.Fatalf("got %+v", found)
			}
			u.settled(approved[0], effect.Deny, effect.ByPerson)
			if found := u.suggestions(); slices.ContainsFunc(found, func(s suggest.Suggestion) bool { return !s.Grant.IsZero() }) {
				t.Errorf("after a denial, got %+v", found)
			}
		})
	}
}

func TestNothingWideOrHazardousIsOffered(t *testing.T) {
	for _, approved := range [][]string{
		{"frob sync", "frob sync"},
		numbered("frob job%d"),
		numbered("frob --job %d"),
		numbered("git reset --frobnicate=%d"),
		numbered("deno run job%d.ts"),
		numbered("git push origin main:release-%d"),
		numbered("curl -d note=%d https://example.com"),
		numbered("echo done > ~/Documents/%d.md"),
		thrice("touch ~/.local/bin/ls"),
		thrice("touch /etc/cron.d/job"),
		thrice("frob '*'"),
		thrice(`frob "$UNSET"`),
		thrice("frob --password=hunter2hunter2"),
		thrice("frob '\x1b[2J'"),
		thrice("frob sync && sudo true"),
		thrice("git reset --hard"),
		thrice("git push --force"),
		thrice("npm publish"),
		thrice("cat .env"),
	} {
		t.Run(approved[0], func(t *testing.T) {
			u := newUser(t)
			u.approves(approved...)
			if found := u.suggestions(); len(found) != 0 {
				t.Errorf("got %s", found[0].TOML)
			}
		})
	}
}

func TestOnlyAPersonsApprovalsCountAndEveryChangeIsShown(t *testing.T) {
	u := newUser(t)
	u.approves("frob sync a")
	u.settled("frob sync b", effect.Allow, effect.ByPerson)
	u.isAsked("frob sync c")
	u.settled("frob sync d", effect.Allow, effect.BySandbox)
	u.settled("frob sync e", effect.Deny, effect.ByJudge)
	u.isAsked("frob wipe")
	if found := u.suggestions(); len(found) != 0 {
		t.Fatalf("after two approvals, got %+v", found)
	}
	u.approves("frob sync f")
	found := u.suggestions()
	if len(found) != 1 || found[0].Approvals != 3 {
		t.Fatalf("got %+v", found)
	}
	changed := ""
	for _, e := range found[0].Changes {
		changed += strings.TrimPrefix(e.Metadata.Subject, "frob sync ")
	}
	if changed != "abcdef" {
		t.Errorf("it changes %s", changed)
	}
}

func TestADenialRulesOutWhatWouldCoverIt(t *testing.T) {
	u := newUser(t)
	u.approves(append(thrice("frob sync staging"), "frob sync test")...)
	u.settled("frob sync production", effect.Deny, effect.ByPerson)
	if found := u.suggestions(); len(found) != 1 || !strings.Contains(found[0].TOML, `"frob sync staging"`) {
		t.Errorf("got %+v", found)
	}
}
