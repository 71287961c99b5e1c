//go:build e2e

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	secrets "github.com/stile/stile/internal/sys/secret"

	"github.com/stile/stile/internal/testkit/fixture"
)

// paused starts a confined script, and holds it between its two parts until resume is called.
func (m machine) paused(first, second string) (resume func() (output string)) {
	m.t.Helper()
	cmd := m.confined(first + "\necho paused; read -r _\n{\n" + second + "\n} 2>&1")
	in, err := cmd.StdinPipe()
	m.must(err)
	out, err := cmd.StdoutPipe()
	m.must(err)
	cmd.Stderr = cmd.Stdout
	m.must(cmd.Start())
	lines := bufio.NewReader(out)
	if line, _ := lines.ReadString('\n'); line != "paused\n" {
		m.t.Fatalf("the script said %q", line)
	}
	return func() string {
		m.must(in.Close())
		rest, _ := io.ReadAll(lines)
		_ = cmd.Wait()
		return string(rest)
	}
}

// until is the start of a script that waits for a condition, and ends if that takes a minute.
func until(condition string) string {
	return "until { " + condition + "; } &>/dev/null; do ((SECONDS < 60)) || exit; sleep .1; done; "
}

func (m machine) wantOutput(output string, want ...string) {
	m.t.Helper()
	for _, text := range want {
		if !strings.Contains(output, text) {
			m.t.Errorf("%q is not in:\n%s", text, output)
		}
	}
	if strings.Contains(output, secret) {
		m.t.Errorf("the secret is in:\n%s", output)
	}
}

func TestCachesPersistPrivatelyAndSideBySide(t *testing.T) {
	m := newMachine(t)
	const put = `cache=${XDG_CACHE_HOME:-~/.cache}; mkdir -p "$cache"; cd "$cache"; echo %[1]s >%[1]s`
	resume := m.paused(fmt.Sprintf(put, "first"), "echo more >>first; cat first")
	m.wantOutput(m.succeeds(m.confined(fmt.Sprintf(put, "second")+"; cat first")), "first")
	m.wantOutput(resume(), "first\nmore")
	m.wantOutput(m.succeeds(m.confined(fmt.Sprintf(put, "third")+"; cat first second")), "first\nmore\nsecond")
	m.wantFiles(false, ".cache/first", ".cache/second")
	m.project = m.home + "/outside"
	fixture.At(t, m.project).Git("init")
	m.succeeds(m.confined("test ! -e ${XDG_CACHE_HOME:-~/.cache}/first"))
}

func TestToolsKeepStateButInstallNothing(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home).Put("", ".cargo/bin/tool")
	m.succeeds(m.confined(`mkdir -p ~/.config/tool ~/.local/share/tool "$XDG_STATE_HOME/tool" ~/.cargo/registry && ! touch ~/.cargo/bin/new`, "--registries"))
	m.succeeds(m.confined("test -d ~/.config/tool", "--registries"))
	m.wantFiles(false, ".config/tool", ".local/share/tool", ".cargo/registry")
	m.onlyUnconfined("mkdir ~/.config/script")
}

func TestEnvFilesHaveStandIns(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.project).Put("PORT=3000\nAPI_KEY="+secret, ".env")
	const look = "cat .env; stat -c '%F %i %y' .env"
	first := m.succeeds(m.confined(look))
	m.wantOutput(first, "PORT=3000\nAPI_KEY=", "regular file", "`# grant: secret API_KEY`")
	m.wantOutput(m.succeeds(m.confined(look)), first)
	m.wantOutput(m.succeeds(m.confined("mkdir -p dist; cp .env dist/app.js")), "stand-in for API_KEY, which is now in ~/project/dist/app.js")
	m.wantOutput(m.succeeds(m.confined("tar czf all.tgz .env")), "~/project/all.tgz may hold those")
	m.wantOutput(m.succeeds(m.confined("cp .env "+m.temp())), "/.env may hold those")
	if output := m.succeeds(m.confined("true")); output != "" {
		t.Errorf("a command that reads no secret is told %q", output)
	}
	for grant, script := range map[string]string{"API_KEY": "cat .env", ".env": "cat .env", "API_TOKEN": "printenv API_TOKEN"} {
		m.wantOutput(m.succeeds(m.confined(script+" | tee got.txt", "--grant=secret "+grant)), secrets.Masked)
		m.succeeds(m.unconfined("grep -qF " + secret + " got.txt"))
	}
	m.onlyUnconfined("echo >>.env")
}

