//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const crowd = 200

// A caller is one agent in the crowd. Its call is only ever text.
type caller struct {
	id                  string
	approved, killed    bool
	hook, retry, report *exec.Cmd
	reply               strings.Builder
}

func (d *desk) newCaller(n int) *caller {
	c := &caller{id: fmt.Sprint("call-", n), approved: n%3 != 0, killed: n%10 == 0}
	hook := func(event string) *exec.Cmd {
		cmd := d.command(nil, "stile", "hook", "claude")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":"%d","tool_use_id":%q,"cwd":%q,`+
			`"tool_name":"Bash","tool_input":{"command":"touch ../outside/%[3]s"}}`, event, n%8, c.id, d.project))
		cmd.Stdout = &c.reply
		return cmd
	}
	c.hook, c.retry, c.report = hook("PreToolUse"), hook("PreToolUse"), hook("PostToolUse")
	return c
}

func TestACrowdOfHooksLosesAndDoublesNothingWhileProcessesAreKilled(t *testing.T) {
	s := &storm{desk: newMachine(t).serve("1h"), random: rand.New(rand.NewPCG(1, 2))}
	callers := map[string]*caller{}
	for n := range crowd {
		c := s.newCaller(n)
		callers[c.id] = c
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for _, c := range callers {
			if err := c.hook.Start(); err != nil {
				t.Error(err)
			}
		}
	})
	var waiting []gjson.Result
	s.until(func() bool {
		waiting = s.api(http.MethodGet, "approvals", "").Get("data").Array()
		return len(waiting) >= crowd
	})
	running.Wait()

	var finished atomic.Int32
	for _, r := range waiting {
		pause := time.Duration(s.random.IntN(5000)) * time.Millisecond
		running.Go(func() {
			defer finished.Add(1)
			time.Sleep(pause)
			if err := s.seeThrough(callers[r.Get("toolCallId").Str], r.Get("id").Str); err != nil {
				t.Error(r.Get("toolCallId"), err)
			}
		})
	}
	s.until(func() bool { return int(finished.Load()) == len(waiting) })
	t.Logf("the server and a folder were each killed %d times", s.kills)

	records := map[string][]string{}
	for line := range strings.Lines(s.stile("log", "-n", "0", "--json")) {
		id := gjson.Get(line, "metadata.call").Str
		records[id] = append(records[id], gjson.Get(line, "result").Str)
	}
	for _, r := range waiting {
		id := r.Get("toolCallId").Str
		records[id] = append(records[id], s.api(http.MethodGet, "approvals/"+r.Get("id").Str, "").Get("data.status").Str)
	}
	for id, c := range callers {
		// The hook's verdict, the audit's entries for the answer and the call, and the request's status.
		want := map[bool]string{true: "allow [approved success succeeded]", false: "deny [denied denied denied]"}[c.approved]
		if got := fmt.Sprint(gjson.Get(c.reply.String(), "*.permissionDecision"), " ", records[id]); got != want {
			t.Errorf("%s: got %s, want %s: %s", id, got, want, &c.reply)
		}
	}
	if left := s.api(http.MethodGet, "approvals", "").Get("data.#").Int(); left > 0 || len(records) != crowd {
		t.Errorf("%d requests are left, and %d calls recorded", left, len(records))
	}
}

// A storm is a desk whose server, and whatever else folds the journal, keep being killed.
type storm struct {
	*desk
	random *rand.Rand
	kills  int
	live   atomic.Pointer[string] // the server's address, while it has one
}

// until kills and restarts, and looks at done only while the server is up.
func (s *storm) until(done func() bool) {
	s.t.Helper()
	for giveUp := time.Now().Add(2 * time.Minute); !done(); s.kills++ {
		if time.Now().After(giveUp) {
			s.t.Fatal("the crowd is stuck")
		}
		folder := s.command(nil, "stile", "log", "--follow")
		s.must(folder.Start())
		s.live.Store(new(s.address))
		time.Sleep(time.Duration(s.random.IntN(600)) * time.Millisecond)
		s.live.Store(nil)
		s.stop()
		s.must(folder.Process.Kill())
		if err := folder.Wait(); folder.ProcessState.Exited() {
			s.t.Errorf("a folder ended by itself: %v", err)
		}
		s.address = "127.0.0.1:0"
		s.listen()
	}
}

// seeThrough answers a caller's request, and plays the agent to the end of the call.
func (s *storm) seeThrough(c *caller, request string) (err error) {
	finish := c.hook.Wait
	if c.killed {
		_, _ = c.hook.Process.Kill(), c.hook.Wait() // had it ended by itself, its reply would show
		finish = c.retry.Run
	}
	for !s.answered(request, c.approved) && s.t.Context().Err() == nil {
		time.Sleep(50 * time.Millisecond)
	}
	err = finish()
	if err == nil && c.approved {
		err = c.report.Run()
	}
	return err
}

// answered also takes a refusal for success: a server may die between storing an answer and saying so.
func (s *storm) answered(request string, approve bool) bool {
	address := s.live.Load()
	if address == nil {
		return false
	}
	route := "http://" + *address + "/api/approvals/" + request + map[bool]string{true: "/approve", false: "/deny"}[approve]
	post, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, route, nil) // the route is well formed
	post.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(post)
	return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusInternalServerError
}
