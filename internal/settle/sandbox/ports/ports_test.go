package ports

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestAListenerIsFoundWithItsHolder(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lists them")
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // it holds no data
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	found := OnMachine()[address.Port()]
	if len(found) != 1 || found[0].Address != address || int(found[0].User) != os.Getuid() {
		t.Fatalf("found %v at %v", found, address)
	}
	if holders := found[0].Holders(); len(holders) != 1 || holders[0].PID != os.Getpid() {
		t.Errorf("it is held by %v", holders)
	}
}

func TestHoldersAreKnownByTheirProgram(t *testing.T) {
	for command, want := range map[string]string{
		"/usr/bin/ssh -N -L 5432:db:5432 bastion":             "tunnel",
		"ssh: /tmp/control [mux]":                             "tunnel",
		"kubectl port-forward svc/db 5432":                    "tunnel",
		"python3.12 -S /opt/lib/gcloud.py compute":            "tunnel",
		"node --no-warnings /usr/bin/gemini":                  "agent",
		"opencode serve":                                      "agent",
		"postgres -D ssh":                                     "",
		"node server.js claude":                               "",
		"/usr/bin/docker-proxy -proto tcp -host-port 5432 gh": "",
	} {
		h := Holder{Args: strings.Fields(command)}
		if h.IsTunnel() != (want == "tunnel") || h.IsAgent() != (want == "agent") {
			t.Errorf("%s should count as %q", command, want)
		}
	}
}

func TestAProjectsPortsArePinnedAtFirstSight(t *testing.T) {
	sys := fixture.Home(t)
	root := sys.Home + "/shop"
	project := fixture.At(t, root)
	project.Put(`DATABASE_URL="postgresql+psycopg://app:p@localhost/shop"
export REDIS_PORT='6380'
BROKERS=127.0.0.1:9092,[::1]:9093
# OLD=localhost:1111
FAR=https://localhost.example.com:2222/ db.example.com:3333 notlocalhost:4444
SUPPORT=5555
DOCKER_HOST=tcp://localhost:2375`, ".env")
	project.Put(`services:
  db:
    user: 1000:1000
    ports: ["3307:3306", "127.0.0.1:8025:25/tcp", "${ES:-9200}:9200", 7000, "53:53/udp", {target: 80, published: "8080"}]`, "infra/compose.yaml")
	project.Put("PORT=6666", "node_modules/a/.env")
	want := []uint16{3307, 5432, 6380, 8025, 8080, 9092, 9093, 9200}
	for range 2 {
		if got := slices.Sorted(slices.Values(Pinned(sys, root))); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		project.Put("PORT=8200", ".env.local")
	}
}

func TestThePortsOfStileJudgesAndAgentsAreReserved(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Put("{}", ".claude/ide/41000.lock")
	var cfg config.Config
	cfg.Judges.LLM.BaseURL, cfg.Judges.Quick.BaseURL = "http://[::1]:11434/v1", "https://judge.example.com:8443"
	env := []string{"ANTHROPIC_BASE_URL=http://127.0.0.1:4000", "CLAUDE_CODE_SSE_PORT=42000", "https_proxy=localhost:3128", "API_URL=http://localhost:3000"}
	for port, want := range map[uint16]bool{7845: true, 11434: true, 41000: true, 4000: true, 42000: true, 3128: true, 8443: false, 3000: false, 845: false} {
		if got := Reserved(sys, cfg, env, port); got != want {
			t.Errorf("port %d: got %v", port, got)
		}
	}
}

func TestPublishedAsksTheEngine(t *testing.T) {
	t.Chdir(t.TempDir())
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", "engine")
	if err != nil {
		t.Skip(err)
	}
	defer listener.Close()                                                                  //nolint:errcheck // it holds no data
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { //nolint:errcheck // it ends with the listener
		_ = json.NewEncoder(w).Encode(json.RawMessage(`[{"Ports":[{"PrivatePort":5432,"PublicPort":32768,"Type":"tcp"}]}]`))
	}))
	for port, want := range map[uint16]bool{32768: true, 5432: false} {
		if Published("engine", port) != want {
			t.Error("wrong about port " + strconv.Itoa(int(port)))
		}
	}
}
