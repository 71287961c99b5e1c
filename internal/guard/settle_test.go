package guard_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A desk is a made-up home whose questions go to the queue. Its calls are only ever text.
type desk struct {
	fixture.Folder
	t     *testing.T
	sys   paths.System
	guard *stile.Guard
	store *store.Store
}

const outside = "touch ../outside/new.txt"

var approve = approval.Reply{Approve: true}

func newDesk(t *testing.T) desk {
	t.Helper()
	sys := fixture.Home(t)
	st, err := sqlite.Open(t.Context(), sys)
	must(t, err)
	t.Cleanup(func() { must(t, st.Close()) })
	d := desk{fixture.At(t, sys.Home), t, sys, newGuard(t), st}
	d.configure("")
	return d
}

// configure continues the [ask] table with text.
func (d desk) configure(text string) {
	d.Put("[sandbox]\nconfine = 'off'\n[ask]\nvia = 'queue'\n"+text, ".config/stile/config.toml")
}

func (d desk) shell(command string) stile.Call { return shell(d.sys.Home+"/project", command) }

func (d desk) judge(call stile.Call) stile.Decision { return d.guard.Judge(d.t.Context(), call) }

// attend makes calls wait.
func (d desk) attend() {
	leave, err := d.store.Attend(d.t.Context(), "test")
	must(d.t, err)
	d.t.Cleanup(leave)
}

func (d desk) start(call stile.Call) <-chan stile.Decision {
	decided := make(chan stile.Decision, 1)
	go func() { decided <- d.judge(call) }()
	return decided
}

// pending waits for a request.
func (d desk) pending() store.Request {
	d.t.Helper()
	for range 3000 {
		requests, err := d.store.Pending(d.t.Context())
		must(d.t, err)
		if len(requests) > 0 {
			return requests[0]
		}
		time.Sleep(10 * time.Millisecond)
	}
	d.t.Fatal("no request came")
	return store.Request{}
}

func (d desk) answer(id string, reply approval.Reply) {
	d.t.Helper()
	_, err := approval.Answer(d.t.Context(), d.store, id, reply)
	must(d.t, err)
}

// asks returns the id with which a call is refused while nobody attends.
func (d desk) asks(call stile.Call) string {
	d.t.Helper()
	got := d.judge(call)
	if got.Action != stile.Deny || !strings.Contains(got.Reason, "nobody has answered request "+got.Request+" yet") {
		d.t.Fatalf("%s: want a question, got %s by %s: %s", call.Subject(), got.Action, got.By, got.Reason)
	}
	return got.Request
}

func settled(t *testing.T, got stile.Decision, action stile.Action, by effect.Decider, reason string) {
	t.Helper()
	if got.Action != action || got.By != by || !strings.Contains(got.Reason, reason) {
		t.Errorf("want %s by %q with %q, got %s by %q: %s", action, by, reason, got.Action, got.By, got.Reason)
	}
}

func TestApprovingResumesAWaitingCall(t *testing.T) {
	d := newDesk(t)
	d.attend()
	decided := d.start(d.shell("API_TOKEN=placeholder git reset --hard"))
	r := d.pending()
	if r.Preview != "API_TOKEN=[redacted] git reset --hard" || r.Risk != effect.High || r.Rule != effect.GitDiscard || r.Digest == "" ||
		r.Project != d.sys.Home+"/project" || len(r.Effects) == 0 || r.ExpiresAt-r.CreatedAt != (5*time.Minute).Milliseconds() {
		t.Errorf("the request is %+v", r)
	}
	d.answer(r.ID, approve)
	settled(t, <-decided, stile.Allow, effect.ByPerson, "")
}

func TestADenialCarriesItsReasonOnce(t *testing.T) {
	d := newDesk(t)
	call := d.shell(outside)
	d.answer(d.asks(call), approval.Reply{Reason: "Use the notes folder"})
	settled(t, d.judge(call), stile.Deny, effect.ByPerson, "Use the notes folder")
	d.asks(call)
}

func TestALateApprovalLetsOneIdenticalRetryThrough(t *testing.T) {
	d := newDesk(t)
	call := d.shell(outside)
	id := d.asks(call)
	if again := d.asks(call); again != id {
		t.Error("an early retry made a second request")
	}
	d.answer(id, approve)
	d.asks(d.shell(outside + " other.txt"))

	var retries []<-chan stile.Decision
	for range 8 {
		retries = append(retries, d.start(call))
	}
	ran := 0
	for _, decided := range retries {
		if (<-decided).Action.Runs() {
			ran++
		}
	}
	if ran != 1 {
		t.Errorf("%d retries ran", ran)
	}
}

func TestACallThatMustGiveUpLeavesItsRequest(t *testing.T) {
	d := newDesk(t)
	d.attend()
	ctx, giveUp := context.WithCancel(t.Context())
	decided := make(chan stile.Decision)
	go func() { decided <- d.guard.Judge(ctx, d.shell(outside)) }()
	id := d.pending().ID
	giveUp()
	settled(t, <-decided, stile.Deny, effect.ByRule, "stile approvals approve "+id)
	d.answer(id, approve)
	settled(t, d.judge(d.shell(outside)), stile.Allow, effect.ByPerson, "")
}

