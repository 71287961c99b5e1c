package server

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A site is the real server, guard and store in a scratch home. The server
// judges commands and runs none. Each exchange is held to openapi.yaml.
type site struct {
	t          *testing.T
	sys        paths.System
	config     Config
	url, token string
	stop       func()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t *testing.T, changes ...func(*Config)) *site {
	t.Helper()
	s := &site{t: t, sys: fixture.Empty(t)}
	fixture.At(t, s.sys.Home).Put("text", "project/README.md", "other/README.md")
	st, err := sqlite.Open(t.Context(), s.sys)
	must(t, err)
	t.Cleanup(func() { must(t, st.Close()) })
	guard := backend.Guard(s.sys)
	claude, err := hosts.Named("claude")
	must(t, err)
	token := UserToken{s.sys.State}
	s.token, err = token.Get()
	must(t, err)
	s.config = Config{
		Store: st, Guard: guard, Translate: claude.Call, Identify: token.Identify,
		Undo: undo.At(s.sys, config.Load(s.sys, effect.Workspace{}).Undo),
		Fold: func(ctx context.Context) error { return audit.Fold(ctx, s.sys, st) },
		Log:  slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	for _, change := range changes {
		change(&s.config)
	}
	s.start()
	return s
}

func (s *site) start() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(s.t, err)
	s.url = "http://" + listener.Addr().String()
	ctx, cancel := context.WithCancel(s.t.Context())
	served := make(chan error, 1)
	go func() { served <- Serve(ctx, listener, s.config) }()
	s.stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections() // one that was never used would hold up the shutdown
		cancel()
		must(s.t, <-served)
	})
	s.t.Cleanup(s.stop)
}

func (s *site) configure(toml string) {
	fixture.At(s.t, s.sys.Home).Put(toml, ".config/stile/config.toml")
}

// request makes one with the token. A line is a method and a path, and in the body ~ is home.
func (s *site) request(line, body string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(s.expand(body)))
	must(s.t, err)
	r.Header.Set("Authorization", "Bearer "+s.token)
	r.Header.Set("Content-Type", "application/json")
	if method == http.MethodPut || strings.HasPrefix(path, "/api/journal") {
		r.Header.Set("Content-Type", "text/plain")
	}
	return r
}

func (s *site) expand(text string) string { return strings.ReplaceAll(text, "~", s.sys.Home) }

// send never stops the test, so any goroutine may call it.
func (s *site) send(r *http.Request) reply {
	s.t.Helper()
	got := reply{site: s, to: r.Method + " " + r.URL.RequestURI()}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.t.Error(err)
		return got
	}
	body, err := io.ReadAll(response.Body)
	got.status, got.header, got.body = response.StatusCode, response.Header, string(body)
	if err := cmp.Or(err, response.Body.Close(), conforms(r, got)); err != nil {
		s.t.Errorf("%s: %v", got.to, err)
	}
	return got
}

func (s *site) do(line, body string) reply {
	s.t.Helper()
	return s.send(s.request(line, body))
}

func (s *site) get(path string) reply {
	s.t.Helper()
	return s.do("GET "+path, "").is(http.StatusOK)
}

// answer posts to one of a request's routes, such as approve.
func (s *site) answer(id, route, body string) reply {
	s.t.Helper()
	return s.do("POST /api/approvals/"+id+"/"+route, body)
}

// shell is the fields of a check for a command in the project.
func shell(command string) string {
	return fmt.Sprintf(`"command":%q,"cwd":"~/project","session":"one"`, command)
}

// check has a call judged without waiting for anybody.
func (s *site) check(fields string) reply {
	s.t.Helper()
	return s.do("POST /api/check", `{"waitMs":0,`+fields+`}`).is(http.StatusOK)
}

// leave puts a request in the queue, and returns its id.
func (s *site) leave(command string) string {
	s.t.Helper()
	return s.check(shell(command)).has("action", "deny").mentions("reason", "nobody has answered").field("request")
}

// suspend starts a check that waits, and returns once its request is pending.
func (s *site) suspend(fields string) (id string, decision <-chan reply) {
	s.t.Helper()
	before := s.get("/api/approvals").field("data.#")
	r, decided := s.request("POST /api/check", "{"+fields+"}"), make(chan reply, 1)
	go func() { decided <- s.send(r) }()
	for {
		select {
		case got := <-decided:
			s.t.Fatalf("the check did not wait: %s", got.body)
		case <-time.After(5 * time.Millisecond):
		}
		if pending := s.get("/api/approvals"); pending.field("data.#") != before {
			return pending.field("data.0.id"), decided
		}
	}
}

// A reply is what the server said. Its checks can be chained.
type reply struct {
	*site
	to     string
	status int
	header http.Header
	body   string
}

// field takes a gjson path.
func (r reply) field(path string) string { return gjson.Get(r.body, path).String() }

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("%s: status %d, want %d: %s", r.to, r.status, status, r.body)
	}
	return r
}

func (r reply) has(path, want string) reply {
	r.t.Helper()
	if got := r.field(path); got != r.expand(want) {
		r.t.Errorf("%s: %s is %q, want %q: %s", r.to, path, got, want, r.body)
	}
	return r
}

func (r reply) mentions(path, piece string) reply {
	r.t.Helper()
	if !strings.Contains(r.field(path), r.expand(piece)) {
		r.t.Errorf("%s: %s lacks %q: %s", r.to, path, piece, r.body)
	}
	return r
}

func (r reply) fails(status int, cause string) {
	r.t.Helper()
	r.is(status).mentions("error", cause)
}
