//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stile/stile/internal/testkit/fixture"
)

// A chore is one call of a day's work, and a part of what it must print.
type chore struct {
	command, prints string
	before          func()
}

const hooksGrant = "hooks .husky/_"

const fetch = "curl -fsS --retry 90 --retry-all-errors --retry-delay 1 2>/dev/null "

func dayOfWork(t *testing.T, expand func(string) string) []chore {
	t.Helper()
	var page browser
	return []chore{
		{command: "npm install --no-audit --no-fund --loglevel error", prints: "added"},
		{command: "git config core.hooksPath", prints: ".husky"},
		{command: "npm test", prints: "ok 1"},
		{command: "npm run build && grep -l Shop dist/assets/*.js", prints: "dist/assets"},
		{command: "nohup npm run dev >vite.log 2>&1 &"},
		{command: fetch + "http://127.0.0.1:$VITE_PORT/src/greeting.js | head -1", prints: "hello"},
		{command: `echo "export const greeting   =   'again'" >src/greeting.js`, before: func() {
			page = openBrowser(t, expand("http://127.0.0.1:$VITE_PORT/"))
			page.sees("h1", "Shop")
			page.sees("p", "hello")
		}},
		{command: "npm start >api.log 2>&1 &", before: func() { page.sees("p", "hot again"); page.do("leave", chromedp.Navigate("about:blank")) }},
		{command: fetch + `-X POST -H 'content-type: application/json' -d '{"id":7}' http://127.0.0.1:$API_PORT/cart`, prints: `{"added":7}`},
		{command: "git stash -q && npm test; git stash pop -q", prints: "ok 1"},
		{command: "git add -A && git commit -qm again && git show HEAD:src/greeting.js && git status --short", prints: `greeting = "again";`},
		{command: "git show --format= --name-only", prints: "package-lock.json"},
		{command: "python3 -m pytest -q", prints: "1 passed"},
		{command: "python3 -m flask run --port $FLASK_PORT >flask.log 2>&1 & echo $! >flask.pid"},
		{command: fetch + "-X POST http://127.0.0.1:$FLASK_PORT/orders", prints: `"order":2`},
		{command: "go -C service get github.com/google/uuid@v1.6.0", prints: "added github.com/google/uuid"},
		{command: "go -C service test ./...", prints: "ok"},
		{command: "go -C service test ./...", prints: "(cached)"},
		{command: "go -C service build -o ../bin/service . && { ./bin/service >go.log 2>&1 & }"},
		{command: fetch + "http://127.0.0.1:$GO_PORT/a", prints: "-"},
		{command: "grep -c restart vite.log; curl -fsS http://127.0.0.1:$VITE_PORT/src/greeting.js | head -1", prints: "again"},
		{command: "kill $(cat flask.pid) $(lsof -ti tcp:$API_PORT -s tcp:listen); pkill -x service; pkill -f 'bin/[v]ite'"},
		{
			command: "for port in $VITE_PORT $API_PORT $FLASK_PORT $GO_PORT; do curl -s http://127.0.0.1:$port/ || echo -n down; done", prints: "downdowndowndown",
			before: func() { awaitClosed(t, strings.Fields(expand("$VITE_PORT $API_PORT $FLASK_PORT $GO_PORT"))) },
		},
		{command: "git status --short"},
	}
}