func TestGitInsideTakesNoStandInForAChange(t *testing.T) {
	m := newMachine(t)
	project := fixture.At(t, m.project)
	project.Put("API_KEY="+secret+"\n", ".env")
	project.Put("one\n", "notes.txt")
	project.Git("add", "-f", ".")
	project.Git("commit", "-m", "Add")
	m.succeeds(m.confined(`git diff --exit-code && test -z "$(git status --short -uno)" && echo two >notes.txt && ! git diff --quiet`))

	project.Put("API_KEY=Another0123456789\n", ".env")
	if output := m.succeeds(m.confined("git diff", "--session=one")); !strings.Contains(output, "+API_KEY=standin") || strings.Contains(output, secret) || strings.Contains(output, "Another") {
		t.Errorf("a change to the file is shown as %q", output)
	}
}

func TestOtherProjectsSecretsAreHidden(t *testing.T) {
	for _, project := range []string{"project", "code/org/app"} {
		m := newMachine(t)
		m.project = m.home + "/" + project
		fixture.At(t, m.project).Put("", "main.js")
		fixture.At(t, m.project).Git("init")
		m.succeeds(m.confined("true"))
		const seen, unseen = "far/a/b/c/d/seen", "src/example.com/org/unseen"
		names := []string{"sibling/.env", "sibling/.ssh/key", "sibling/api/.env.local", seen + "/.env", unseen + "/apps/web/config/.env", ".claude.json"}
		fixture.At(t, m.home).Put(secret, names...)
		fixture.At(t, m.home+"/"+seen).Git("init")
		fixture.At(t, m.home+"/"+unseen).Git("init")
		m.succeeds(m.unconfined("cd ~/" + seen + " && stile run -- true"))
		for _, name := range names {
			m.onlyUnconfined("cat ~/" + name)
		}
	}
}

func TestAnEnvFileAboveTheProjectHasStandIns(t *testing.T) {
	m := newMachine(t)
	m.project = m.home + "/code/app"
	fixture.At(t, m.home).Put("PORT=1\nKEY="+secret, "code/.env", "code/app/main.js", ".env")
	fixture.At(t, m.project).Git("init")
	m.wantOutput(m.succeeds(m.confined("cat ../.env && ! cat ~/.env")), "PORT=1\nKEY=standin")
}

func TestHardLinksToOutsideAreReadOnly(t *testing.T) {
	m := newMachine(t)
	m.succeeds(m.confined("true"))
	m.succeeds(m.unconfined("mkdir -p data node_modules/.pnpm; ln ~/outside/a.txt data/a; ln ~/.ssh/id_rsa data/b; " +
		"touch ~/stored own; ln ~/stored node_modules/.pnpm/a; ln own data/own"))
	m.onlyUnconfined("echo >>data/a")
	m.onlyUnconfined("cat data/b")
	m.onlyUnconfined("echo >>node_modules/.pnpm/a")
	m.succeeds(m.confined("echo >>data/own"))
}

func TestAReplacedPathIsGuardedAgain(t *testing.T) {
	const (
		standsIn = "grep -q PORT=2 .env && grep -q standin .env"
		mounted  = "grep -q /.mcp.json /proc/self/mountinfo"
	)
	for outside, c := range map[string]struct{ guarded, inside, want string }{
		"printf 'PORT=2\\nKEY=" + secret + "' >new; mv new .env": {standsIn, "cat .env", "PORT=2"},
		"mv .env old; sed s/1/2/ old >.env; rm old":              {standsIn, "cat .env", "PORT=2"},
		"echo PORT=2 >>.env":                                     {standsIn, "cat .env", "PORT=2"},
		"echo " + secret + " >~/new; mv ~/new ~/.claude.json":    {"! cat ~/.claude.json", "cat ~/.claude.json", "Permission denied"},
		"git clean -fdq; test -d .mcp.json":                      {mounted, "echo >.mcp.json", "Is a directory"},
		"git stash -uq; test -d .mcp.json":                       {mounted, "echo >.mcp.json", "Is a directory"},
		"git clean -fdxq":                                        {mounted, "rm -rf .mcp.json; echo >.mcp.json", "Is a directory"},
	} {
		m := newMachine(t)
		fixture.At(t, m.home).Put("PORT=1\nKEY="+secret, "project/.env", ".claude.json")
		resume := m.paused("", until(c.guarded)+c.inside)
		m.succeeds(m.unconfined("export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=dev; ! git status --short | grep mcp && { " + outside + "; }"))
		m.wantOutput(resume(), c.want)
		m.wantFiles(false, "project/.mcp.json", "project/.codex")
	}
}

