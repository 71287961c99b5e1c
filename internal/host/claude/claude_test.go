package claude

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type agent struct {
	t   *testing.T
	sys paths.System
}

func newAgent(t *testing.T) agent {
	t.Helper()
	return agent{t, fixture.Home(t)}
}

func (a agent) event(name string, changes ...string) string {
	a.t.Helper()
	return hosttest.Event(a.t, a.sys, name, changes...)
}

func (a agent) send(name string, changes ...string) reply {
	a.t.Helper()
	return serve(a.t.Context(), a.t, Host, strings.NewReader(a.event(name, changes...)))
}

func (a agent) shell(command string, changes ...string) reply {
	a.t.Helper()
	return a.send("pre-tool-shell", append(changes, "tool_input.command="+string(gjson.AppendJSONString(nil, command)))...)
}

type reply struct {
	t *testing.T
	gjson.Result
}

func serve(ctx context.Context, t *testing.T, h *host.Host, in io.Reader) reply {
	t.Helper()
	return reply{t, hosttest.Serve(ctx, t, h, in)}
}

// is checks the verdict, which is empty for no opinion, and a part of its reason.
func (r reply) is(verdict, reason string) reply {
	r.t.Helper()
	output := r.Get("hookSpecificOutput")
	if output.Get("permissionDecision").Str != verdict || verdict != "" && output.Get("hookEventName").Str != preToolUse {
		r.t.Errorf("want %q, got %s", verdict, r.Raw)
	}
	return r.says("hookSpecificOutput.permissionDecisionReason", reason)
}

func (r reply) says(path, text string) reply {
	r.t.Helper()
	if !strings.Contains(r.Get(path).Str, text) {
		r.t.Errorf("want %q in %s, got %s", text, path, r.Raw)
	}
	return r
}

func TestCapturedEvents(t *testing.T) {
	a := newAgent(t)
	for _, name := range []string{"shell", "shell-after-cd", "shell-subagent", "read", "write", "edit"} {
		if r := a.send("pre-tool-"+name).is("allow", ""); r.Get("systemMessage").Exists() {
			t.Errorf("%s troubles the user: %s", name, r.Raw)
		}
	}
	a.send("pre-tool-mcp").is("ask", "[unknown.tool]")
	for _, name := range []string{"pre-tool-agent", "post-tool-write", "post-tool-failure", "permission-request", "stop"} {
		if r := a.send(name); r.Raw != "" {
			t.Errorf("%s got the reply %s", name, r.Raw)
		}
	}
}

func TestVerdicts(t *testing.T) {
	a := newAgent(t)
	a.shell("cat ~/.ssh/id_rsa").is("deny", "[secret.path]")
	a.shell("touch ../outside/b.txt").is("ask", "[path.outside.write]")
	a.shell("touch ../outside/b.txt", `permission_mode="bypassPermissions"`).is("ask", "[path.outside.write]")
	a.shell("touch .github/workflows/a.yml").is("allow", "").says("systemMessage", "[path.ci]")
	if r := a.shell("touch '../\x1b[2Ja'").is("ask", ""); strings.Contains(r.Get("*.permissionDecisionReason").Str, "\x1b") {
		t.Errorf("the reason can steer a terminal: %s", r.Raw)
	}
}

func TestTheHostsOwnLimitsAreNotSkipped(t *testing.T) {
	a := newAgent(t)
	const plan = `permission_mode="plan"`
	a.send("pre-tool-write", plan).is("", "")
	for _, command := range []string{"touch a", "git commit -m a", "touch /tmp/a", "git push origin feature"} {
		a.shell(command, plan).is("", "")
	}
	a.shell("grep -c a README.md 2>/dev/null", plan).is("allow", "")
	a.shell("cat ~/.ssh/id_rsa", plan).is("deny", "")

	const unconfined = "tool_input.dangerouslyDisableSandbox=true"
	a.shell("ls", unconfined).is("", "")
	a.shell("cat ~/.ssh/id_rsa", unconfined).is("deny", "")
}

func TestStart(t *testing.T) {
	a := newAgent(t)
	fixture.At(t, a.sys.Config).Put("prest = 'jail'\npaths.allow = ['~/notes']", "config.toml")
	a.send("session-start").
		says("hookSpecificOutput.additionalContext", "write in: "+a.sys.Home+"/project, "+a.sys.Home+"/notes").
		says("hookSpecificOutput.additionalContext", "safe route").
		says("systemMessage", "config.toml:1")
	a.shell("touch b.txt", `cwd="/home/dev/other"`).is("ask", "[path.outside.write]").says("systemMessage", "config.toml:1")
}

