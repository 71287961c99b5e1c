package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store"
)

// BenchmarkMillionEntries reads pages of 50 from 90 busy days, with their totals unless it skips them.
// It takes a few minutes to fill the store, and 1 GB in temp.
func BenchmarkMillionEntries(b *testing.B) {
	const entries, span = 1_000_000, 90 * 24 * time.Hour
	a, random, start := newAuditLog(b), rand.New(rand.NewPCG(1, 2)), time.Now().Add(-span)
	var events []store.Event
	for i := range entries {
		e := likelyEntry(random, i)
		e.CreatedAt = start.Add(span / entries * time.Duration(i))
		events = append(events, store.Event{Entry: e})
		if len(events) == 10_000 {
			a.fold(events...)
			events = nil
		}
	}
	a.must(a.Index(b.Context()))
	for _, c := range []struct {
		name string
		store.Filter
	}{
		{"all", store.Filter{}},
		{"actor", store.Filter{Actor: "ai"}},
		{"risk", store.Filter{Risk: effect.High}},
		{"reference", store.Filter{Actor: "ai", Action: store.ActionCall, Risk: effect.Low, Since: start.Add(span / 2), Offset: 100}},
		{"rare mix", store.Filter{Tool: "Edit", DecidedBy: effect.ByJudge, Result: store.ResultFailure, Host: "codex"}},
		{"old month", store.Filter{Tool: "Bash", Since: start, Until: start.Add(span / 3)}},
		{"page 200", store.Filter{Tool: "Bash", Offset: 10_000}},
		{"session", store.Filter{Session: sessionOf(entries / 2), Result: store.ResultSuccess}},
		{"news", store.Filter{AfterID: entries - 100}},
		{"text in a session", store.Filter{Text: "git", Session: sessionOf(entries / 2)}},
		{"text in a week", store.Filter{Text: "git", Since: time.Now().AddDate(0, 0, -7)}},
		{"page 10,000 by cursor", store.Filter{Tool: "Bash", Before: entries / 100}},
		{"common text", store.Filter{Text: "git", SkipTotal: true}},
		{"common text with its total", store.Filter{Text: "git"}},
		{"common text, deep", store.Filter{Text: "git", Before: entries / 100, SkipTotal: true}},
		{"a rule's words", store.Filter{Text: "sudo vet", SkipTotal: true}},
		{"old text", store.Filter{Text: "file12", SkipTotal: true}},
		{"rare words", store.Filter{Text: "service 123456"}},
		{"rare text", store.Filter{Text: "file123456.go"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.Limit = 50
			for b.Loop() {
				if page, _, err := a.Entries(b.Context(), c.Filter); len(page) == 0 {
					b.Fatal("the page is empty: ", err)
				}
			}
		})
	}
	b.Run("chart of a month", func(b *testing.B) {
		for b.Loop() {
			if _, err := a.Deciders(b.Context(), start.Add(span*2/3), 24*time.Hour); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func sessionOf(entry int) string { return fmt.Sprintf("%036d", entry/1000) }

// likelyEntry is mostly an allowed call, and else falls under any rule at all.
func likelyEntry(random *rand.Rand, i int) *store.Entry {
	rule, by := oneOf(random, effect.RunKnown, effect.RunProject, effect.PathRead, effect.PathWrite, effect.GitLocal).Info(), effect.ByRule
	if random.IntN(20) == 0 {
		rule = oneOf(random, effect.Rules()...)
	}
	if rule.Action.Asks() {
		by = oneOf(random, effect.ByPerson, effect.ByMemory, effect.ByJudge)
	}
	subject := fmt.Sprintf("%s internal/service/file%d.go", oneOf(random, "git diff HEAD --", "cat", "go vet", "grep -n 'func Test'"), i)
	e := &store.Entry{
		Actor: "ai", Action: store.ActionCall, Resource: oneOf(random, "tool:Bash", "tool:Bash", "tool:Read", "tool:Edit"),
		Risk: rule.Action.Risk(), Permission: store.PermissionAllow, Result: store.ResultSuccess, Rule: rule.ID, DecidedBy: by,
		Metadata: journal.Metadata{
			Host: oneOf(random, "claude", "claude", "codex"), Session: sessionOf(i), Call: fmt.Sprintf("toolu_%024d", i),
			Dir: "/home/me/project", Op: effect.OpShell, Subject: subject, Verdict: rule.Action, Reason: "`" + subject + "` would " + rule.Would,
		},
	}
	if random.IntN(10) == 0 {
		e.Result = store.ResultFailure
	}
	return e
}
