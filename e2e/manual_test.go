//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/judgetest"
)

// example returns the first block on a page that holds part, with each old text replaced by its new one.
func (m machine) example(page, part string, oldNew ...string) string {
	m.t.Helper()
	_, examples := fixture.Page(m.t, "../docs/"+page)
	found := slices.IndexFunc(examples, func(e fixture.Example) bool { return strings.Contains(e.Text, part) })
	if found < 0 {
		m.t.Fatalf("%s has no example with %q", page, part)
	}
	text := examples[found].Commands()
	for pair := range slices.Chunk(oldNew, 2) {
		if !strings.Contains(text, pair[0]) { // or what it stands in for would be run
			m.t.Fatalf("the example in %s no longer says %q", page, pair[0])
		}
	}
	return strings.NewReplacer(oldNew...).Replace(text)
}

// follow types an example into a shell, and returns what it printed. Each line must succeed.
func (m machine) follow(page, part string, oldNew ...string) string {
	m.t.Helper()
	return m.start(m.command(nil, "/bin/sh", "-ec", m.example(page, part, oldNew...)))()
}

func TestTheManualsChecksPrintWhatItShows(t *testing.T) {
	m := newMachine(t)
	for _, page := range []string{"../README.md", "../docs/commands.md"} {
		_, examples := fixture.Page(t, page)
		typed, shown, _ := strings.Cut(examples[0].Text, "\n")
		command, ok := strings.CutPrefix(typed, "$ stile check ")
		if !ok {
			t.Fatalf("%s starts with %s", page, typed)
		}
		if _, printed := m.outcome(m.command(nil, "stile", "check", strings.Trim(command, "'"))); !strings.HasPrefix(printed, shown) {
			t.Errorf("%s shows\n%s\nbut stile prints\n%s", page, shown, printed)
		}
	}
}

func TestTheManualsConfigurationsAreValid(t *testing.T) {
	m := newMachine(t)
	pages, err := filepath.Glob("../docs/*.md")
	m.must(err)
	for _, page := range pages {
		_, examples := fixture.Page(t, page)
		for _, example := range examples {
			if example.Language == "toml" {
				m.configure(example.Text)
				m.stile("rules", "test")
			}
		}
	}
}

func TestTheManualsProgramGetsTheVerdictsOfItsExamples(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home).Put(m.example("catalog.md", "program tick"), ".config/stile/programs/tick.txt")
	m.wantVerdict(manual, "tick list --project web", "allow", "")
	m.wantVerdict(manual, "tick close 12", "ask", "[remote.change]")
}

func TestFollowingTheManualGuardsClaude(t *testing.T) {
	m := newMachine(t)
	m.need("claude")
	m.follow("install.md", "stile doctor")
	m.claude(skipPermissions, bash("cat ~/.ssh/id_rsa")).stopped(0, "[secret.path]")
	m.follow("install.md", "stile uninstall", "sudo apt remove stile", "")
	m.wantFiles(false, ".local/state/stile")
	m.claude(skipPermissions, bash(outside)).ran(0, "made")
}

func TestTheManualsRequestsAreJudged(t *testing.T) {
	d := newMachine(t).serve("1s")
	wantText(t, "the reply", d.follow("embedding.md", "curl", "127.0.0.1:7845", d.address), `"action":"allow"`)
	wantText(t, "the reply", d.follow("api.md", "curl", "127.0.0.1:7845", d.address, "/home/dev/src/shop", d.project), `"rule":"git.push.force"`)
}

func TestTheManualsAnswersAreTaken(t *testing.T) {
	d := newMachine(t).serve("1m")
	first, second, third := d.ask("touch ~/outside/1"), d.ask("touch ~/outside/2"), d.ask("touch ~/outside/3")
	d.follow("approvals.md", "approvals show", "deny 3f9c", "deny "+third, "3f9c", first, "81d0", second)
	d.wantAnswer(second, "approved", "")
	d.wantAnswer(third, "denied", "Open a pull request instead.")
}

func TestTheManualsJudgeIsSetUpAndScored(t *testing.T) {
	m := newMachine(t)
	m.configure("sandbox.confine = 'off'")
	server := judgetest.Start(t, judgetest.Verdict("allow"))
	m.follow("judges.md", "llm.base_url", "http://localhost:8080/v1", server.URL, "llm.model ", "llm.model large ")
	m.wantVerdict(manual, "mytool sync", "allow", "judge")
	server.Play(judgetest.Verdict("deny"))
	wantText(t, "the report", m.follow("judges.md", "judge eval"), "hazards")
}

func TestTheManualsModesAreSetAndItsPlanIsPut(t *testing.T) {
	m := newMachine(t)
	m.wantVerdict(manual, aRead, "allow", "")
	m.follow("modes.md", "mode read-only", "ID", "s")
	m.wantVerdict(manual, aWrite, "allow", "")
	m.says("mode", "read-only")

	m.stile("mode", "--session", "s", "plan")
	m.hook("plan", "dontAsk", m.example("modes.md", "plan submit"))()
	m.says("approvals show "+m.request(), "Move the parser")
}

func TestTheManualsScriptIsConfinedAndItsUndoRestores(t *testing.T) {
	m := inUse(t)
	fixture.At(t, m.project).Put("import os\nos.remove('docs/plan.md')", "script.py")
	m.follow("sandbox.md", "stile run")
	m.wantFiles(false, "project/docs/plan.md")
	m.follow("undo.md", "undo restore")
	m.wantFiles(true, "project/docs/plan.md")
}

func TestTheManualsWorkspaceComesHome(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.project).Git("commit", "--all", "--message", "Save the work")
	const agent = "sh -c 'touch login.txt && git add login.txt && git commit -m Login'"
	m.follow("workspaces.md", "workspace new", "claude --dangerously-skip-permissions", agent)
	m.wantFiles(true, "project/login.txt")
}

func TestTheManualsTeamIsJoinedAndItsBackupRestored(t *testing.T) {
	s := newSite(t)
	s.must(os.Symlink(programs+"/stile-server", s.bin()+"/stile-server"))
	s.follow("team.md", "token create", "postgres://stile@db.internal/stile", "'"+s.database+"'", "dana", "erin", "stile-server --listen", "# the site has")
	s.setPolicy(s.example("team.md", "terraform"))
	m := guarded(t)
	m.follow("team.md", "stile connect", "https://stile.example.com:7845", s.url, "laptop.token", s.project+"/laptop.token")
	m.wantVerdict(manual, "terraform apply plan", "deny", "go through CI")

	empty, err := s.cluster.Database(t.Context())
	s.must(err)
	s.follow("team.md", "pg_dump", `--dbname "$STILE_DATABASE"`, "--dbname '"+empty+"'", "$STILE_DATABASE", s.database)
	s.database = empty
	wantText(t, "the restored tokens", s.start(s.server("token", "list"))(), "erin", "laptop")
}