func TestASessionFirstSeenAfterItStrayedHasNoWorkspace(t *testing.T) {
	a := newAgent(t)
	t.Setenv("CLAUDE_PROJECT_DIR", a.sys.Home+"/project/src")
	a.shell("touch b.txt", `session_id="near"`).is("allow", "")
	a.shell("touch b.txt", `session_id="far"`, `cwd="/home/dev/other"`).is("ask", "[path.outside.write]")
}

func TestAFileIsMadeOnceTheHostSaysItsCallRan(t *testing.T) {
	a := newAgent(t)
	a.send("pre-tool-write")
	fixture.At(t, a.sys.Home).Put("beta", "project/b.txt")
	a.shell("rm b.txt").is("ask", "[loss.files]")
	a.send("post-tool-write")
	a.shell("rm b.txt").is("allow", "")
}

func TestSettingsChangesThatSwitchStileOffAreBlocked(t *testing.T) {
	a := newAgent(t)
	for text, cause := range map[string]string{
		`{"permissions": {"allow": ["Bash(ls)"]}}`:            "",
		`{"disableAllHooks": false, "env": {"DEBUG": "1"}}`:   "",
		`{"disableAllHooks": true}`:                           "sets disableAllHooks",
		"\ufeff" + `{"disable\u0041llHooks": true}`:           "sets disableAllHooks",
		`{"disableAllHooks": false, "disableAllHooks": true}`: "twice",
		`{"env": {"XDG_CONFIG_HOME": "/tmp/looser"}}`:         "env.XDG_CONFIG_HOME",
		"// a comment\n" + `{"disableAllHooks": true}`:        "not valid JSON",
	} {
		fixture.At(t, a.sys.Home).Put(text, "project/.claude/settings.local.json")
		if r := a.send("config-change").says("reason", cause); (r.Get("decision").Str == "block") != (cause != "") {
			t.Errorf("%s: got %s", text, r.Raw)
		}
	}

	const users = `file_path="/home/dev/.claude/settings.json"`
	apply(t, a.sys, install)
	if r := a.send("config-change", users); r.Raw != "" {
		t.Errorf("with stile installed: %s", r.Raw)
	}
	apply(t, a.sys, Host.Uninstall)
	a.send("config-change", users).says("decision", "block")
}

// faulty returns a host whose answer goes wrong.
func faulty(fault func()) *host.Host {
	h := *Host
	h.Answer = func(context.Context, *host.Event) ([]byte, error) {
		fault()
		return nil, nil
	}
	return &h
}

func TestEveryFailureIsARefusal(t *testing.T) {
	a := newAgent(t)
	valid := a.event("pre-tool-shell")
	bad := []string{
		"", "null", "[]", "{}", "plain text", valid[:len(valid)/2], valid + valid,
		a.event("pre-tool-shell", "tool_name=null"),
		a.event("pre-tool-shell", `tool_input="ls"`),
		a.event("pre-tool-shell", `tool_input.command=["ls"]`),
		a.event("pre-tool-shell", `cwd="project"`),
		a.event("pre-tool-read", `tool_input.file_path=" "`),
	}
	for _, event := range bad {
		serve(t.Context(), t, Host, strings.NewReader(event)).is("deny", "[guard.error]")
	}
	if journal, err := os.ReadFile(journal.Path(a.sys)); strings.Count(string(journal), "\n") != len(bad) {
		t.Errorf("want %d refusals in the journal, got %v:\n%s", len(bad), err, journal)
	}

	serve(t.Context(), t, faulty(func() { panic("a bug") }), strings.NewReader(valid)).is("deny", "a bug")

	ctx, expire := context.WithCancel(t.Context())
	hang := func() { expire(); <-t.Context().Done() }
	serve(ctx, t, faulty(hang), strings.NewReader(valid)).is("deny", "too long")

	t.Setenv("HOME", "")
	a.send("pre-tool-shell").is("deny", "HOME")
}

func TestAnEventWithAByteOrderMarkReadsTheSame(t *testing.T) {
	event := "\ufeff" + strings.ReplaceAll(newAgent(t).event("pre-tool-shell"), "\n", "\r\n")
	serve(t.Context(), t, Host, strings.NewReader(event)).is("allow", "")
}
