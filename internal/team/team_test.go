package team

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/team/shipper"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/teamtest"
	"github.com/stile/stile/internal/ui/server"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A rig is a connected machine and the real server, with a network between them that can fail.
type rig struct {
	t     *testing.T
	sys   paths.System
	admin server.Admin
	url   string
	fault atomic.Pointer[fault]
}

// A fault meets a request on its way to the server.
type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

func newRig(t *testing.T) (*rig, *Client) {
	t.Helper()
	admin, proxy := teamtest.Start(t)
	g := &rig{t: t, sys: fixture.Empty(t), admin: admin}
	network := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := g.fault.Load(); fault != nil {
			(*fault)(w, r, proxy)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(network.Close)
	g.url = network.URL
	g.write(0, "from before")
	return g, g.connect("laptop")
}

func (g *rig) connect(name string) *Client {
	g.t.Helper()
	token, err := g.admin.Issue(g.t.Context(), name, "agent")
	must(g.t, err)
	client, err := Connect(g.t.Context(), g.sys, Connection{URL: g.url, Token: token}, func(*Client) {})
	must(g.t, err)
	return client
}

func (g *rig) fail(f fault) { g.fault.Store(&f) }

// loseEveryOtherReply lets the server do its work, and the client hear nothing of it.
func (g *rig) loseEveryOtherReply() {
	var count atomic.Int32
	g.fail(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if count.Add(1)%2 == 1 {
			w.WriteHeader(http.StatusBadGateway)
			w = httptest.NewRecorder()
		}
		server.ServeHTTP(w, r)
	})
}

// write adds a call to the journal of some days ago.
func (g *rig) write(daysAgo int, subject string) {
	at := time.Now().UTC().AddDate(0, 0, -daysAgo)
	line := fmt.Appendf(nil, `{"v":1,"time":%q,"subject":%q,"action":"allow"}`+"\n", at.Format(time.RFC3339Nano), subject)
	must(g.t, textfile.Append(g.sys.State+"/journal/"+at.Format(time.DateOnly)+".jsonl", line))
}

func (g *rig) wantAudit(want ...string) {
	g.t.Helper()
	entries, _, err := g.admin.Store.Entries(g.t.Context(), store.Filter{Action: store.ActionCall, Limit: 1000})
	must(g.t, err)
	var got []string
	for _, e := range slices.Backward(entries) {
		got = append(got, e.Metadata.Subject)
	}
	if !slices.Equal(got, want) {
		g.t.Errorf("the audit holds %.20q, want %.20q", got, want)
	}
}

func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want an error with %q", err, cause)
	}
}

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	for written, want := range map[string]string{
		"https://a.example/stile/": "https://a.example/stile", "http://localhost:1": "http://localhost:1", "http://[::1]": "http://[::1]",
		"HTTP://a.example": "", "http://localhost.a.example": "", "a.example": "", "https://me:secret@a.example": "", "https://a.example/#token=x": "",
	} {
		if got, err := Address(written, false); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", written, got, err, want)
		}
	}
	if _, err := Address("http://a.example", true); err != nil {
		t.Error(err)
	}
}

