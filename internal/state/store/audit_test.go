package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/storetest"
)

// auditLog is a store that is fed as if from one journal file.
type auditLog struct {
	*store.Store
	tb     testing.TB
	folded int64
}

func newAuditLog(tb testing.TB) *auditLog {
	tb.Helper()
	return &auditLog{Store: storetest.Open(tb, fixture.Empty(tb)), tb: tb}
}

func (a *auditLog) must(err error) {
	a.tb.Helper()
	if err != nil {
		a.tb.Fatal(err)
	}
}

func (a *auditLog) fold(events ...store.Event) {
	a.tb.Helper()
	a.must(a.Fold(a.tb.Context(), store.Excerpt{Journal: "9999", From: a.folded, To: a.folded + 1, Events: events}))
	a.folded++
}

func (a *auditLog) page(f store.Filter) ([]store.Entry, int) {
	a.tb.Helper()
	page, total, err := a.Entries(a.tb.Context(), f)
	a.must(err)
	return page, total
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// sometimes returns one of the choices, or more often the zero value.
func sometimes[T any](random *rand.Rand, choices ...T) (choice T) {
	if random.IntN(4) == 0 {
		return oneOf(random, choices...)
	}
	return choice
}

func matches(f store.Filter, e store.Entry) bool {
	for _, pair := range [][2]string{
		{f.Actor, e.Actor}, {f.Action, e.Action}, {f.Permission, e.Permission}, {f.Result, e.Result},
		{f.Host, e.Metadata.Host}, {f.Session, e.Metadata.Session}, {f.Tool, e.Resource[len("tool:"):]},
		{string(f.Risk), string(e.Risk)}, {string(f.Rule), string(e.Rule)}, {string(f.DecidedBy), string(e.DecidedBy)},
	} {
		if pair[0] != "" && pair[0] != pair[1] {
			return false
		}
	}
	for word := range strings.FieldsSeq(strings.ToLower(f.Text)) {
		if !strings.Contains(strings.ToLower(e.Metadata.Subject+" "+string(e.Rule)+" "+e.Metadata.Reason), word) {
			return false
		}
	}
	return (f.Project == "" || strings.HasPrefix(e.Metadata.Dir+"/", f.Project+"/")) && e.ID > f.AfterID &&
		!e.CreatedAt.Before(f.Since) && (f.Until.IsZero() || e.CreatedAt.Before(f.Until))
}

// Tallies and indexes must agree with a plain walk, also after results and pruning have changed them.
func TestEveryFilterAgreesWithAWalk(t *testing.T) {
	a, random := newAuditLog(t), rand.New(rand.NewPCG(1, 2))
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	moment := func() time.Time { return start.Add(time.Duration(random.IntN(24)) * 15 * time.Minute) }
	var all []store.Entry
	for i := range 400 {
		e := store.Entry{
			ID: int64(i + 1), CreatedAt: moment(), Actor: oneOf(random, "ai", "user"), Action: oneOf(random, store.ActionCall, store.ActionAnswer),
			Resource: oneOf(random, "tool:Bash", "tool:it's"), Risk: oneOf(random, effect.Low, effect.High), Permission: oneOf(random, "allow", "deny"),
			Rule: oneOf(random, effect.RunKnown, effect.RunSudo), DecidedBy: oneOf(random, effect.ByRule, effect.ByJudge),
			Metadata: journal.Metadata{
				Host: oneOf(random, "claude", "api"), Session: oneOf(random, "a", "b"), Call: fmt.Sprint(i),
				Dir: oneOf(random, "/é", "/é/src", "/été"), Reason: oneOf(random, "", "It Would lose work."),
				Subject: oneOf(random, "echo 100%", "cat a_b", "cat a-b", `ls C:\ÉTÉ`, "echo \x00 hidden", ""),
			},
		}
		a.fold(store.Event{Entry: &e})
		if random.IntN(2) == 0 {
			a.fold(store.Event{Outcome: store.Outcome{Session: e.Metadata.Session, Call: e.Metadata.Call, Succeeded: true}})
			e.Result = store.ResultSuccess
		}
		all = append(all, e)
	}
	oldest := start.Add(80 * time.Minute)
	a.must(a.Prune(t.Context(), oldest))
	slices.SortStableFunc(all, func(a, b store.Entry) int { return a.CreatedAt.Compare(b.CreatedAt) })

	for range 500 {
		f := store.Filter{
			Actor: sometimes(random, "ai"), Action: sometimes(random, store.ActionCall), Permission: sometimes(random, "deny"),
			Result: sometimes(random, "success"), Host: sometimes(random, "api"), Session: sometimes(random, "a"), Tool: sometimes(random, "it's"),
			Risk: sometimes(random, effect.High), Rule: sometimes(random, effect.RunSudo), DecidedBy: sometimes(random, effect.ByJudge),
			Text: sometimes(random, "%", "_", `\été`, "CAT", "hidden", "would cat", "sudo", "' OR 1 --"), AfterID: sometimes(random, int64(200)), Project: sometimes(random, "/é"),
			Since: oneOf(random, time.Time{}, moment()), Until: oneOf(random, time.Time{}, moment()),
			Limit: 1 + random.IntN(3), Offset: sometimes(random, 2, 1000),
		}
		want := slices.DeleteFunc(slices.Clone(all), func(e store.Entry) bool { return e.CreatedAt.Before(oldest) || !matches(f, e) })
		visited := []store.Entry{}
		a.must(a.EachEntry(t.Context(), f, func(e store.Entry) error {
			visited = append(visited, e)
			return nil
		}))
		if !reflect.DeepEqual(visited, want) {
			t.Fatalf("%+v: visited %d entries, want %d", f, len(visited), len(want))
		}
		slices.Reverse(want)
		wantPage := want[min(f.Offset, len(want)):min(f.Offset+f.Limit, len(want))]
		if page, total := a.page(f); total != len(want) || !reflect.DeepEqual(page, wantPage) {
			t.Fatalf("%+v:\ngot  %d, %+v\nwant %d, %+v", f, total, page, len(want), wantPage)
		}
	}
}

// The index holds some of the entries, which did not arrive in the order of their times.
func TestPagesOfASearchNeitherRepeatNorSkipWhileEntriesArrive(t *testing.T) {
	a, random, start := newAuditLog(t), rand.New(rand.NewPCG(3, 4)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	var all []store.Entry
	var events []store.Event
	for i := range 5500 {
		e := callAt(start.Add(time.Duration(random.IntN(3000))*time.Minute), effect.ByRule)
		e.Entry.ID, e.Entry.Resource = int64(i+1), store.ToolResource
		e.Entry.Metadata.Subject = fmt.Sprint(oneOf(random, "git log ", "git diff ", `echo "ÉTÉ" `), i)
		all, events = append(all, *e.Entry), append(events, e)
	}
	a.fold(events...)
	a.must(a.Index(t.Context()))
	oldest := start.Add(90 * time.Minute)
	a.must(a.Prune(t.Context(), oldest))
	slices.SortStableFunc(all, func(a, b store.Entry) int { return a.CreatedAt.Compare(b.CreatedAt) })

	for _, f := range []store.Filter{
		{Text: "git"}, {Text: "diff git"}, {Text: `"été" 12`}, {Text: "git 123"}, {Text: "5499"}, {Text: "absent"}, {Text: "g"}, {Text: "git\x00"},
		{Text: "git", Since: start.Add(5 * time.Hour), Until: start.Add(2830 * time.Minute)}, {Text: "git", Since: start.Add(45 * time.Hour)},
	} {
		var got, want []int64
		for _, e := range slices.Backward(all) {
			if matches(f, e) && !e.CreatedAt.Before(oldest) {
				want = append(want, e.ID)
			}
		}
		for f.Limit = 700; ; f.Before = got[len(got)-1] {
			page, total := a.page(f)
			if total != len(want) {
				t.Fatalf("%+v: %d in all, want %d", f, total, len(want))
			}
			if len(page) == 0 {
				break
			}
			for _, e := range page {
				got = append(got, e.ID)
			}
			a.fold(callAt(start.Add(100*time.Hour), effect.ByRule))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v: the pages hold %d entries, want %d", f, len(got), len(want))
		}
	}
}

func TestForgettingIsAuditedAndCanBeTakenBack(t *testing.T) {
	a, ctx := newAuditLog(t), t.Context()
	m := store.Memory{ID: "m", Subject: store.OfPath, Key: "/notes", Rule: effect.OutsideRead, Scope: store.InSession, Owner: "s", Action: effect.Allow}
	inForce := func(want int) {
		t.Helper()
		if memories, err := a.Recall(ctx, "", "s", ""); len(memories) != want || err != nil {
			t.Errorf("in force: %+v, %v", memories, err)
		}
	}
	a.must(a.Remember(ctx, []store.Memory{m}))
	a.must(a.Forget(ctx, "dana", "m"))
	inForce(0)
	a.must(a.Restore(ctx, "eve", "m"))
	inForce(1)
	page, _ := a.page(store.Filter{Text: "allows only reading /notes"})
	if len(page) != 2 || page[0].Action != store.ActionRestore || page[1].Action != store.ActionForget || page[1].Metadata.Approver != "dana" {
		t.Errorf("the audit holds %+v", page)
	}

	a.must(a.Forget(ctx, "", "m"))
	m.ID, m.Action = "newer", effect.Deny
	a.must(a.Remember(ctx, []store.Memory{m}))
	if err := a.Restore(ctx, "", "m"); !errors.Is(err, store.ErrTaken) {
		t.Errorf("restoring over a newer answer: %v", err)
	}
	a.must(a.ForgetSession(ctx, "s"))
	if err := a.Restore(ctx, "", "m"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("restoring after the session's end: %v", err)
	}
}

func TestASummaryRanksRules(t *testing.T) {
	a := newAuditLog(t)
	for i, rule := range []effect.Rule{effect.RunSudo, effect.SecretPath, effect.SecretPath} {
		e := callAt(time.Now(), effect.ByRule)
		e.Entry.Rule, e.Entry.Permission, e.Entry.Metadata.Subject = rule, store.PermissionDeny, fmt.Sprint(i)
		a.fold(e)
	}
	got, err := a.Summarize(t.Context(), store.Filter{Since: time.Now().Add(-time.Hour)})
	want := []store.RuleCount{{Rule: effect.SecretPath, Calls: 2, Latest: "2"}, {Rule: effect.RunSudo, Calls: 1, Latest: "0"}}
	if got.Calls != 3 || got.Ran != 0 || !reflect.DeepEqual(got.Stopped, want) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func callAt(at time.Time, by effect.Decider) store.Event {
	return store.Event{Entry: &store.Entry{CreatedAt: at, Action: store.ActionCall, DecidedBy: by}}
}

func TestAnExcerptIsFoldedOnce(t *testing.T) {
	a := newAuditLog(t)
	x := store.Excerpt{Journal: "day", To: 10, Events: []store.Event{callAt(time.Now(), effect.ByRule)}}
	a.must(a.Fold(t.Context(), x))
	err := a.Fold(t.Context(), x)
	if _, total := a.page(store.Filter{}); !errors.Is(err, store.ErrOvertaken) || total != 1 {
		t.Errorf("got %v and %d entries", err, total)
	}
}

func TestDecidersCountCallsWithNoGaps(t *testing.T) {
	a := newAuditLog(t)
	since := time.Now().UTC().Truncate(time.Hour).Add(-4 * time.Hour)
	answer := callAt(since, effect.ByPerson)
	answer.Entry.Action = store.ActionAnswer
	a.fold(answer, callAt(since.Add(-time.Minute), effect.ByRule), callAt(since, effect.ByRule), callAt(since.Add(119*time.Minute), effect.ByRule),
		callAt(since.Add(4*time.Hour), effect.ByJudge), callAt(since.Add(100*time.Hour), effect.ByJudge))
	got, err := a.Deciders(t.Context(), since.Add(time.Minute), 2*time.Hour)
	want := []store.Bucket{
		{Start: since, Counts: map[effect.Decider]int{effect.ByRule: 2}},
		{Start: since.Add(2 * time.Hour), Counts: map[effect.Decider]int{}},
		{Start: since.Add(4 * time.Hour), Counts: map[effect.Decider]int{effect.ByJudge: 1}},
	}
	if !reflect.DeepEqual(got, want) || err != nil {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestARequestIsAuditedFromItsAnswerToItsEnd(t *testing.T) {
	a, ctx, now := newAuditLog(t), t.Context(), time.Now()
	_, err := a.Submit(ctx, store.Request{
		ID: "r", Session: "s", CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(time.Hour).UnixMilli(),
		Question: store.Question{Call: "c", ToolID: "Bash", Kind: "shell", Preview: "make ship"},
	})
	a.must(err)
	_, err = a.Settle(ctx, "r", store.Answer{Status: store.Approved, Note: "go on"})
	a.must(err)
	page, _ := a.page(store.Filter{Actor: "user", Action: "approval.decision", Permission: "approve", Result: "approved", Tool: "Bash", Text: "ship"})
	if len(page) != 1 || !page[0].Confirmed || page[0].Metadata.Request != "r" || page[0].Metadata.Reason != "go on" {
		t.Errorf("the audit holds %+v", page)
	}

	_, err = a.Claim(ctx, "r", "ticket")
	a.must(err)
	call := callAt(now, effect.ByPerson)
	call.Entry.Metadata = journal.Metadata{Session: "s", Call: "c", Request: "r"}
	a.fold(call, store.Event{Outcome: store.Outcome{Session: "s", Call: "c"}})
	a.must(a.Prune(ctx, now.Add(time.Minute)))
	if status, err := a.Status(ctx, "r"); status != store.Failed {
		t.Errorf("the request is %s, %v", status, err)
	}
	a.must(a.Prune(ctx, now.Add(2*time.Hour)))
	if _, err := a.Request(ctx, "r"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the request outlived the retention: %v", err)
	}
}
