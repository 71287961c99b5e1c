package notice

import (
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/testkit/fixture"
)

var awkward = Notice{
	Title:  "stile: café\r\nX-Extra: 1",
	Lines:  []string{"API_TOKEN=placeholder tool <!channel> & \x1b[2J\u202e", "second"},
	Urgent: true,
}

type post struct {
	header http.Header
	body   string
}

func listen(t *testing.T, status int) (address string, posts chan post) {
	t.Helper()
	posts = make(chan post, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the test
		posts <- post{r.Header, string(body)}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/secret-topic", posts
}

func deliver(t *testing.T, n Notice, ask config.Ask) {
	t.Helper()
	if delivered, err := n.Send(t.Context(), ask); !delivered || err != nil {
		t.Fatalf("delivered: %v, %v", delivered, err)
	}
}

func TestNtfy(t *testing.T) {
	address, posts := listen(t, http.StatusOK)
	deliver(t, awkward, config.Ask{Webhook: address, WebhookFormat: "ntfy"})
	got := <-posts
	title, err := new(mime.WordDecoder).DecodeHeader(got.header.Get("Title"))
	if err != nil || title != `stile: café\r\nX-Extra: 1` || got.header.Get("Priority") != "high" {
		t.Errorf("the header is %q, %v", got.header, err)
	}
	if want := `API_TOKEN=[redacted] tool <!channel> & \x1b[2J\u202e` + "\nsecond"; got.body != want {
		t.Errorf("the body is %q, want %q", got.body, want)
	}
}

func TestSlack(t *testing.T) {
	address, posts := listen(t, http.StatusOK)
	deliver(t, awkward, config.Ask{Webhook: address, WebhookFormat: "slack"})
	got := struct {
		Text   string
		Markup bool `json:"mrkdwn"`
		Unfurl bool `json:"unfurl_links"`
	}{Markup: true, Unfurl: true}
	err := json.Unmarshal([]byte((<-posts).body), &got)
	if err != nil || got.Markup || got.Unfurl || !strings.Contains(got.Text, "\nAPI_TOKEN=[redacted] tool &lt;!channel&gt; &amp; ") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestALongLineLeavesRoomForTheRest(t *testing.T) {
	body := Notice{Lines: []string{strings.Repeat("é", 5000), "last"}}.message().body
	if len(body) > 2*maxLine || !strings.HasSuffix(body, "é…\nlast") {
		t.Errorf("the body is %q", body)
	}
}

func TestFailuresAreNamedWithoutTheAddress(t *testing.T) {
	refusing, _ := listen(t, http.StatusForbidden)
	redirecting, redirected := listen(t, http.StatusTemporaryRedirect)
	closed := httptest.NewServer(nil)
	closed.Close()
	for address, want := range map[string]string{
		refusing: "status 403", redirecting: "status 307", closed.URL + "/secret-topic": "refused", "http://[/secret-topic": "malformed",
	} {
		delivered, err := awkward.Send(t.Context(), config.Ask{Webhook: address})
		if delivered || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret-topic") {
			t.Errorf("%s: delivered: %v, %v", address, delivered, err)
		}
	}
	if len(redirected) != 1 {
		t.Error("the redirect was followed")
	}
}

func TestDesktop(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	address, _ := listen(t, http.StatusOK)
	delivered, err := awkward.Send(t.Context(), config.Ask{Desktop: true, Webhook: address})
	if !delivered || err == nil || !strings.Contains(err.Error(), "the desktop notice failed") {
		t.Errorf("with only the webhook working: %v, %v", delivered, err)
	}

	want := awkward.message().desktopCommand(runtime.GOOS)
	fixture.At(t, bin).Put("#!/bin/sh\nprintf '%s|' \"$@\" > \"$PATH/shown\"", want[0])
	deliver(t, awkward, config.Ask{Desktop: true})
	if shown, err := os.ReadFile(bin + "/shown"); string(shown) != strings.Join(want[1:], "|")+"|" {
		t.Errorf("shown: %q, %v", shown, err)
	}
}

func TestDesktopTextStaysText(t *testing.T) {
	m := message{title: "-t", body: `<b>" & \033`}
	for system, want := range map[string][]string{
		"linux":  {"--", "-t", `&lt;b&gt;" &amp; \\033`},
		"darwin": {"--", "-t", m.body},
	} {
		if got := m.desktopCommand(system); !slices.Equal(got[len(got)-3:], want) {
			t.Errorf("%s: %q", system, got)
		}
	}
}
