package guard_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/testkit/fixture"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newGuard(t *testing.T) *stile.Guard {
	t.Helper()
	guard, err := stile.New()
	must(t, err)
	return guard
}

func shell(dir, command string) stile.Call {
	return stile.Call{Session: "a", ID: command, Dir: dir, Tool: "Bash", Op: stile.OpShell, Command: command, Shell: "bash"}
}

func want(t *testing.T, got stile.Decision, action stile.Action, rule effect.Rule) {
	t.Helper()
	if got.Action != action || rule != "" && got.Rule != rule {
		t.Errorf("got %s by %s, want %s %s: %s", got.Action, got.Rule, action, rule, got.Reason)
	}
}

func TestJudgeRecordsAndCheckDoesNot(t *testing.T) {
	sys := fixture.Home(t)
	guard, call := newGuard(t), shell(sys.Home+"/project", "touch new.txt")
	want(t, guard.Check(t.Context(), call), stile.Allow, "")
	if _, err := os.Stat(sys.State); err == nil {
		t.Error("Check made the state folder")
	}
	want(t, guard.Judge(t.Context(), call), stile.Allow, "")
	if journal, err := os.ReadFile(journal.Path(sys)); strings.Count(string(journal), `"subject":"touch new.txt"`) != 1 {
		t.Errorf("the journal holds %s, %v", journal, err)
	}
}

func TestChangingDirectoryDoesNotMoveTheWorkspace(t *testing.T) {
	home := fixture.Home(t).Home
	guard := newGuard(t)
	want(t, guard.Judge(t.Context(), shell(home+"/project", "touch new.txt")), stile.Allow, "")
	want(t, guard.Judge(t.Context(), shell(home+"/other", "touch new.txt")), stile.Ask, effect.OutsideWrite)
}

func TestRemovingAFileIsCleanUpOnceItsCallRan(t *testing.T) {
	project := fixture.Home(t).Home + "/project"
	guard, create, remove := newGuard(t), shell(project, "echo a > probe.txt"), shell(project, "rm probe.txt")
	guard.Judge(t.Context(), create)
	fixture.At(t, project).Put("a", "probe.txt")
	want(t, guard.Judge(t.Context(), remove), stile.Review, effect.LossFiles)
	must(t, guard.Ran(create, true))
	want(t, guard.Judge(t.Context(), remove), stile.Allow, "")
	remove.Session = "another"
	want(t, guard.Judge(t.Context(), remove), stile.Review, effect.LossFiles)
}

func TestEditsToTheConfigurationApplyToTheNextCall(t *testing.T) {
	sys := fixture.Home(t)
	guard, call := newGuard(t), shell(sys.Home+"/project", "touch ../outside/new.txt")
	want(t, guard.Judge(t.Context(), call), stile.Ask, effect.OutsideWrite)
	fixture.At(t, sys.Config).Put(`preset = "jail"`, "config.toml")
	want(t, guard.Judge(t.Context(), call), stile.Deny, effect.OutsideWrite)
}

func TestWithoutItsRecordsOnlyReadsRun(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Put("a file in the folder's place", ".local/state/stile")
	guard, project := newGuard(t), sys.Home+"/project"
	read := guard.Judge(t.Context(), shell(project, "cat README.md"))
	want(t, read, stile.Allow, "")
	if len(read.Warnings) != 1 {
		t.Errorf("want one warning, got %q", read.Warnings)
	}
	want(t, guard.Judge(t.Context(), shell(project, "touch new.txt")), stile.Deny, effect.GuardError)
}

func TestWithoutItsJournalOnlyReadsRun(t *testing.T) {
	sys := fixture.Home(t)
	fixture.At(t, sys.Home).Put("a file in the folder's place", ".local/state/stile/journal")
	guard, project := newGuard(t), sys.Home+"/project"
	want(t, guard.Judge(t.Context(), shell(project, "cat README.md")), stile.Allow, "")
	want(t, guard.Judge(t.Context(), shell(project, "touch new.txt")), stile.Deny, effect.GuardError)
	want(t, guard.Judge(t.Context(), shell(project, "touch ../outside/new.txt")), stile.Deny, effect.GuardError)
}

func TestZeroValuesRunNothing(t *testing.T) {
	project := fixture.Home(t).Home + "/project"
	guard := newGuard(t)
	want(t, new(stile.Guard).Judge(t.Context(), shell(project, "ls")), stile.Deny, effect.GuardError)
	want(t, guard.Check(t.Context(), stile.Call{}), stile.Deny, effect.GuardError)
	want(t, guard.Check(t.Context(), shell("project", "ls")), stile.Deny, effect.GuardError)
	want(t, guard.Check(t.Context(), stile.Call{Dir: project}), stile.Review, effect.UnknownTool)
}

func TestAnUnknownToolsCommandCanOnlyTighten(t *testing.T) {
	call := stile.Call{Dir: fixture.Home(t).Home + "/project", Tool: "mcp__box__exec", Command: "ls"}
	guard := newGuard(t)
	want(t, guard.Check(t.Context(), call), stile.Review, effect.UnknownTool)
	call.Command = "cat ~/.ssh/id_rsa"
	want(t, guard.Check(t.Context(), call), stile.Deny, effect.SecretPath)
}

func TestAHostsFilesStayGuardedWhereAVariableMovesThem(t *testing.T) {
	sys := fixture.Home(t)
	guard, project := newGuard(t), sys.Home+"/project"
	for _, c := range []struct {
		variable, file string
		rule           effect.Rule
	}{
		{"CLAUDE_CONFIG_DIR", "settings.json", effect.ProtectedWrite},
		{"CLAUDE_CONFIG_DIR", ".claude.json", effect.SecretPath},
		{"CODEX_HOME", "hooks.json", effect.ProtectedWrite},
		{"CODEX_HOME", "auth.json", effect.SecretPath},
		{"GEMINI_CLI_HOME", ".gemini/oauth_creds.json", effect.SecretPath},
		{"PI_CODING_AGENT_DIR", "extensions/stile/index.ts", effect.ProtectedWrite},
		{"OPENCODE_CONFIG_DIR", "plugins/a.ts", effect.ProtectedWrite},
		{"XDG_CONFIG_HOME", "opencode/plugins/a.ts", effect.ProtectedWrite},
		{"XDG_DATA_HOME", "opencode/auth.json", effect.SecretPath},
	} {
		call := stile.Call{Dir: project, Tool: "write", Op: stile.OpWrite, Path: "moved/" + c.file}
		want(t, guard.Check(t.Context(), call), stile.Allow, "")
		t.Setenv(c.variable, project+"/moved/")
		want(t, guard.Check(t.Context(), call), stile.Deny, c.rule)
		t.Setenv(c.variable, "")
	}
}
