package guard_test

import (
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
)

const submission = "stile plan submit <<'END'\n1. Touch a file.\nEND"

func TestReadOnlyModeRunsOnlyWhatReads(t *testing.T) {
	d := newDesk(t)
	d.configure("[[rule]]\ncommand = 'frobnicate *'\naction = 'allow'")
	project := d.sys.Home + "/project"
	d.setMode(project, effect.ReadOnly)
	for _, call := range []stile.Call{
		d.shell("git log --oneline | head; git diff; grep -rn TODO src 2>/dev/null"), d.shell("curl -s https://example.com | jq .a"), d.shell("gh pr view 1"),
		{Dir: project, Op: stile.OpRead, Path: "README.md"}, {Dir: project, Op: stile.OpLookup, Pattern: "go"}, {Dir: project, Tool: "peek", Risk: effect.Low},
	} {
		want(t, d.judge(call), stile.Allow, "")
	}
	changes := []stile.Call{{Dir: project, Op: stile.OpWrite, Path: "new.txt"}, {Dir: project, Tool: "mcp__notes__add"}}
	for _, command := range []string{
		"touch new.txt", "ls > /tmp/list", "sed -i s/a/b/ README.md", "sort -o README.md README.md", "find . -name '*.o' -delete", "mktemp", "rm -rf build",
		"git add -A", "git stash", "git fetch", "git switch main", "git branch new", "git tag v1", "git config a.b c", "git push", "git gc",
		"npm test", "go vet ./...", "gofmt -w src", "npm install", "curl -O https://example.com/a", "gh pr checkout 1", "gh pr close 1", "docker build .",
		"frobnicate now", submission,
	} {
		changes = append(changes, d.shell(command))
	}
	for _, call := range changes {
		if got := d.judge(call); got.Action != stile.Deny || got.Rule != effect.ReadOnlyMode || !strings.Contains(got.Reason, "read-only mode") {
			t.Errorf("%s: got %s: %s", call.Subject(), got.Action, got.Reason)
		}
	}
	d.asks(d.shell("cat .env"))
}

func planningDesk(t *testing.T) desk {
	t.Helper()
	d := newDesk(t)
	d.setMode(d.sys.Home+"/project", effect.Planning)
	return d
}

func TestAnApprovedPlanLiftsTheModeForItsSessionOnly(t *testing.T) {
	d := planningDesk(t)
	change, others := d.shell("touch new.txt"), d.shell("touch new.txt")
	others.Session = "other"
	want(t, d.judge(change), stile.Deny, effect.PlanMode)
	want(t, d.judge(d.shell("echo draft > ~/.claude/plans/a.md")), stile.Allow, "")

	d.attend()
	decided := d.start(d.shell(submission))
	r := d.pending()
	if r.Kind != "plan" || r.Preview != "1. Touch a file.\n" {
		t.Errorf("the request is of kind %q and shows %q", r.Kind, r.Preview)
	}
	if _, err := approval.Answer(t.Context(), d.store, r.ID, approval.Reply{Approve: true, Remember: &approval.Remember{Scope: store.Global}}); err == nil {
		t.Error("a plan's approval was remembered")
	}
	d.answer(r.ID, approve)
	settled(t, <-decided, stile.Allow, effect.ByPerson, "approved")
	want(t, d.judge(change), stile.Allow, "")
	want(t, d.judge(others), stile.Deny, effect.PlanMode)

	d.setMode(change.Dir, effect.Planning)
	want(t, d.judge(change), stile.Deny, effect.PlanMode)
}

func TestTheAnswerToAPlanReachesAnAgentThatNoLongerWaits(t *testing.T) {
	d := planningDesk(t)
	change, others := d.shell("touch new.txt"), d.shell("stile plan submit README.md")
	others.Session = "other"
	d.answer(d.asks(d.shell(submission)), approval.Reply{Reason: "Write a test first."})
	settled(t, d.judge(change), stile.Deny, "", `rejected your last plan, saying: "Write a test first."`)

	d.answer(d.asks(d.shell("stile plan submit README.md")), approve)
	d.asks(others)
	want(t, d.judge(change), stile.Allow, "")
}

func TestAPlanCarriesNothingElsePastThePerson(t *testing.T) {
	d := planningDesk(t)
	for command, rule := range map[string]effect.Rule{
		"stile plan submit README.md; touch new.txt": effect.PlanMode,
		"stile plan submit README.md; cat .env":      effect.PlanSubmit,
		"stile plan submit README.md; frobnicate":    effect.PlanSubmit,
		"stile plan submit .env":                     effect.PlanSubmit,
		"git log | stile plan submit":                effect.PlanSubmit,
		"stile plan submit absent.md":                effect.PlanSubmit,
		"stile mode normal":                          effect.GuardTamper,
	} {
		if got := d.judge(d.shell(command)); got.Action != stile.Deny || got.Rule != rule || got.Request != "" {
			t.Errorf("%s: got %s: %s", command, got.Action, got.Reason)
		}
	}
}
