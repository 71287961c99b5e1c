//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// smallHook sends the installed stile-hook a command, which is only ever text.
func (m machine) smallHook(command string) (reply string) {
	m.t.Helper()
	cmd := m.command(nil, m.home+"/.local/bin/stile-hook", "claude")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"1","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`, m.project, command))
	return m.succeeds(cmd)
}

func TestTheSmallHookAnswersPlainCallsAndHandsOverTheRest(t *testing.T) {
	m := guarded(t)
	wantText(t, "a test", m.smallHook("npm test"), `"allow"`, "run --session")
	wantText(t, "a question", m.smallHook(outside), `"ask"`)
	if audit := m.stile("log"); strings.Count(audit, "npm test") != 1 {
		t.Errorf("the audit should have the call once:\n%s", audit)
	}

	m.must(os.Chmod(m.home+"/.local/bin/stile", 0))
	wantText(t, "a read", m.smallHook("git status"), `"allow"`)
	wantText(t, "a secret", m.smallHook("cat ~/.ssh/id_rsa"), `"deny"`, "[secret.path]")
	wantText(t, "a test", m.smallHook("npm test"), `"deny"`, "cannot be started")
}

func TestProgramsOfTwoBuildsRefuseUntilInstalledAnew(t *testing.T) {
	other := t.TempDir() + "/stile-hook"
	if output, err := exec.Command("go", "build", "-o", other, "-ldflags=-X "+module+"/internal/sys/version.released=v0.0.1", "../cmd/stile-hook").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	m := guarded(t)
	m.must(os.Rename(other, m.home+"/.local/bin/stile-hook"))
	wantText(t, "the reply", m.smallHook("ls"), `"deny"`, "is version v0.0.1", "stile install")
	said, _ := m.command(nil, "stile", "doctor").Output() // it fails
	wantText(t, "doctor", string(said), "refuses every call")

	m.stile("install", "claude")
	wantText(t, "the reply", m.smallHook("ls"), `"allow"`)
}
