//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

// A desk is a machine where `stile serve` runs and questions go to the queue.
type desk struct {
	machine
	address, token string
	stop           func()
}

func (m machine) serve(expire string) *desk {
	m.t.Helper()
	fixture.At(m.t, m.home).Put(fmt.Sprintf("[ask]\nvia = 'queue'\nexpire = %q", expire), ".config/stile/config.toml")
	d := &desk{machine: m, address: "127.0.0.1:0", token: strings.TrimSpace(m.stile("token"))}
	d.listen()
	m.t.Cleanup(func() { d.stop() })
	return d
}

func (d *desk) listen() {
	d.t.Helper()
	server := d.command(nil, "stile", "serve", "--listen", d.address)
	server.Stderr = os.Stderr
	said, err := server.StdoutPipe()
	d.must(err)
	d.must(server.Start())
	d.stop = func() { _, _ = server.Process.Kill(), server.Wait() } // both fail once it is dead
	line, err := bufio.NewReader(said).ReadString('\n')
	d.must(err)
	d.address = strings.TrimSpace(strings.TrimPrefix(line, "Serving at http://"))
}

// open signs in to the page as a user would, by a link.
func (d *desk) open() browser {
	d.t.Helper()
	b := openBrowser(d.t, strings.TrimSpace(d.stile("token", "--url")))
	b.sees("#no-requests, .card", "")
	return b
}

func (d *desk) api(method, path, body string) gjson.Result {
	d.t.Helper()
	request, err := http.NewRequestWithContext(d.t.Context(), method, "http://"+d.address+"/api/"+path, strings.NewReader(body))
	d.must(err)
	request.Header.Set("Authorization", "Bearer "+d.token)
	response, err := http.DefaultClient.Do(request)
	d.must(err)
	reply, err := io.ReadAll(response.Body)
	d.must(err)
	d.must(response.Body.Close())
	if response.StatusCode >= http.StatusBadRequest {
		d.t.Fatalf("%s %s: %s", method, path, reply)
	}
	return gjson.ParseBytes(reply)
}

// judge has a tool's call judged, without waiting for an answer. Nothing runs it.
func (d *desk) judge(tool, input string) gjson.Result {
	d.t.Helper()
	return d.api(http.MethodPost, "check", fmt.Sprintf(`{"tool":%q,"input":%s,"cwd":%q,"session":"one","waitMs":0}`, tool, input, d.project))
}

func (d *desk) judgeShell(command string) gjson.Result {
	d.t.Helper()
	return d.judge("Bash", fmt.Sprintf(`{"command":%s}`, gjson.AppendJSONString(nil, command)))
}

// ask leaves a request in the queue, and returns its id.
func (d *desk) ask(command string) string {
	d.t.Helper()
	return d.judgeShell(command).Get("request").Str
}

func (d *desk) wantAnswer(id, status, note string) {
	d.t.Helper()
	if got := d.api(http.MethodGet, "approvals/"+id, "").Get("data"); got.Get("status").Str != status || got.Get("note").Str != note {
		d.t.Errorf("%s is %s with %q, want %s with %q", got.Get("preview"), got.Get("status"), got.Get("note"), status, note)
	}
}

// awaitCards waits until the inbox shows the calls, joined by "|", and takes answers.
func (b browser) awaitCards(calls string) {
	b.t.Helper()
	b.lists(".card:not(.settled) .call", calls)
	b.glance()
}

// glance waits until no card is new under the pointer or the keys.
func (b browser) glance() {
	b.t.Helper()
	b.lists(".card[aria-busy=true]", "")
}