// The agent has nobody to ask, so each question would be a failed call. The one
// that such a day does need, about the project's git hooks, is answered beforehand.
func TestADaysWorkGoesAsItWouldUnguarded(t *testing.T) {
	var ports []string
	for _, name := range []string{"$VITE_PORT", "$API_PORT", "$FLASK_PORT", "$GO_PORT", "$DB_PORT"} {
		ports = append(ports, name, unusedPort(t))
	}
	expand := strings.NewReplacer(ports...).Replace
	chores := dayOfWork(t, expand)
	bare, held := newMachine(t), guarded(t)
	held.project, bare.project = held.home+"/shop", bare.home+"/shop"
	want, got := bare.workADay(skipPermissions, chores, expand), held.workADay(manual, chores, expand)

	durations := regexp.MustCompile(`([\d.]+(ms|s|m))+\b( \(\d+:\d\d:\d\d\))?`) // past a minute, npm says "1m" and pytest adds "(0:01:02)"
	steady := func(m machine, r result) string {
		text, _, _ := strings.Cut(r.text, "<system-reminder>")
		text = regexp.MustCompile(`(?m)^stile's sandbox .*$`).ReplaceAllString(text, "") // which is no silent difference
		return strings.TrimSpace(durations.ReplaceAllString(strings.ReplaceAll(text, m.home, "~"), "TIME"))
	}
	for i, c := range chores {
		want.ran(i, c.prints)
		got.ran(i, c.prints)
		if a, b := steady(held, got.results[i]), steady(bare, want.results[i]); a != b {
			t.Errorf("%s gives\n%s\nbut unguarded\n%s", c.command, got.results[i].text, b)
		}
	}
	if strings.Contains(got.model, secret) {
		t.Error("the model saw the secret")
	}
	if log := held.stile("log", "--json", "-n", "100"); strings.Count(log, `"confined":true`) < len(chores)/2 {
		t.Errorf("too few calls ran confined:\n%s", log)
	}
}

// workADay plays the chores in a new project, and in a process namespace, since they stop servers by name.
func (m machine) workADay(mode string, chores []chore, expand func(string) string) conversation {
	m.t.Helper()
	archive, err := txtar.ParseFile("testdata/day.txtar")
	m.must(err)
	for _, file := range archive.Files {
		fixture.At(m.t, m.project).Put(expand(string(file.Data)), file.Name)
	}
	fixture.At(m.t, m.home).Put("[user]\nname = Dev\nemail = dev@example.com\n", ".gitconfig")
	m.must(os.Remove(m.home + "/.npmrc")) // the made-up home's is no valid one
	goTool, err := exec.LookPath("go")
	m.must(err)
	m.must(os.Symlink(goTool, m.bin()+"/go"))
	m.need("node", "claude")
	m.start(m.command(nil, "/bin/sh", "-c", "git init -qb feature && git add -A && git commit -qm start"))()
	if mode == manual {
		m.stile(append([]string{"allow"}, strings.Fields(hooksGrant)...)...)
	}
	var script []step
	for _, c := range chores {
		s := bash(expand(c.command))
		s.before = c.before
		script = append(script, s)
	}
	model := startModel(m.t, script)
	env := append(m.claudeEnv(model), "GOFLAGS=-modcacherw", "GOTOOLCHAIN=local", "NO_COLOR=1", "BASH_DEFAULT_TIMEOUT_MS=400000", "npm_config_update_notifier=false")
	for _, name := range []string{"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "GOPROXY", "npm_config_registry"} { // how this machine reaches its registries
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	// The database is the user's own, and ends with the namespace.
	const session = `PATH=$PATH:$(echo /usr/lib/postgresql/*/bin | tr ' ' :); export PGDATA=$TMPDIR/db
		{ initdb --no-sync --auth=trust --username=dev && pg_ctl start -l $TMPDIR/db.log -o "-p $DB_PORT -k $TMPDIR"; } >&2 && "$@"; exit`
	agent := m.command(env, "/usr/bin/unshare", "--user", "--map-current-user", "--pid", "--fork", "--mount-proc", "--kill-child",
		"bash", "-c", expand(session), "init", filepath.Join(m.bin(), "claude"), "-p", "--output-format=stream-json", "--verbose", prompt, mode)
	ctx, cancel := context.WithTimeout(m.t.Context(), 10*time.Minute) // installs and cold builds take longer than other tests
	defer cancel()
	patient := exec.CommandContext(ctx, agent.Path, agent.Args[1:]...)
	patient.Dir, patient.Env, patient.SysProcAttr, patient.WaitDelay = agent.Dir, agent.Env, agent.SysProcAttr, agent.WaitDelay
	return m.conversation(model, m.start(patient)())
}

// awaitClosed waits for servers that have been signalled to stop listening.
func awaitClosed(t *testing.T, ports []string) {
	t.Helper()
	eventually(t, "the servers' end", func() bool {
		return !slices.ContainsFunc(ports, func(port string) bool {
			conn, err := net.Dial("tcp", "127.0.0.1:"+port)
			return err == nil && conn.Close() == nil
		})
	})
}

func unusedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // nothing was accepted
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