func TestAnExpiredRequestCannotBeApproved(t *testing.T) {
	d := newDesk(t)
	d.configure("expire = '200ms'")
	d.attend()
	got := d.judge(d.shell(outside))
	settled(t, got, stile.Deny, effect.ByRule, "expired")
	_, err := approval.Answer(t.Context(), d.store, got.Request, approval.Reply{Approve: true, Remember: &approval.Remember{Scope: store.Global}})
	if late, ok := errors.AsType[*store.SettledError](err); !ok || late.Status != store.Expired {
		t.Errorf("a late approval got %v", err)
	}
	settled(t, d.judge(d.shell(outside)), stile.Deny, effect.ByRule, "expired")
}

func TestAnApprovalIsOfTheCallAsItWasShown(t *testing.T) {
	d := newDesk(t)
	d.attend()
	d.Put(outside, "project/task.sh")
	decided := d.start(d.shell("sh task.sh"))
	first := d.pending()
	d.Put(outside+"\ntouch ../outside/more.txt", "project/task.sh")
	d.answer(first.ID, approve)

	second := d.pending()
	if len(second.Paths) != 2 {
		t.Errorf("the second request asks about %v", second.Paths)
	}
	d.configure("[paths]\noutside_write = 'deny'")
	d.answer(second.ID, approve)
	want(t, <-decided, stile.Deny, effect.OutsideWrite)
}

func TestWhereAQuestionGoes(t *testing.T) {
	d := newDesk(t)
	call := d.shell(outside)
	d.Put("", ".config/stile/config.toml")
	want(t, d.judge(call), stile.Ask, effect.OutsideWrite)
	call.Unattended = true
	d.asks(call)
	d.Put("ask.via = 'deny'", ".config/stile/config.toml")
	settled(t, d.judge(call), stile.Deny, effect.ByRule, "chosen not to be asked")
}

func TestABrokenStoreAllowsNoQuestion(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.State).Put(strings.Repeat("not a database ", 20), "store/stile.db")
	guard, call := newGuard(t), shell(sys.Home+"/project", outside)
	if got := guard.Judge(t.Context(), call); got.Action != stile.Ask || len(got.Warnings) != 1 {
		t.Errorf("with a dialog to fall back on: %+v", got)
	}
	call.Unattended = true
	want(t, guard.Judge(t.Context(), call), stile.Deny, effect.GuardError)
	want(t, guard.Judge(t.Context(), shell(call.Dir, "touch new.txt")), stile.Allow, "")
}

// webhook sends each message to the channel, and then leaves the reply to respond.
func (d desk) webhook(respond http.HandlerFunc) <-chan string {
	messages := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the test
		messages <- string(body)
		respond(w, r)
	}))
	d.t.Cleanup(server.Close)
	d.configure("webhook = '" + server.URL + "'")
	return messages
}

func TestANoticeFollowsItsRequestAndDoesNotHoldTheCall(t *testing.T) {
	d := newDesk(t)
	messages := d.webhook(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	decided := d.start(d.shell("API_TOKEN=placeholder " + outside))
	message := <-messages
	ids, err := d.store.PendingIDs(t.Context())
	if err != nil || len(ids) != 1 || !strings.Contains(message, store.ShortID(ids[0])) || strings.Contains(message, "placeholder") {
		t.Fatalf("with %q pending (%v), the notice is %q", ids, err, message)
	}
	d.answer(ids[0], approve)
	got := <-decided
	settled(t, got, stile.Allow, effect.ByPerson, "")
	if len(got.Warnings) > 0 {
		t.Errorf("the call waited for the webhook: %q", got.Warnings)
	}
}

func TestACallDoesNotWaitOnANoticeThatReachedNobody(t *testing.T) {
	d := newDesk(t)
	d.webhook(http.NotFound)
	got := d.judge(d.shell(outside))
	settled(t, got, stile.Deny, effect.ByRule, "nobody has answered")
	if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "webhook failed: it answered with status 404") {
		t.Errorf("the warnings are %q", got.Warnings)
	}
}

func TestNotifyReachesAUserWhoIsAwayAndDoesNotHoldTheCall(t *testing.T) {
	d := newDesk(t)
	messages := d.webhook(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	want(t, d.judge(d.shell("ls")), stile.Allow, "")
	got := d.judge(stile.Call{Dir: d.sys.Home + "/project", Tool: "send_mail", Risk: effect.Medium})
	want(t, got, stile.Notify, effect.DeclaredRisk)
	if message := <-messages; !strings.Contains(message, "`send_mail` would use a tool of medium risk") || len(got.Warnings) > 0 {
		t.Errorf("the notice is %q, and the warnings are %q", message, got.Warnings)
	}
}
