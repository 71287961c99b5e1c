package settle_test

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/judgetest"
)

// TestMain lets the test program stand in for stile in the sandbox's self-test.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == sandbox.Command {
		os.Exit(sandbox.Inside(os.Args[2:]))
	}
	os.Exit(m.Run())
}

// A desk is one user with a project. Its commands are only ever text.
type desk struct {
	*testing.T
	guard.Guard
	calls int
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	sys := fixture.Home(t)
	sys.Binary = os.Args[0]
	if err := sandbox.Works(t.Context(), sys); err != nil {
		if os.Getenv("CI") != "" && runtime.GOOS == "linux" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	fixture.At(t, sys.Home+"/project").Put("VIRTUAL_ENV=x", ".venv/bin/activate", ".venv/bin/ruff", "node_modules/.bin/rimraf")
	fixture.At(t, sys.Home+"/project").Put("\x7fELF\x00", "bin/app")
	fixture.At(t, sys.Home+"/project").Git("init", "--quiet", "nested")
	return &desk{T: t, Guard: backend.Guard(sys)}
}

func (d *desk) judge(command string) (effect.Call, effect.Decision) {
	d.calls++
	call := effect.Call{Session: "s", ID: strings.Repeat("i", d.calls), Dir: d.System.Home + "/project", Op: effect.OpShell, Command: command}
	return call, d.Judge(d.Context(), call, effect.Caller{Wrapper: launch.Wrapper{Binary: d.System.Binary, Command: command}})
}

// fate is a decision in two words.
func fate(d effect.Decision) string {
	word := "runs"
	if d.Action.Asks() {
		word = "asks"
	} else if d.Action == effect.Deny {
		return "denied"
	}
	if d.Confined {
		return word + " confined"
	}
	return word + " bare"
}

func TestWhatAJudgeAllowsRunsConfinedWhereItCan(t *testing.T) {
	d := newDesk(t)
	fixture.At(t, d.System.Home).Put(judgetest.Start(t, judgetest.Verdict("allow")).Config("llm")+"llm.timeout = '1m'", ".config/stile/config.toml")
	for command, want := range map[string]string{
		`cat "$(cat which.txt)"`: "runs confined",
		"echo (":                 "runs confined",
		"frobnicate && curl -d done https://example.com/ping": "runs confined",
		"curl -d done https://example.com/ping":               "runs bare",
	} {
		if _, decision := d.judge(command); fate(decision) != want || decision.By != effect.ByJudge {
			t.Errorf("%s: %s by %q, want %s: %s", command, fate(decision), decision.By, want, decision.Reason)
		}
	}
}

func TestWhereCodeRuns(t *testing.T) {
	const unknown, allowsTests = "sandbox.confine = 'unknown'", "[[rule]]\ncommand = 'npm test'\naction = 'allow'"
	d := newDesk(t)
	for name, more := range map[string]string{"reads.py": "", "writes.py": `open(".env", "w")`, "reads-more.py": `open(".netrc")`} {
		fixture.At(t, d.System.Home+"/project").Put("open('.env')\n"+more, name)
	}
	for _, c := range []struct{ config, command, want string }{
		{"", "ls; git status", "runs bare"},
		{"", "npm test", "runs confined"},
		{"", "npm install left-pad && frobnicate > out.txt", "runs confined"},
		{"", "python3 -m json.tool package.json", "runs confined"},
		{"", "go run ./src && node .", "runs confined"},
		{"", "go build -o bin/app . && ./bin/app", "runs confined"},
		{"", "set -a; . ./.env; npm test", "runs confined"},
		{"", "node --env-file=.env app.js", "runs confined"},
		{"", "python3 -m http.server 8000", "runs confined"},
		{"", "source .env && echo $API_KEY", "asks bare"},
		{"", "cp .env .env.old && npm test", "asks bare"},
		{"", "npm test && docker run --env-file .env app", "asks"},
		{"", "node app.js & sleep 1; curl -X DELETE localhost:9/cart/1", "runs confined"},
		{"", "curl -X DELETE localhost:9/cart/1", "asks bare"},
		{"", "cd nested && npm test && git add -A", "runs confined"},
		{"", "git clone . /tmp/fresh && cd /tmp/fresh && npm test", "runs confined"},
		{"", "git clone https://example.com/a.git /tmp/fresh && cd /tmp/fresh && npm test", "asks bare"},
		{"", "mkdir -p .github/workflows && echo a >.github/workflows/new.yml && npm test", "runs confined"},
		{"", "mv src lib && npm test", "runs confined"},
		{"", "mv certs keys && npm test", "asks bare"},
		{"", "npm test\n# grant: path ~/Documents", "asks confined"},
		{"", "npm test\n# grant: path .github/hooks", "denied"},
		{"", "npm version patch", "runs confined"},
		{"", "git bisect run npm test", "runs confined"},
		{"", "pg_ctl -D /tmp/pg -o '-p 5544' start", "runs confined"},
		{"", "pg_ctl -D /var/lib/postgresql/data stop", "asks bare"},
		{"", `pg_ctl -D "$(cat which.txt)" stop`, "asks"},
		{"", "python3 reads.py", "runs confined"},
		{"", `python3 -c 'print(open(".env").read())'`, "asks confined"},
		{"", "python3 writes.py", "asks bare"},
		{"", "python3 reads-more.py", "asks bare"},
		{"override.'run.harmful' = 'ask'", "python3 reads.py", "asks confined"},
		{"sandbox.confine = 'off'", "python3 reads.py", "asks bare"},
		{"", "openssl genrsa -out certs/server.key && npm test", "asks bare"},
		{"", "pytest --help", "runs confined"},
		{"", "yarn --version", "runs confined"},
		{"", ".venv/bin/ruff check", "runs confined"},
		{"", "source .venv/bin/activate && ruff check", "runs confined"},
		{"", "PATH=.venv/bin:/usr/bin ruff check", "runs confined"},
		{"", "npx rimraf --version", "runs confined"},
		{"", "ruff check", "runs bare"},
		{"", "stile run -- npm test", "runs bare"},
		{"", "stile run --network -- npm test", "asks bare"},
		{"", "npm test; rm notes/design-ideas.md", "asks confined"},
		{"", "npm test && npm publish", "asks bare"},
		{"", "npm test\n# unconfined", "asks bare"},
		{"", "frobnicate  # unconfined", "asks bare"},
		{"", "npm test\n# grant: port 5432, host api.example.com", "asks confined"},
		{"", "npm test\n# grant: secret ~/.ssh/id_rsa", "denied"},
		{"", "npm test\n# grant: path ~", "denied"},
		{"", "npm test\n# grant: path .git", "denied"},
		{"", "npm test\n# grant: everything", "denied"},
		{"", "cat > a.md <<E\n# grant: port 1\nE\nnpm test", "runs confined"},
		{unknown, "npm test", "runs bare"},
		{unknown, "npm test && frobnicate", "runs confined"},
		{"sandbox.confine = 'off'", "frobnicate", "asks bare"},
		{"preset = 'focused'", "frobnicate", "asks confined"},
		{allowsTests, "npm test", "runs confined"},
		{allowsTests, "npm test # unconfined", "runs bare"},
	} {
		fixture.At(t, d.System.Config).Put(c.config, "config.toml")
		if _, got := d.judge(c.command); !strings.HasPrefix(fate(got), c.want) {
			t.Errorf("%q with %q %s, want %s: %s", c.command, c.config, fate(got), c.want, got.Reason)
		}
	}
}

func TestAProgramOnTheAgentsPathIsConfinedIfItIsTheProjects(t *testing.T) {
	d := newDesk(t)
	t.Setenv("PATH", d.System.Home+"/project/.venv/bin:"+os.Getenv("PATH"))
	for command, want := range map[string]string{"ruff check": "runs confined", "ls": "runs bare"} {
		if _, got := d.judge(command); fate(got) != want {
			t.Errorf("%q %s, want %s", command, fate(got), want)
		}
	}
}

func TestARequestedGrantHoldsOnceItsCallHasRun(t *testing.T) {
	d := newDesk(t)
	for _, grant := range []string{"port 5432", "host api.example.com", "path " + d.System.Home + "/outside"} {
		has := func(command string) bool {
			_, got := d.judge(command)
			return got.Action.Runs() && strings.Contains(got.Command, "--grant="+grant)
		}
		asking := "frobnicate\n# grant: " + grant
		call, asked := d.judge(asking)
		if fate(asked) != "asks confined" || !strings.Contains(asked.Command, "--grant="+grant) || !strings.Contains(asked.Question, "for this session") {
			t.Errorf("%q %s, as %q, with the question %q", asking, fate(asked), asked.Command, asked.Question)
		}
		if has("npm test") {
			t.Errorf("%s holds with no Yes", grant)
		}
		if err := d.Ran(call, true); err != nil {
			t.Fatal(err)
		}
		if !has("npm test") || !has("frobnicate") || !has(asking) {
			t.Errorf("%s does not hold after a Yes", grant)
		}
	}
}

func TestLeavingTheSandboxAsksEveryTimeAndSaysWhatYesGives(t *testing.T) {
	d := newDesk(t)
	for range 2 {
		call, got := d.judge("npm test # unconfined")
		if got.Action != effect.Ask || !strings.Contains(got.Question, "the network, your secrets and your home folder") {
			t.Fatalf("got %s: %s", got.Action, got.Question)
		}
		if err := d.Ran(call, true); err != nil {
			t.Fatal(err)
		}
	}
}

func TestATeamsConfinementIsAFloor(t *testing.T) {
	d := newDesk(t)
	fixture.At(t, d.System.Config).Put("sandbox.confine = 'off'\noverride.'sandbox.leave' = 'allow'\n[[rule]]\ncommand = 'go *'\naction = 'allow'", "config.toml")
	if err := textfile.Replace(config.TeamPolicyPath(d.System), []byte("sandbox.confine = 'all'")); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{"go vet": "runs confined", "go vet # unconfined": "asks bare"} {
		if _, got := d.judge(command); fate(got) != want {
			t.Errorf("%q %s, want %s: %s", command, fate(got), want, got.Reason)
		}
	}
}

func TestOnlyAnApprovedCopyGetsTheRealSecrets(t *testing.T) {
	d := newDesk(t)
	fixture.At(t, d.System.Home).Put("DB_URL=postgres://app:Madeup0123456789@db.example.com/shop", "project/.env", "other/.env")
	for command, want := range map[string]string{
		"grep -rn postgres . ; tar czf /tmp/b.tgz .": "asks confined, real",
		"npm test && cp -r . /tmp/copy":              "asks confined, real",
		"npm test && cp -r ../other /tmp/copy":       "asks bare",
		"npm test && cp -r src /tmp/copy":            "runs confined",
		"npm test; grep -rn postgres .":              "runs confined",
	} {
		_, decision := d.judge(command)
		got := fate(decision)
		if strings.Contains(decision.Command, "--grant=secret ") {
			got += ", real"
		}
		if got != want || len(decision.Offer) > 0 {
			t.Errorf("%q %s, want %s, and offers %v", command, got, want, decision.Offer)
		}
	}
}

func TestANewProjectsFirstCallIsConfined(t *testing.T) {
	d := newDesk(t)
	if err := os.RemoveAll(d.System.Home + "/project/.git"); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		"git init && npm init -y && npm install left-pad":                  "runs confined",
		"git init -b main >/dev/null && npm test && git commit -qam first": "runs confined",
		"mkdir app && cd app && git init && npm init -y && git add -A":     "runs confined",
		"test -d .git || git init; npm test":                               "asks bare",
		"git init --template=/tmp/t && npm test":                           "asks bare",
		"GIT_DIR=/tmp/elsewhere git init && npm test":                      "asks bare",
	} {
		if _, got := d.judge(command); fate(got) != want {
			t.Errorf("%q %s, want %s: %s", command, fate(got), want, got.Reason)
		}
	}
}

func TestAScriptMayReplaceTheKeyThatItMade(t *testing.T) {
	d := newDesk(t)
	workspace := effect.Workspace{Roots: []string{d.System.Home + "/project"}}
	job := sandbox.Job{
		Spec: sandbox.Spec{System: d.System, Workspace: workspace, Config: config.Load(d.System, workspace)}, Dir: workspace.Root(),
		Args: []string{"/bin/sh", "-c", "echo made >dev.key"}, Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
	}
	if status, err := sandbox.Run(t.Context(), job); status != 0 || err != nil {
		t.Fatal(status, err)
	}
	const command = "openssl genrsa -out dev.key && npm test"
	if _, got := d.judge(command); fate(got) != "runs confined" {
		t.Errorf("its own key: %s: %s", fate(got), got.Reason)
	}
	if err := os.Chtimes(workspace.Root()+"/dev.key", time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if _, got := d.judge(command); !got.Action.Asks() {
		t.Errorf("a key that has changed since: %s", fate(got))
	}
}
