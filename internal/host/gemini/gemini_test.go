package gemini

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

// An agent sends captured events from a scratch home.
type agent struct {
	t       *testing.T
	sys     paths.System
	project fixture.Folder
}

func newAgent(t *testing.T) agent {
	t.Helper()
	sys := fixture.Home(t)
	for _, variable := range []string{"GEMINI_CLI_HOME", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_RESTRICTED_MODE", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"} {
		t.Setenv(variable, "")
	}
	t.Setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", sys.Home+"/system/settings.json")
	t.Setenv("GEMINI_PLANS_DIR", sys.Home+"/.gemini/tmp/project/plans")
	return agent{t, sys, fixture.At(t, sys.Home+"/project")}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type reply struct {
	t *testing.T
	gjson.Result
}

func (a agent) send(name string, changes ...string) reply {
	a.t.Helper()
	return reply{a.t, hosttest.Serve(a.t.Context(), a.t, Host, strings.NewReader(hosttest.Event(a.t, a.sys, name, changes...)))}
}

func (a agent) use(tool, input string) reply {
	a.t.Helper()
	return a.send("pre-tool-shell", `tool_name="`+tool+`"`, "tool_input="+input)
}

func (a agent) shell(command string) reply {
	a.t.Helper()
	return a.use(shellTool, `{"command":`+string(gjson.AppendJSONString(nil, command))+`}`)
}

// is checks the decision, which is empty for no opinion, and a part of its reason.
func (r reply) is(decision, reason string) reply {
	r.t.Helper()
	if r.Get("decision").Str != decision {
		r.t.Errorf("want %q, got %s", decision, r.Raw)
	}
	return r.says("reason", reason)
}

func (r reply) says(path, text string) reply {
	r.t.Helper()
	if !strings.Contains(r.Get(path).Str, text) {
		r.t.Errorf("want %q in %s, got %s", text, path, r.Raw)
	}
	return r
}

const queued = "stile approvals approve "

func TestCapturedEvents(t *testing.T) {
	a := newAgent(t)
	a.send("session-start").says("hookSpecificOutput.additionalContext", "You may write in: "+a.sys.Home+"/project")
	a.project.Put("alpha", "a.txt")
	for _, name := range []string{"shell", "shell-workdir", "read", "write", "edit"} {
		if r := a.send("pre-tool-"+name).is("allow", ""); r.Get("systemMessage").Exists() || r.Get("hookSpecificOutput").Exists() {
			t.Errorf("%s is not left as it is: %s", name, r.Raw)
		}
	}
	a.send("pre-tool-mcp").is("deny", queued)
	for _, r := range []reply{a.send("post-tool-shell"), a.send("stop"), a.use("write_todos", "{}"), a.use(planTool, "{}")} {
		if r.Raw != "" {
			t.Errorf("got the reply %s", r.Raw)
		}
	}
}

func TestVerdicts(t *testing.T) {
	a := newAgent(t)
	a.shell("cat ~/.ssh/id_rsa\u00a0").is("deny", "[secret.path]")
	a.shell("touch ../outside/b.txt").is("deny", queued)
	a.shell("touch .github/workflows/a.yml").is("allow", "").says("systemMessage", "[path.ci]")
	a.use(shellTool, `{"command":1}`).is("deny", "has no text for command")
	a.send("pre-tool-shell", `cwd="project"`).is("deny", "no absolute cwd")
	a.send("pre-tool-shell", `hook_event_name=null`).is("deny", "no hook_event_name")
	question := encode(nil, host.Decided(effect.Call{}, effect.Decision{Action: effect.Review, Reason: "Why\x1b[2J"}))
	if r := (reply{t, gjson.ParseBytes(question)}).is("ask", "Why").says("systemMessage", "Why"); strings.Contains(r.Raw, `\u001b`) {
		t.Errorf("the reason can steer a terminal: %s", r.Raw)
	}
}

func TestADirPathDoesNotBecomeTheWorkspace(t *testing.T) {
	newAgent(t).use(shellTool, `{"command":"touch b.txt","dir_path":"../outside"}`).is("deny", "[path.outside.write]")
}

func TestAnMCPToolBelongsToItsServer(t *testing.T) {
	a := newAgent(t)
	for input, want := range map[string]string{`{"server_name":"my_notes","tool_name":"add"}`: "my_notes mcp__my_notes__add", "null": "demo mcp_demo_note"} {
		e := Host.Read([]byte(hosttest.Event(t, a.sys, "pre-tool-mcp", "mcp_context="+input)))
		e.Guard = backend.Guard(a.sys)
		r, err := e.Decide(t.Context())
		if err != nil || r.Call.App+" "+r.Call.Tool != want || r.Call.Op != "" {
			t.Errorf("%s: got %+v, %v", input, r.Call, err)
		}
	}
}

func TestOnlyAFileThatACallMadeIsCleanUp(t *testing.T) {
	a := newAgent(t)
	made := a.sys.Home + "/project/b.txt"
	a.send("pre-tool-write")
	must(t, os.WriteFile(made, []byte("beta"), 0o644))
	a.send("post-tool-write", `tool_input={"content":"b\u0065ta\n","file_path":"b.txt"}`)
	a.shell("rm b.txt").is("allow", "")

	// This one is turned down in Gemini's dialog, and tried again once the user has made the file.
	const appends = `tool_input.command="echo a >> c.txt"`
	a.send("pre-tool-shell", appends)
	a.project.Put("the user's own", "c.txt")
	a.send("pre-tool-shell", appends, `timestamp="later"`)
	a.send("post-tool-shell", appends)
	a.shell("rm c.txt").is("deny", "[loss.files]")
}

func TestAProjectsEnvFileCannotSupplyTheRules(t *testing.T) {
	a := newAgent(t)
	t.Setenv("XDG_CONFIG_HOME", a.sys.Home+"/project/config")
	a.shell("ls").is("allow", "")
	a.project.Put("export XDG_CONFIG_HOME = "+a.sys.Home+"/project/config", ".env")
	a.shell("ls").is("deny", ".env sets XDG_CONFIG_HOME")
}

func TestInPlanModeLeavingItSubmitsThePlan(t *testing.T) {
	a := newAgent(t)
	s, err := session.Open(a.sys, gjson.Get(hosttest.Event(t, a.sys, "pre-tool-shell"), "session_id").Str, a.sys.Home+"/project")
	must(t, err)
	must(t, s.SetMode(effect.Planning))
	fixture.At(t, a.sys.Home).Put("Do it.", ".gemini/tmp/project/plans/a.md")
	a.use(planTool, `{"plan_filename":"a.md"}`).is("deny", queued)
	a.use(planTool, `{"plan_filename":"/home/dev/.netrc"}`).is("deny", "not in Gemini's plans folder")
}
