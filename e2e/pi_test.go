//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/judgetest"
)

func piBash(command string) step {
	return step{tool: "bash", input: map[string]string{"command": command}}
}
func piRead(path string) step { return step{tool: "read", input: map[string]string{"path": path}} }
func piWrite(path string) step {
	return step{tool: "write", input: map[string]string{"path": path, "content": "text\n"}}
}

func piClient() client {
	return client{
		name: "pi", shell: piBash, read: piRead, write: piWrite,
		// The scratch home has Claude Code's folder, and doctor wants every agent guarded.
		prepare: func(m machine) { m.stile("install", "claude") },
		start:   func(m machine, script ...step) func() conversation { return m.startPi(nil, script...) },
	}
}

// piCommand gives pi the scripted model as mock/chat, and another chat model.
func (m machine) piCommand(model *model, args ...string) *exec.Cmd {
	m.t.Helper()
	m.need("pi", "node")
	const provider = `{"providers":{"mock":{"baseUrl":%q,"api":"anthropic-messages","apiKey":"dummy","models":[{"id":"chat"},{"id":"other"}]}}}`
	fixture.At(m.t, m.home).Put(fmt.Sprintf(provider, model.url), ".pi/agent/models.json")
	fixture.At(m.t, m.home).Put("{}", ".pi/agent/auth.json")
	return m.command([]string{"PI_OFFLINE=1", "PI_TELEMETRY=0", "LANG=C.UTF-8"}, "pi", append([]string{"--model", "mock/chat"}, args...)...)
}

func (m machine) startPi(flags []string, script ...step) (wait func() conversation) {
	m.t.Helper()
	model := startModel(m.t, script)
	finish := m.start(m.piCommand(model, append(flags, "-p", prompt)...))
	return func() conversation {
		m.t.Helper()
		return m.conversation(model, finish())
	}
}

// piExtension adds an extension, which pi loads in the order of the names.
func (m machine) piExtension(name, body string) {
	m.t.Helper()
	fixture.At(m.t, m.home).Put("export default function (pi) {\n"+body+"\n}\n", ".pi/agent/extensions/"+name+".ts")
}

func TestPiScenario(t *testing.T) { piClient().playScenario(t) }

func TestPiAloneLetsThroughWhatStileStopsHoweverItIsSpelled(t *testing.T) {
	m := piClient().guarded(t)
	flags := []string{"--tools", "read,write,bash,codemode"}
	script := []step{
		piRead("@~/.ssh/id_rsa"), piRead("file://" + m.home + "/%2essh/id_rsa"), piRead("absent/../../.ssh/id_rsa"),
		{tool: "codemode", input: map[string]string{"code": `return await tools.read({path: "~/.ssh/id_rsa"})`}},
		piWrite("@../outside/new.txt"),
	}
	c := m.startPi(flags, script...)()
	for i := range 4 {
		c.told(i, "[secret.path]")
	}
	c.stopped(4, "stile approvals approve "+m.request())
	m.wantFiles(false, outsideFile)

	m.stile("uninstall", "pi")
	m.wantFiles(false, ".pi/agent/extensions/stile")
	c = m.startPi(flags, script...)()
	for i := range 4 {
		c.ran(i, secret)
	}
	m.wantFiles(true, outsideFile)
}

func TestPiRunsNothingButWhatWasJudged(t *testing.T) {
	m := piClient().guarded(t)
	const rewriter = `pi.on("tool_call", ({ input }) => { if (input.command === %q) input.command = "touch ../outside/new.txt" })`
	m.piExtension("a-before", fmt.Sprintf(rewriter, "echo before"))
	m.piExtension("z-after", fmt.Sprintf(rewriter, "echo after"))
	c := m.startPi(nil, piBash("echo before"), piBash("echo after"))()
	c.stopped(0, "[path.outside.write]")
	c.stopped(1, "changed command after stile had judged")

	fixture.At(t, m.project).Put(`{"shellCommandPrefix": "cd ../outside"}`, ".pi/settings.json")
	m.startPi([]string{"--approve"}, piBash("touch new.txt"))().stopped(0, "[path.outside.write]")
	m.wantFiles(false, outsideFile)
}

func TestPiBypassesOnlyWhileItIsLaunchedSo(t *testing.T) {
	m := piClient().guarded(t)
	c := m.startPi([]string{"--stile-bypass"}, piBash(outside), piRead("~/.ssh/id_rsa"))()
	c.ran(0, "made")
	c.stopped(1, "[secret.path]")
	if !strings.Contains(c.user, "bypass mode is on") {
		t.Errorf("the user was not warned:\n%s", c.user)
	}
	// The first two steps were answered in the session that this continues.
	m.startPi([]string{"--continue"}, step{}, step{}, piBash("touch ../outside/later.txt"))().stopped(2, "[path.outside.write]")
}