func TestASecretThatIsMadeDuringARunIsGuarded(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.project).Put("", "apps/web/index.js")
	resume := m.paused("echo KEY=mine0123456789 >.env.test",
		until("grep -q standin apps/web/.env")+"cat apps/web/.env; echo PORT=2 >>.env.test; cat .env.test")
	fixture.At(t, m.project).Put("PORT=1\nKEY="+secret, "apps/web/.env")
	m.wantOutput(resume(), "PORT=1\nKEY=standin", "KEY=mine0123456789\nPORT=2")
}

func TestWhatConfinedCodeHasMadeStaysItsOwnUntilSomeoneChangesIt(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.project).Put("out/", ".gitignore")
	fixture.At(t, m.project).Put(secret, "users.key")
	const build = "rm -rf out && git init -q out/dep && echo mine >out/dev.key; : >>users.key; cat out/dev.key"
	m.succeeds(m.confined(build + "; git init -q kept"))
	m.succeeds(m.confined("grep mine out/dev.key && rm -r out"))
	m.onlyUnconfined("cat users.key")
	m.onlyUnconfined("touch kept/.git/new")
	m.succeeds(m.confined(build))
	m.wantOutput(m.succeeds(m.confined(`printf '[core]\nfsmonitor = true\n' >>out/dep/.git/config`)), "renamed ~/project/out/dep/.git")
	m.succeeds(m.unconfined("echo theirs >out/dev.key"))
	m.onlyUnconfined("cat out/dev.key")
}

func TestOnlyACommittedFixtureIsNoSecret(t *testing.T) {
	m := newMachine(t)
	project := fixture.At(t, m.project)
	project.Put("committed", "testdata/a.key", "testdata/edited.key", "deploy/a.key")
	project.Git("add", "-f", "testdata", "deploy")
	project.Put(secret, "testdata/edited.key", "testdata/untracked.key")
	m.succeeds(m.confined("cat testdata/a.key"))
	for _, name := range []string{"testdata/edited.key", "testdata/untracked.key", "deploy/a.key"} {
		m.onlyUnconfined("cat " + name)
	}
}

func TestTheSettingsOfShellsAndGitLackTheirSecrets(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home).Put("export MODE=dev\nexport OTHER_TOKEN='"+secret+"x'\n", ".bashrc")
	fixture.At(t, m.project).Git("remote", "add", "other", "https://dev:"+secret+"y@git.example.com/a.git")
	const finds = "grep -qF " + secret
	m.succeeds(m.confined(`. ~/.bashrc && test $MODE = dev && git remote get-url other | grep git.example.com`))
	m.onlyUnconfined(finds + " ~/.bashrc")
	m.onlyUnconfined(finds + " .git/config")
	m.succeeds(m.confined(finds+" ~/.bashrc", "--grant=secret OTHER_TOKEN"))
}

func TestWorkflowsOpenOnlyByAGrant(t *testing.T) {
	m := newMachine(t)
	const write = "echo >.github/workflows/ci.yml"
	m.succeeds(m.confined(write+" && ! mkdir .github/hooks", "--grant=path .github/workflows"))
	_, output := m.outcome(m.confined(write))
	m.wantOutput(output, "`# grant: path ", "/project/.github/workflows`")
}

func TestAnotherJobsSocketIsOfferedAsAGrant(t *testing.T) {
	m := newMachine(t)
	address := fmt.Sprintf("from socket import *\nimport sys\ns, name = socket(AF_UNIX), %q\n", m.temp()+"/app.sock")
	server := m.confined("python3 -c '"+address+"s.bind(name); s.listen(); print(flush=True); sys.stdin.read()'", "--session=one")
	in, err := server.StdinPipe()
	m.must(err)
	out, err := server.StdoutPipe()
	m.must(err)
	m.must(server.Start())
	_, err = out.Read(make([]byte, 1))
	m.must(err)
	_, output := m.outcome(m.confined(python(address+"s.connect(name)"), "--session=one"))
	m.must(errors.Join(in.Close(), server.Wait()))
	m.wantOutput(output, "`# grant: socket ")
}

func TestAProtectedSymlinkIsHeldInPlace(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.project).Put("{}", "agents/settings.json")
	fixture.At(t, m.project).Link("agents", ".claude")
	m.succeeds(m.confined("cat .claude/settings.json"))
	m.onlyUnconfined("echo >>.claude/settings.json")
	m.onlyUnconfined("rm .claude")
}

