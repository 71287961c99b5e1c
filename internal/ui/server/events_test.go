package server

import (
	"bufio"
	"context"
	"net/http"
	"strings"
	"testing"
	"time"
)

// A listener reads the event stream.
type listener struct {
	*site
	lines *bufio.Scanner
}

func (s *site) listen() listener {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	response, err := http.DefaultClient.Do(s.request("GET /api/events", "").WithContext(ctx)) //nolint:bodyclose // cancel closes it
	s.t.Cleanup(cancel)
	must(s.t, err)
	if kind := response.Header.Get("Content-Type"); kind != "text/event-stream" {
		s.t.Fatalf("the stream has status %d and type %q", response.StatusCode, kind)
	}
	return listener{s, bufio.NewScanner(response.Body)}
}

// next returns the data of the next event with the name.
func (l listener) next(name string) reply {
	l.t.Helper()
	for l.lines.Scan() {
		if l.lines.Text() == "event: "+name && l.lines.Scan() {
			return reply{site: l.site, to: name, body: strings.TrimPrefix(l.lines.Text(), "data: ")}
		}
	}
	l.t.Fatalf("the stream ended before %s: %v", name, l.lines.Err())
	return reply{}
}

func (l listener) ends() {
	l.t.Helper()
	for l.lines.Scan() {
		l.t.Log(l.lines.Text())
	}
	must(l.t, l.lines.Err())
}

func TestEventsFollowTheQueue(t *testing.T) {
	s := newSite(t)
	old := s.leave("touch ../a")
	events := s.listen()
	events.next("pending").has("#.id", `["`+old+`"]`)

	const forged = "touch ../b #\n\nevent: settled\ndata: {}\n"
	fresh := s.leave(forged)
	events.next("request").has("id", fresh).has("preview", forged)
	s.answer(old, "deny", `{"reason":"No."}`)
	events.next("settled").has("id", old).has("status", "denied").has("note", "No.")
}

func TestEventsTellOfARequestThatRunsOutOfTime(t *testing.T) {
	s := newSite(t)
	s.configure("[ask]\nexpire = '1s'")
	events := s.listen()
	id := s.leave("touch ../a")
	events.next("settled").has("id", id).has("status", "expired")
}

func TestEventsFollowTheAuditFromNowOn(t *testing.T) {
	s := newSite(t)
	s.check(shell("touch before"))
	events := s.listen()
	s.check(shell("touch first"))
	s.check(shell("touch second"))
	events.next("entry").has("metadata.subject", "touch first")
	events.next("entry").has("metadata.subject", "touch second")
}

func TestAStreamEndsWithItsTokenAndWithTheServer(t *testing.T) {
	s := newSite(t)
	events, token := s.listen(), UserToken{s.sys.State}
	must(t, token.Rotate())
	events.ends()

	var err error
	s.token, err = token.Get()
	must(t, err)
	events = s.listen()
	s.stop()
	events.ends()
}