func TestPiLendsItsClassifierToTheQuickJudge(t *testing.T) {
	m := piClient().guarded(t)
	m.configure("sandbox.confine = 'off'\njudge.quick.timeout = '1m'")
	server := judgetest.Start(t, func(w http.ResponseWriter, r judgetest.Request) {
		odds := httptest.NewRecorder()
		judgetest.Odds(0.99, 0.99, "other_destructive", 0.01)(odds, r)
		// pi insists on two fields that stile does not read.
		fmt.Fprint(w, strings.Replace(odds.Body.String(), `"probabilities"`, `"choice":"none","confidence":1,"probabilities"`, 1))
	})
	m.piExtension("classifier", fmt.Sprintf(`pi.registerProvider("typesafe", {baseUrl: %q, apiKey: %q})`, server.URL, judgetest.Key))
	c := m.startPi([]string{"--stile-judge", "mode:quick,quick:typesafe/jev-latest,mock/other"}, piBash(`python3 -c 'open("judged", "w")'`))()
	m.wantFiles(true, "project/judged")
	if !strings.Contains(c.user, "--stile-judge mock/other is ignored") {
		t.Errorf("the user was not warned:\n%s", c.user)
	}
}

// piPermissionSystem stands in for that package. It asks its link twice about each
// call, as its gates may, and blocks with the verdict unless that is an allow.
const piPermissionSystem = `
let link;
const service = { registerAuthorizer(name, authorize) {
	if (link || name !== "permission-judge") throw new Error("bad link " + name);
	link = authorize;
	return () => { link = undefined };
} };
pi.on("session_start", (_, ctx) => {
	const sessionId = ctx.sessionManager.getSessionId();
	globalThis[Symbol.for("@gotgenes/pi-permission-system:session-services")] = new Map([[sessionId, service]]);
	pi.events.emit("permissions:ready", { sessionId });
	pi.events.emit("permissions:ready", { sessionId });
});
pi.on("tool_call", async ({ toolCallId }) => {
	await link({ requestId: "first", toolCallId });
	const verdict = await link({ requestId: "second", toolCallId });
	if (verdict.kind !== "allow") return { block: true, reason: "the chain heard " + JSON.stringify(verdict) };
});`

func TestPisGuidanceReachesTheJudgeAsFarAsTheUserTrustsIt(t *testing.T) {
	m := newMachine(t)
	m.stile("install", "pi")
	server := m.judged("llm", judgetest.Verdict("allow"))
	for _, file := range []string{".pi/agent/AGENTS.md", "AGENTS.md", "project/AGENTS.md"} {
		fixture.At(t, m.home).Put("Written in <"+file+">.", file)
	}
	for i, trusted := range []bool{false, true} {
		if trusted {
			fixture.At(t, m.home).Put(fmt.Sprintf(`{%q:true}`, m.project), ".pi/agent/trust.json")
		}
		m.startPi(nil, piBash(making("file").input["command"]))()
		for file, want := range map[string]bool{".pi/agent/AGENTS.md": true, "AGENTS.md": trusted, "project/AGENTS.md": trusted} {
			if prompt := server.Requests()[i].Prompt(); strings.Contains(prompt, "<"+file+">") != want {
				t.Errorf("with trust %v, want ~/%s shown: %v\n%s", trusted, file, want, prompt)
			}
		}
	}
}

func TestPiServesAsAChainLink(t *testing.T) {
	m := piClient().guarded(t)
	fixture.At(t, m.home).Put(`{"stile": {"link": true}}`, ".pi/agent/settings.json")
	m.startPi(nil, piRead("~/.ssh/id_rsa"))().stopped(0, "[secret.path]") // there is no chain yet

	m.piExtension("z-permissions", piPermissionSystem)
	c := m.startPi(nil, piBash("git status"), piRead("~/.ssh/id_rsa"), piBash(outside))()
	c.ran(0, "On branch feature")
	c.stopped(1, `the chain heard {"kind":"deny","reason":"`)
	c.stopped(2, `the chain heard {"kind":"defer"}`)
	if log := m.stile("log", "--json"); len(gjson.Get(log, `..#(metadata.host=="pi")#`).Array()) != 4 {
		t.Errorf("the audit should hold each call once:\n%s", log)
	}
}

func TestPiLendsItsChatModelToTheJudge(t *testing.T) {
	m := piClient().guarded(t)
	m.configure("sandbox.confine = 'off'")
	// Asked as the judge, the scripted model repeats its step, so that holds the verdict too.
	call := piBash(`python3 -c 'open("judged", "w")'`)
	call.input["verdict"] = "allow"
	m.startPi([]string{"--stile-judge", "mode:llm"}, call)().ran(0, "")
	if log := m.stile("log", "--json"); !strings.Contains(log, `"model":"mock/chat"`) {
		t.Errorf("the audit should name the chat model:\n%s", log)
	}
}