func TestAGrantOpensOneSocket(t *testing.T) {
	m := newMachine(t)
	m.must(os.Mkdir(m.temp()+"/claude-1", 0o755))
	for _, name := range []string{"/a", "/b", "/claude-1/c"} {
		listener, err := net.Listen("unix", m.temp()+name)
		m.must(err)
		t.Cleanup(func() { m.must(listener.Close()) })
	}
	connect := python(fmt.Sprintf("from socket import *\nsocket(AF_UNIX).connect(%q)", m.temp()+"/a"))
	for granted, want := range map[string]int{"/a": 0, "/b": 1, "": 1, "/claude-1/c": 125} {
		if status, output := m.outcome(m.confined(connect, "--grant=socket "+m.temp()+granted)); status != want {
			t.Errorf("with %q granted it ended with %d:\n%s", granted, status, output)
		}
	}
}

func TestARepositoryThatIsLeftBehindRunsNothing(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home+"/outside").Git("init")
	m.wantOutput(m.succeeds(m.confined("mkdir -p a/plain a/armed a/.claude; cp -r ~/outside/.git a/plain; cp -r ~/outside/.git a/armed; "+
		"printf '[core]\\nfsmonitor = true\\n' >>a/armed/.git/config")), "renamed ~/project/a/armed/.git", "found ~/project/a/.claude")
	m.wantFiles(true, "project/a/plain/.git")
	m.wantFiles(false, "project/a/armed/.git")
}

func TestABlankProjectLooksEmptyAndIsGuarded(t *testing.T) {
	m := newMachine(t)
	m.project = m.home + "/blank"
	m.must(os.Mkdir(m.project, 0o755))
	fixture.At(t, m.project).Git("init")
	_, output := m.outcome(m.confined("echo {} >.mcp.json", "--registries"))
	m.wantOutput(output, "renamed ~/blank/.mcp.json")
	m.succeeds(m.confined(`test "$(ls -A | grep -v disarmed)" = .git && touch main.js || exit; `+
		until("grep -q /.stile.toml /proc/self/mountinfo")+"! echo >.stile.toml", "--registries"))
	m.wantFiles(false, "blank/.mcp.json", "blank/.stile.toml")
}

func TestGlobsMatchNoPlaceholder(t *testing.T) {
	m := newMachine(t).withGit(nil)
	m.succeeds(m.confined("echo {} >a.json && cat *.json && test ! -e opencode.jsonc"))
	for _, script := range []string{"echo {} >opencode.json", "ln -s a.json opencode.json", "echo {} >opencode.json; chmod 0 ."} {
		_, output := m.outcome(m.confined(script))
		m.must(os.Chmod(m.project, 0o755))
		m.wantOutput(output, "renamed ~/project/opencode.json")
		m.wantFiles(false, "project/opencode.json")
	}
	m.succeeds(m.unconfined("git switch -qc side; echo '[]' >opencode.json; git add opencode.json; git commit -qm side; git switch -q -"))
	resume := m.paused("", "cat opencode.json")
	m.succeeds(m.unconfined("git show side:opencode.json >whole && mv whole opencode.json"))
	if output := resume(); output != "[]\n" {
		t.Errorf("a branch's own file gave %q", output)
	}
	m.succeeds(m.unconfined("rm opencode.json && mkdir -p ~/.config/opencode"))
	m.succeeds(m.confined("! echo {} >opencode.json"))
}

func TestTranscriptsAreHiddenButForWhatTheSessionNeeds(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home).Put(secret, ".claude/projects/a/ours.jsonl", ".claude/projects/a/other/tool-results/1.txt", ".claude/history.jsonl",
		".codex/sessions/2026/a.jsonl", ".codex/state_5.sqlite", ".gemini/tmp/a/chats/a.json", ".pi/agent/sessions/a/a.jsonl",
		".cursor/projects/a/agent-transcripts/a.txt", ".copilot/session-state/ours/events.jsonl")
	needed := []string{".claude/projects/a/ours/tool-results/1.txt", ".claude/projects/a/memory/MEMORY.md", ".claude/plans/a.md", ".copilot/session-state/ours/plan.md"}
	fixture.At(t, m.home).Put("needed", needed...)
	const script = "cd; cat .claude/projects/a/ours.jsonl .claude/projects/a/other/*/1.txt .copilot/*/ours/events.jsonl; grep -r . .claude .codex .gemini .pi .cursor .copilot; grep -l needed "
	m.wantOutput(m.succeeds(m.confined(script+strings.Join(needed, " "), "--session=ours")), needed...)
}