func TestRacingShippersWithLostRepliesSendEachLineOnce(t *testing.T) {
	g, client := newRig(t)
	g.loseEveryOtherReply()
	var want []string
	for n := range 200 { // which takes several shipments for each of two days
		want = append(want, fmt.Sprint(n, strings.Repeat(".", 4000)))
		g.write(1-n/100, want[n])
	}
	var shippers sync.WaitGroup
	for range 3 {
		shippers.Go(func() {
			if _, err := client.ship(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	shippers.Wait()
	g.wantAudit(want...)
}

func TestMarksThatAreOutOfDateDoubleNothing(t *testing.T) {
	g, client := newRig(t)
	marks, err := os.ReadFile(file(g.sys, marksFile))
	must(t, err)
	g.write(1, "a")
	g.write(0, "c")
	must(t, client.Sync(t.Context()))

	must(t, textfile.Replace(file(g.sys, marksFile), marks))
	must(t, g.admin.Store.Revoke(t.Context(), "root", "laptop"))
	g.write(1, "b") // by a call that began before midnight
	g.write(0, "d")
	wantError(t, client.Sync(t.Context()), "`stile connect` takes a new one")
	must(t, g.connect("renamed").Sync(t.Context()))
	g.wantAudit("a", "b", "c", "d")
}

func TestNothingIsSentOfATimeAway(t *testing.T) {
	g, client := newRig(t)
	g.write(0, "a")
	must(t, client.Sync(t.Context()))
	must(t, Disconnect(g.sys))
	g.write(0, "private")
	if err := client.Sync(t.Context()); !errors.Is(err, ErrNotConnected) {
		t.Errorf("a client from before got %v", err)
	}
	client = g.connect("again")
	g.write(0, "b")
	must(t, client.Sync(t.Context()))
	g.wantAudit("a", "b")
}

func TestTheUnsentAuditFollowsItsServerToAnotherAddressAndNoFurther(t *testing.T) {
	g, _ := newRig(t)
	g.write(0, "unsent")
	g.url = strings.Replace(g.url, "127.0.0.1", "localhost", 1)
	must(t, g.connect("renamed").Sync(t.Context()))
	g.wantAudit("unsent")

	other, _ := newRig(t)
	other.sys = g.sys
	g.write(0, "the first team's")
	must(t, other.connect("moved").Sync(t.Context()))
	other.wantAudit()
}

func TestAnotherServicesReplyLiftsNoFloorAndTakesNoAudit(t *testing.T) {
	g, client := newRig(t)
	_, err := g.admin.SetPolicy(t.Context(), []byte("preset = 'jail'"))
	must(t, err)
	must(t, client.Sync(t.Context()))
	g.write(1, "a")
	for _, reply := range []string{`{}`, `{"data":null}`, `{"data":0}`, `{"data":-1}`, `<p>Sign in</p>`} {
		g.fail(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, reply) })
		wantError(t, client.refreshPolicy(t.Context()), "does not answer as a stile server")
		if _, err := client.ship(t.Context()); err == nil {
			t.Errorf("%s passed for a receipt", reply)
		}
	}
	if !config.Load(g.sys, effect.Workspace{}).Jail {
		t.Error("the floor is gone")
	}
	g.fault.Store(nil)
	must(t, client.Sync(t.Context()))
	g.wantAudit("a")
}

// runShipper runs one to its end, by a clock that does not wait.
func (g *rig) runShipper() (took time.Duration, err error) {
	synctest.Test(g.t, func(t *testing.T) {
		start := time.Now()
		err = KeepSyncing(t.Context(), g.sys)
		took = time.Since(start)
	})
	return took, err
}

func TestAShipperEndsOnceItIsIdle(t *testing.T) {
	g, _ := newRig(t)
	g.write(0, "a")
	_, err := g.admin.SetPolicy(t.Context(), []byte("preset = 'jail'"))
	must(t, err)
	_, err = g.runShipper()
	must(t, err)
	g.wantAudit("a")
	if _, err := os.Stat(file(g.sys, shipper.HeartbeatFile)); err == nil || !config.Load(g.sys, effect.Workspace{}).Jail {
		t.Error("it should have fetched the policy, and made way for the next")
	}
}

func TestAShipperDoesNotWaitOutWhatIsNoOutage(t *testing.T) {
	for cause, spoil := range map[string]func(*rig) error{
		"the token is wrong": func(g *rig) error { return g.admin.Store.Revoke(g.t.Context(), "root", "laptop") },
		"cannot be read":     func(g *rig) error { return textfile.Replace(file(g.sys, marksFile), []byte("{")) },
	} {
		g, _ := newRig(t)
		g.write(0, "a")
		must(t, spoil(g))
		took, err := g.runShipper()
		wantError(t, err, cause)
		if took > 0 {
			t.Errorf("%s: it went on for %v", cause, took)
		}
		g.connect("next")
		if _, err := os.Stat(file(g.sys, shipper.HeartbeatFile)); err == nil {
			t.Errorf("%s: after connecting anew, no call would start a shipper", cause)
		}
	}
}

func question() store.Request {
	return store.Request{ID: uuid.NewString(), Digest: "digest", ExpiresAt: 300_000, Question: store.Question{Risk: effect.High}}
}

func TestLostRepliesNeitherLoseNorDoubleAnApproval(t *testing.T) {
	g, client := newRig(t)
	g.loseEveryOtherReply()
	ctx, desk := t.Context(), &Queue{Client: client}
	r, err := desk.Submit(ctx, question())
	must(t, err)
	_, err = g.admin.Store.Settle(ctx, r.ID, store.Answer{Status: store.Approved, Approver: "dana"})
	must(t, err)
	r, err = desk.Await(ctx, r.ID)
	must(t, err)
	first, err := desk.Claim(ctx, r.ID, "first")
	must(t, err)
	second, err := desk.Claim(ctx, r.ID, "second")
	must(t, err)
	if r.Approver != "dana" || !first || second {
		t.Errorf("approved by %q, and claimed %v and %v", r.Approver, first, second)
	}
}

func TestNoQuestionHangsOnASilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, err := newClient(paths.System{}, Connection{URL: "http://127.0.0.1"})
		must(t, err)
		client.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go io.Copy(io.Discard, far) //nolint:errcheck // it ends as the client gives up
			return near, nil
		}
		givesUp := func(least, most time.Duration, try func() (store.Request, error)) {
			t.Helper()
			start := time.Now()
			if _, err := try(); !errors.Is(err, errOutage) || time.Since(start) < least || time.Since(start) > most {
				t.Errorf("got %v after %v", err, time.Since(start))
			}
		}
		desk := &Queue{Client: client, Impatient: true}
		givesUp(3*time.Second, 3*time.Second, func() (store.Request, error) { return desk.Submit(t.Context(), question()) })

		desk.request.Status = store.Pending
		await := func() (store.Request, error) { return desk.Await(t.Context(), "id") }
		givesUp(30*time.Second, time.Minute, await)
		desk.Impatient = false
		givesUp(4*time.Minute, 5*time.Minute, await) // what is left of the request's five
	})
}
