package server

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

// everyRoute returns a request for each route, about the request with the id.
func (s *site) everyRoute(id string) []*http.Request {
	var all []*http.Request
	for _, r := range (&server{Config: s.config}).routes() {
		all = append(all, s.request(strings.Replace(r.pattern, "{id}", id, 1), ""))
	}
	return all
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	s := newSite(t)
	id := s.leave("touch ../a")
	for header, cause := range map[string]string{
		"": "no token", "Bearer ": "no token", s.token: "no token", "Basic " + s.token: "no token",
		"Bearer wrong": "token is wrong", "Bearer " + s.token + "x": "token is wrong", "Bearer " + s.token[:20]: "token is wrong",
	} {
		for _, r := range append(s.everyRoute(id), s.request("GET /api/absent", "")) {
			r.Header.Set("Authorization", header)
			r.AddCookie(&http.Cookie{Name: "token", Value: s.token})
			got := s.send(r)
			got.fails(http.StatusUnauthorized, cause)
			if got.header.Get("WWW-Authenticate") != "Bearer" {
				t.Errorf("%s does not name the scheme", got.to)
			}
		}
	}
	s.get("/api/approvals/"+id).has("data.status", "pending")
}

func TestOtherSitesAreTurnedAway(t *testing.T) {
	s := newSite(t)
	id := s.leave("touch ../a")
	for _, origin := range []string{"https://other.example", "null", "http://127.0.0.1", s.url + ".other.example"} {
		for _, r := range s.everyRoute(id) {
			r.Header.Set("Origin", origin)
			s.send(r).fails(http.StatusForbidden, "Origin")
		}
	}
	for _, name := range []string{"other.example", "localhost.other.example:80", "127.0.0.1.other.example"} {
		for _, r := range append(s.everyRoute(id), s.request("GET /", "")) {
			r.Host = name
			r.Header.Set("Origin", "http://"+name)
			s.send(r).fails(http.StatusForbidden, "Host")
		}
	}
	s.get("/api/approvals/"+id).has("data.status", "pending")
}

func TestTheServerAnswersToItsOwnNames(t *testing.T) {
	s := newSite(t, func(c *Config) { c.Hosts = []string{"queue.example"} })
	for _, name := range []string{"localhost:7845", "LOCALHOST", "127.0.0.1:7845", "[::1]:7845", "Queue.example:8443"} {
		r := s.request("GET /api/approvals", "")
		r.Host = name
		r.Header.Set("Origin", "https://"+name)
		s.send(r).is(http.StatusOK)
	}
}

func TestRightsBoundWhatATokenMayDo(t *testing.T) {
	s := newSite(t, func(c *Config) {
		c.Identify = func(_ context.Context, token string) (Caller, error) {
			if token == "broken" {
				return Caller{Rights: AllRights}, errors.New("the tokens cannot be read")
			}
			return Caller{Rights: map[string]Rights{"agent": MaySubmit, "viewer": MayRead}[token]}, nil
		}
	})
	s.token = "agent"
	id := s.leave("touch ../a")
	s.do("GET /api/audit", "").fails(http.StatusForbidden, "does not allow")
	for _, s.token = range []string{"agent", "viewer"} {
		s.answer(id, "approve", "").fails(http.StatusForbidden, "does not allow")
		s.answer(id, "remember", `{"decision":"auto"}`).fails(http.StatusForbidden, "does not allow")
		s.answer("batch", "approve", `{"ids":["`+id+`"]}`).fails(http.StatusForbidden, "does not allow")
	}
	s.token = "broken"
	s.answer(id, "approve", "").fails(http.StatusInternalServerError, "cannot be read")
	s.token = "viewer"
	s.do("POST /api/check", "{"+shell("ls")+"}").fails(http.StatusForbidden, "does not allow")
	s.get("/api/approvals/"+id).has("data.status", "pending")
}

func TestThePageNeedsNoTokenAndRunsOnlyItsOwnFiles(t *testing.T) {
	s := newSite(t)
	s.token = ""
	for path, kind := range map[string]string{"/": "text/html", "/app.js": "text/javascript", "/base.css": "text/css", "/icon.svg": "image/svg+xml"} {
		header := s.get(path).header
		if !strings.HasPrefix(header.Get("Content-Type"), kind) || !strings.Contains(header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has the headers %v", path, header)
		}
	}
	for _, path := range []string{"/absent.js", "/tsconfig.json", "/%2e%2e/openapi.yaml", "/app.js/"} {
		s.do("GET "+path, "").fails(http.StatusNotFound, "there is nothing at")
	}
	s.do("POST /", "").fails(http.StatusMethodNotAllowed, "takes GET")
}

func TestRacingFirstUsesGetOnePrivateToken(t *testing.T) {
	token := UserToken{fixture.Empty(t).State}
	var got [8]string
	var all sync.WaitGroup
	for i := range got {
		all.Go(func() { got[i], _ = token.Get() }) // an error leaves it empty
	}
	all.Wait()
	for _, one := range got {
		if one == "" || one != got[0] {
			t.Fatalf("the tokens are %q", got)
		}
	}
	info, err := os.Stat(token.path())
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the token's mode is %v", info.Mode())
	}
}

func TestAReplacedTokenStopsWorkingAtOnce(t *testing.T) {
	s := newSite(t)
	token := UserToken{s.sys.State}
	must(t, token.Rotate())
	s.do("GET /api/approvals", "").fails(http.StatusUnauthorized, "replaced")

	s.token = strings.Repeat("k", minToken)
	must(t, os.WriteFile(token.path(), []byte("\ufeff"+s.token+"\r\n"), 0o600))
	s.get("/api/approvals")

	s.token = "short"
	must(t, os.WriteFile(token.path(), []byte(s.token), 0o600))
	s.do("GET /api/approvals", "").fails(http.StatusInternalServerError, "stile token --rotate")
}
