//go:build e2e

package e2e

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

// shouter prints its port. It answers each client in capitals, once that has stopped sending, and closes when it hears "bye".
const shouter = `python3 -uc '
import socket, sys
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1])
heard = b""
while heard != b"bye":
    with server.accept()[0] as client:
        heard = client.makefile("rb").read()
        client.sendall(heard.upper())
server.close()
sys.stdin.read()'`

// startShouter runs it confined until the test ends.
func (m machine) startShouter(flags ...string) (port string) {
	m.t.Helper()
	cmd := m.confined(shouter, flags...)
	input, err := cmd.StdinPipe()
	m.must(err)
	output, err := cmd.StdoutPipe()
	m.must(err)
	m.must(cmd.Start())
	m.t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	port, err = bufio.NewReader(output).ReadString('\n')
	m.must(err)
	port = strings.TrimSpace(port)
	m.untilHeard("127.0.0.1:"+port, "HELLO")
	return port
}

func shout(address, text string) string {
	conn, err := net.Dial("tcp", address) //nolint:noctx // on loopback
	if err != nil {
		return "closed"
	}
	defer conn.Close() //nolint:errcheck // all is read
	_, _ = io.WriteString(conn, text)
	_ = conn.(*net.TCPConn).CloseWrite()
	reply, _ := io.ReadAll(conn)
	return string(reply)
}

func (m machine) untilHeard(address, want string) {
	m.t.Helper()
	eventually(m.t, want+" from "+address, func() bool { return shout(address, "hello") == want })
}

func TestAConfinedServerIsOnLoopbackWhileItListens(t *testing.T) {
	m := newMachine(t)
	port := m.startShouter()
	m.untilHeard("[::1]:"+port, "HELLO")
	m.untilHeard("127.0.0.2:"+port, "closed")
	if long := strings.Repeat("a", 1<<22); shout("127.0.0.1:"+port, long) != strings.ToUpper(long) {
		t.Error("a long stream was cut")
	}
	shout("127.0.0.1:"+port, "bye")
	m.untilHeard("127.0.0.1:"+port, "closed")
}

func TestOnlyItsOwnSessionReachesAServer(t *testing.T) {
	m := newMachine(t)
	port := m.startShouter("--session=one")
	client := `python3 -c 'import socket; s = socket.create_connection(("localhost", ` + port + `)); s.send(b"hi"); s.shutdown(1); assert s.recv(2) == b"HI"'`
	m.succeeds(m.confined(client, "--session=one"))
	if status, output := m.outcome(m.confined(client, "--session=two")); status == 0 || !strings.Contains(output, "`# grant: port "+port+"`") {
		t.Errorf("another session ended with %d: %s", status, output)
	}
}

func TestALocalServiceTakesItsPinOrAGrant(t *testing.T) {
	m := newMachine(t)
	serve := func() (address, port string) {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		t.Cleanup(server.Close)
		return server.URL, server.URL[strings.LastIndexByte(server.URL, ':')+1:]
	}
	named, namedPort := serve()
	later, laterPort := serve()
	judge, judgePort := serve()
	m.configure("[judge.llm]\nbase_url = '" + judge + "'")
	fixture.At(t, m.project).Put("A="+named+"\nB="+judge, ".env")
	get := func(address string) string {
		return `python3 -c 'import urllib.request as u; u.urlopen("` + address + `")'`
	}
	m.succeeds(m.confined(get(named), "--services"))
	m.succeeds(m.confined(get(later), "--grant=port "+laterPort))
	fixture.At(t, m.project).Put("A="+later, ".env")
	for _, c := range []struct{ script, flag, want string }{
		{get(named), "--registries", "`# grant: port " + namedPort + "`"},
		{get(later), "--services", "`# grant: port " + laterPort + "`"},
		{get(judge), "--services", "a judge or an agent uses"},
		{get(judge), "--grant=port " + judgePort, "a judge or an agent uses"},
		{`python3 -c 'import socket; socket.create_server(("127.0.0.1", ` + namedPort + `))'`, "--services", "already in use"},
		{get("https://api.invalid/"), "--registries", "`# grant: host api.invalid`"},
	} {
		if status, output := m.outcome(m.confined(c.script, c.flag)); status == 0 || !strings.Contains(output, c.want) {
			t.Errorf("%s with %s ended with %d: %s", c.script, c.flag, status, output)
		}
	}
}

