package store_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// A queue is one connection to a scratch store, as a process would have.
type queue struct {
	*store.Store
	t   *testing.T
	sys paths.System
}

func newQueue(t *testing.T) queue {
	t.Helper()
	return queue{t: t, sys: fixture.Empty(t)}.reopen()
}

func (q queue) reopen() queue {
	q.t.Helper()
	q.Store = storetest.Open(q.t, q.sys)
	return q
}

func (q queue) must(err error) {
	q.t.Helper()
	if err != nil {
		q.t.Fatal(err)
	}
}

// submit asks about one call that may wait an hour, and returns the id of the request that stands for it.
func (q queue) submit(id, session string, age time.Duration) string {
	q.t.Helper()
	created := time.Now().Add(-age)
	r, err := q.Submit(q.t.Context(), store.Request{
		ID: id, Session: session, Digest: "digest", CreatedAt: created.UnixMilli(), ExpiresAt: created.Add(time.Hour).UnixMilli(),
	})
	q.must(err)
	return r.ID
}

func (q queue) settle(id string, status store.Status) error {
	_, err := q.Settle(q.t.Context(), id, store.Answer{Status: status})
	return err
}

func TestOfRacingAnswersOneWinsAndTheRestAreToldSo(t *testing.T) {
	q := newQueue(t)
	q.submit("r", "a", 0)
	var racing sync.WaitGroup
	var wins atomic.Int32
	for i := range 12 {
		own, status := q.reopen(), []store.Status{store.Approved, store.Denied}[i%2]
		memory := store.Memory{ID: fmt.Sprint(i), Subject: store.OfTool, Key: fmt.Sprint(i), Scope: store.Global, Action: effect.Allow}
		racing.Go(func() {
			r, err := own.Settle(t.Context(), "r", store.Answer{Status: status, Memories: []store.Memory{memory}})
			if err == nil {
				wins.Add(1)
			} else if late, ok := errors.AsType[*store.SettledError](err); !ok || late.Status != r.Status {
				t.Errorf("a loser was told %v of a request that is %s", err, r.Status)
			}
		})
	}
	racing.Wait()
	memories, err := q.Memories(t.Context())
	q.must(err)
	_, audited, err := q.Entries(t.Context(), store.Filter{Limit: 1})
	if wins.Load() != 1 || len(memories) != 1 || audited != 1 || err != nil {
		t.Errorf("%d wins, %d memories, %d entries, %v", wins.Load(), len(memories), audited, err)
	}
}

func TestWhichRequestStandsForACall(t *testing.T) {
	for name, c := range map[string]struct {
		age                 time.Duration
		answer              store.Status
		forItself, forOther bool
	}{
		"pending":  {forItself: true},
		"expired":  {age: 2 * time.Hour},
		"approved": {answer: store.Approved, forItself: true, forOther: true},
		"denied":   {answer: store.Denied, forItself: true},
	} {
		t.Run(name, func(t *testing.T) {
			q := newQueue(t)
			q.submit("first", "a", c.age)
			if c.answer != "" {
				q.must(q.settle("first", c.answer))
			}
			own, other := q.submit("retry", "a", 0), q.submit("other", "b", 0)
			if (own == "first") != c.forItself || (other == "first") != c.forOther {
				t.Errorf("its own session got %q, and another %q", own, other)
			}
		})
	}
}

func TestAnUnusedApprovalLapses(t *testing.T) {
	q := newQueue(t)
	now := time.Now().UnixMilli()
	_, err := q.Submit(t.Context(), store.Request{ID: "first", Session: "a", Digest: "digest", CreatedAt: now + 60_000, ExpiresAt: now + 60_001})
	q.must(err)
	q.must(q.settle("first", store.Approved))
	time.Sleep(5 * time.Millisecond) // longer than the request could have waited
	if id := q.submit("retry", "a", 0); id != "retry" {
		t.Error("the old approval still stands")
	}
}

func TestExpireStale(t *testing.T) {
	q := newQueue(t)
	for id, age := range map[string]time.Duration{"over": 2 * time.Hour, "old": 10 * time.Minute, "new": 0} {
		q.submit(id, id, age)
	}
	if expired, err := q.ExpireStale(t.Context(), 5*time.Minute); expired != 2 || err != nil {
		t.Errorf("%d expired, %v", expired, err)
	}
	if err := q.settle("old", store.Approved); err == nil || err.Error() != "the request has expired" {
		t.Errorf("a late approval got %v", err)
	}
	q.must(q.settle("new", store.Approved))
}

func TestTheQueueIsAttendedUntilTheLastLeaves(t *testing.T) {
	q := newQueue(t)
	var leaves []func()
	for _, name := range []string{"page", "terminal"} {
		leave, err := q.reopen().Attend(t.Context(), name)
		q.must(err)
		leaves = append(leaves, leave)
	}
	for i, leave := range leaves {
		leave()
		if attended, err := q.Attended(t.Context()); attended != (i == 0) || err != nil {
			t.Errorf("after %d left: %v, %v", i+1, attended, err)
		}
	}
}

func TestTheStartOfAnIDMustNameOneRequest(t *testing.T) {
	q := newQueue(t)
	q.submit("ab1", "a", 0)
	q.submit("ab2", "b", 0)
	for prefix, want := range map[string]string{"ab1": "ab1 <nil>", "ab": "more than one", "": "not found", "a%1": "not found", "b1": "not found"} {
		if id, err := q.RequestID(t.Context(), prefix); !strings.Contains(fmt.Sprint(id, " ", err), want) {
			t.Errorf("%q: %q, %v", prefix, id, err)
		}
	}
}

func TestANewAnswerReplacesTheOldInItsScope(t *testing.T) {
	q := newQueue(t)
	q.must(q.Remember(t.Context(), []store.Memory{
		{ID: "1", Subject: store.OfCall, Key: "digest", Scope: store.Global, Action: effect.Allow},
		{ID: "2", Subject: store.OfCall, Key: "digest", Scope: store.InSession, Owner: "a", Action: effect.Allow},
		{ID: "3", Subject: store.OfCall, Key: "digest", Scope: store.Global, Action: effect.Deny},
	}))
	got, err := q.Recall(t.Context(), "digest", "a", "")
	if err != nil || len(got) != 2 || got[0].Scope != store.InSession || got[1].Action != effect.Deny {
		t.Errorf("recalled %+v, %v", got, err)
	}
}

func TestManyCanMakeTheSchemaAtOnce(t *testing.T) {
	sys := fixture.Empty(t)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() { queue{t: t, sys: sys}.reopen().submit(fmt.Sprint(i), fmt.Sprint(i), 0) })
	}
	all.Wait()
	if pending, err := (queue{t: t, sys: sys}).reopen().CountPending(t.Context()); pending != 8 {
		t.Errorf("%d requests, %v", pending, err)
	}
}
