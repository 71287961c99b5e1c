//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/pgtest"
)

// A site is a team's PostgreSQL and two replicas, behind a load balancer.
type site struct {
	machine  // where the replicas run
	cluster  *pgtest.Cluster
	database string
	url      string // the load balancer's
	approver string // a token

	mu       sync.Mutex
	replicas [2]replica
	turn     int
}

type replica struct {
	address string
	process *exec.Cmd
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{machine: newMachine(t)}
	var err error
	s.cluster, err = pgtest.Start()
	s.must(err)
	t.Cleanup(func() { s.must(s.cluster.Stop()) })
	s.database, err = s.cluster.Database(t.Context())
	s.must(err)

	// Both find the database empty.
	first, second := s.launch(), s.launch()
	s.replicas = [2]replica{first(), second()}
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.turn++
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", s.replicas[s.turn%2].address, r.In.Host
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(func() { balancer.CloseClientConnections(); balancer.Close() })
	s.url, s.approver = balancer.URL, s.token("dana", "approver")
	return s
}

func (s *site) server(args ...string) *exec.Cmd {
	return s.command([]string{"STILE_DATABASE=" + s.database}, programs+"/stile-server", args...)
}

// pool starts PgBouncer in session mode, and returns the database's address through it.
func (s *site) pool() string {
	s.t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // where Debian keeps it
	}
	database, err := url.Parse(s.database)
	s.must(err)
	files := fixture.At(s.t, s.project)
	files.Put(`"stile" ""`, "users.txt")
	files.Put(fmt.Sprintf("[databases]\n* = host=127.0.0.1 port=%s\n[pgbouncer]\npool_mode = session\nauth_type = trust\nauth_file = users.txt\nunix_socket_dir = %s\n",
		database.Port(), s.temp()), "pgbouncer.ini")
	pooler := s.command(nil, program, "pgbouncer.ini")
	logged, err := pooler.StderrPipe()
	s.must(err)
	s.must(pooler.Start())
	s.t.Cleanup(func() { replica{process: pooler}.kill() })
	for lines := bufio.NewScanner(logged); !strings.Contains(lines.Text(), "process up"); {
		if !lines.Scan() {
			s.t.Fatal("PgBouncer did not start")
		}
	}
	go io.Copy(io.Discard, logged) //nolint:errcheck // it ends with the process
	return "postgres://stile@" + database.Path + "?port=6432&host=" + s.temp()
}

func (s *site) token(name, role string) string {
	s.t.Helper()
	return strings.TrimSpace(s.start(s.server("token", "create", name, "--role", role))())
}

func (s *site) setPolicy(text string) {
	s.t.Helper()
	s.must(os.WriteFile(s.project+"/policy.toml", []byte(text), 0o644))
	s.start(s.server("policy", "set", "policy.toml"))()
}

// launch starts a replica, and returns what waits until it serves.
func (s *site) launch(flags ...string) (ready func() replica) {
	s.t.Helper()
	return s.watch(s.server(append(flags, "--listen", "127.0.0.1:0")...))
}

func (s *site) watch(process *exec.Cmd) (ready func() replica) {
	s.t.Helper()
	logged, err := process.StderrPipe()
	s.must(err)
	s.must(process.Start())
	s.t.Cleanup(func() { replica{process: process}.kill() })
	return func() replica {
		lines := bufio.NewReader(logged)
		line, _ := lines.ReadString('\n')
		if gjson.Get(line, "msg").Str != "serving" {
			s.t.Fatalf("the replica said %q", line)
		}
		go io.Copy(io.Discard, lines) //nolint:errcheck // it ends with the process
		return replica{gjson.Get(line, "address").Str, process}
	}
}

func (r replica) kill() { _, _ = r.process.Process.Kill(), r.process.Wait() } // both fail once it is dead

func (s *site) replace(index int) {
	fresh := s.launch()()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replicas[index] = fresh
}

// enrol returns a guarded machine that is connected at an address.
func (s *site) enrol(name, url string) machine {
	s.t.Helper()
	m := guarded(s.t)
	m.start(m.command([]string{"STILE_TOKEN=" + s.token(name, "agent")}, "stile", "connect", url))()
	return m
}

// ask calls one replica as the approver. The status is 0 if it does not answer.
func (s *site) ask(index int, method, path string) (status int, reply string) {
	s.mu.Lock()
	request, _ := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.replicas[index].address+path, nil) // the paths are valid
	s.mu.Unlock()
	request.Header.Set("Authorization", "Bearer "+s.approver)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()          //nolint:errcheck // it is only read
	body, _ := io.ReadAll(response.Body) // a short one fails the test
	return response.StatusCode, string(body)
}

// await asks the second replica until a field of the reply has a value, and returns that reply.
func (s *site) await(path, field, want string) gjson.Result {
	s.t.Helper()
	var reply string
	for range 600 {
		_, reply = s.ask(1, http.MethodGet, path)
		if gjson.Get(reply, field).String() == want {
			return gjson.Parse(reply)
		}
		time.Sleep(100 * time.Millisecond)
	}
	s.t.Fatalf("%s: %s is %q, want %q", path, field, gjson.Get(reply, field).String(), want)
	return gjson.Result{}
}