// privateMirror serves a package named tiny to npm and to pip, for the password "hidden".
func privateMirror(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != "hidden" && r.Header.Get("Authorization") != "Bearer hidden" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	const manifest = `{"name":"tiny","version":"1.0.0"}`
	switch r.URL.Path {
	case "/npm/tiny":
		fmt.Fprintf(w, `{"name":"tiny","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"tiny","version":"1.0.0","dist":{"tarball":"https://%s/npm/tiny.tgz"}}}}`, r.Host)
	case "/npm/tiny.tgz":
		packed := gzip.NewWriter(w)
		archive := tar.NewWriter(packed)
		_ = archive.WriteHeader(&tar.Header{Name: "package/package.json", Mode: 0o644, Size: int64(len(manifest))})
		_, _ = io.WriteString(archive, manifest)
		_, _ = archive.Close(), packed.Close()
	case "/pip/simple/tiny/":
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, `<a href="/pip/files/tiny-1-py3-none-any.whl">tiny</a>`)
	case "/pip/files/tiny-1-py3-none-any.whl":
		archive := zip.NewWriter(w)
		for name, text := range map[string]string{
			"tiny.py": "", "tiny-1.dist-info/RECORD": "", "tiny-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
			"tiny-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n",
		} {
			file, _ := archive.Create(name)
			_, _ = io.WriteString(file, text)
		}
		_ = archive.Close()
	default:
		http.NotFound(w, r)
	}
}

func TestInstallsUseAMirrorWhoseCredentialsStayOutside(t *testing.T) {
	m := newMachine(t)
	secure, plain := httptest.NewTLSServer(http.HandlerFunc(privateMirror)), httptest.NewServer(http.HandlerFunc(privateMirror))
	defer secure.Close()
	defer plain.Close()
	home := fixture.At(t, m.home)
	home.Put(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})), "mirror.crt")
	home.Put(fmt.Sprintf("registry=%s/npm/\n//%s/npm/:_authToken=hidden\ncafile=%s/mirror.crt\naudit=false\nupdate-notifier=false\n", secure.URL, secure.Listener.Addr(), m.home), ".npmrc")
	fixture.At(t, m.project).Put(`{"name":"a"}`, "package.json")

	m.succeeds(m.unconfined("npm install tiny && mv package-lock.json unguarded.json && rm -r node_modules ~/.npm"))
	cmd := m.confined(`npm install && cmp package-lock.json unguarded.json &&
		python3 -m venv .venv && .venv/bin/pip install --disable-pip-version-check tiny && .venv/bin/python -c 'import tiny' &&
		! { env; cat ~/.npmrc; } | grep 'hid''den'`, "--registries")
	cmd.Env = append(cmd.Env, "PIP_INDEX_URL=http://me:hidden@"+plain.Listener.Addr().String()+"/pip/simple")
	m.succeeds(cmd)
	home.Put("[global]\n# index-url = http://me:hidden@old.example\nindex-url = http://me:hidden@"+plain.Listener.Addr().String()+"/pip/simple\n", ".config/pip/pip.conf")
	m.succeeds(m.confined(`.venv/bin/pip download --disable-pip-version-check --no-cache-dir tiny && ! grep 'hid''den' ~/.config/pip/pip.conf`, "--registries"))
	if status, output := m.outcome(m.confined("npm view tiny --fetch-retries=0 --prefer-online --cache=$TMPDIR/empty")); status == 0 {
		t.Errorf("unknown code reached the mirror: %s", output)
	}
}

func TestARequestToTheSessionsOwnServerNeedsNoQuestion(t *testing.T) {
	m := guarded(t)
	own, foreign := m.startShouter("--session=one"), m.startShouter("--session=two")
	for command, want := range map[string]bool{
		"curl -d a localhost:" + own:                                true,
		"curl -X DELETE localhost:" + own + "/a":                    true,
		"curl -d a localhost:" + foreign:                            false,
		"curl -d a localhost:" + own + " localhost:" + foreign:      false,
		"curl -d a localhost:" + own + "; touch ../outside/new.txt": false,
	} {
		hook := m.command(nil, "stile", "hook", "claude")
		hook.Stdin = strings.NewReader(fmt.Sprintf(
			`{"hook_event_name":"PreToolUse","session_id":"one","cwd":%q,"permission_mode":"default","tool_name":"Bash","tool_use_id":"a","tool_input":{"command":%q}}`, m.project, command))
		if reply := m.succeeds(hook); strings.Contains(reply, `"permissionDecision":"allow"`) != want {
			t.Errorf("%s: %s", command, reply)
		}
	}
}
