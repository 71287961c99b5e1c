//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

// A piEditor drives pi over RPC, as an editor would.
type piEditor struct {
	machine
	model *model
	in    io.Writer
	out   *bufio.Scanner
}

func (m machine) piOverRPC(script ...step) piEditor {
	m.t.Helper()
	model := startModel(m.t, script)
	cmd := m.piCommand(model, "--mode", "rpc")
	in, err := cmd.StdinPipe()
	m.must(err)
	out, err := cmd.StdoutPipe()
	m.must(err)
	cmd.Cancel = in.Close // on which pi ends its session
	cmd.WaitDelay *= 30
	m.must(cmd.Start())
	m.t.Cleanup(func() {
		_, _ = io.Copy(io.Discard, out) // it only must not be left running
		_ = cmd.Wait()
	})
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 1<<24)
	return piEditor{m, model, in, lines}
}

func (e piEditor) say(text string) { fmt.Fprintf(e.in, `{"type":"prompt","message":%q}`+"\n", text) }

// await returns the next line that holds the text. A dialog, a failure or the end of the run before it fails the test.
func (e piEditor) await(text string) gjson.Result {
	e.t.Helper()
	var seen strings.Builder
	for e.out.Scan() {
		line := gjson.Parse(e.out.Text())
		if strings.Contains(line.Raw, text) {
			return line
		}
		fmt.Fprintf(&seen, "%.400s\n", line.Raw)
		if line.Get("method").Str == "select" || line.Get("success").Raw == "false" || line.Get("type").Str == "agent_settled" {
			break
		}
	}
	e.t.Fatalf("pi never sent %q, but:\n%s", text, &seen)
	return gjson.Result{}
}

// pick answers the next dialog with the option that starts with a text, or dismisses it for none.
func (e piEditor) pick(start string, titled ...string) {
	e.t.Helper()
	dialog, answer := e.await(`"method":"select"`), `"cancelled":true`
	for _, text := range titled {
		if !strings.Contains(dialog.Get("title").Str, text) {
			e.t.Fatalf("the dialog lacks %q: %s", text, dialog.Raw)
		}
	}
	if start != "" {
		answer = `"value":` + dialog.Get(`options.#(%"`+start+`*")`).Raw
	}
	fmt.Fprintf(e.in, `{"type":"extension_ui_response","id":%s,%s}`+"\n", dialog.Get("id").Raw, answer)
}

func (e piEditor) settle() conversation {
	e.t.Helper()
	e.await(`"agent_settled"`)
	return e.conversation(e.model, "")
}

func TestPiAsksOverRPCPathByPath(t *testing.T) {
	const both = "touch ../outside/one.txt ../outside/two.txt"
	e := piClient().guarded(t).piOverRPC(
		piBash(both), piBash(both), piWrite("../outside/one.txt"), piBash("cd absent; touch ../guess.txt"), piWrite("../outside/one.txt"),
		piBash("touch ../outside/aborted.txt"))
	e.say(prompt)
	e.pick("Always allow", "(1 of 2)", "~/outside/one.txt", both)
	e.pick("Deny", "(2 of 2)", "~/outside/two.txt")
	e.pick("", "(1 of 1)", "~/outside/two.txt")
	e.pick("Always deny", "~/guess.txt [estimate]", "if cd absent fails")
	e.await("aborted.txt\\nwrite")
	fmt.Fprintln(e.in, `{"type":"abort"}`)
	e.await(`"agent_settled"`)
	e.wantFiles(true, "outside/one.txt")
	e.wantFiles(false, "outside/two.txt", "guess.txt", "outside/aborted.txt")
	results, _ := e.model.heard()
	c := conversation{t: t, results: results}
	c.stopped(0, "Not "+e.home+"/outside/two.txt")
	c.stopped(1, "The user denied this")
	if log := e.stile("log"); !strings.Contains(log, "aborted.txt") {
		t.Errorf("the audit lacks the aborted call:\n%s", log)
	}

	e.say("/stile status")
	e.await("always allow ~/outside/one.txt")
	fmt.Fprintln(e.in, `{"type":"new_session"}`)
	e.await(`"command":"new_session"`)
	if memories := e.stile("memory"); !strings.Contains(memories, "Nothing is remembered") {
		t.Errorf("the answers outlasted their session:\n%s", memories)
	}
}

func TestPiSlashCommandSetsTheSessionAndUndoes(t *testing.T) {
	e := piClient().guarded(t).piOverRPC(piBash(outside), piBash("rm docs/plan.md"))
	plan, err := os.ReadFile(e.project + "/docs/plan.md")
	e.must(err)
	for _, exchange := range [][2]string{
		{"mode sideways", "is not a mode"}, {"mode read-only", "stile (read-only): rules on, sandbox on"}, {"mode bypass", "only denials hold"},
		{"reset", "stile: rules on, sandbox on"}, {"judge mode quick", "needs a quick judge"}, {"judge llm mock/absent", "one of pi's chat models"},
		{"reload", "Read the configuration"}, {"outside deny", "stile (outside deny)"}, {"outside allow", "stile (outside allow)"},
	} {
		e.say("/stile " + exchange[0])
		e.await(exchange[1])
	}
	e.say(prompt)
	e.pick("Allow", "docs/plan.md", "[loss.files]")
	e.settle().ran(0, "made")

	e.say("/stile undo")
	e.pick("*plan.md")
	e.pick("Restore", "bring back  docs/plan.md")
	e.await(`"message":"bring back`)
	if restored, _ := os.ReadFile(e.project + "/docs/plan.md"); string(restored) != string(plan) {
		t.Errorf("the file holds %q", restored)
	}
}

func TestPiLendsANamedModelAndShowsItsHealth(t *testing.T) {
	m := piClient().guarded(t)
	m.configure("sandbox.confine = 'off'\n[judge.llm]\ntimeout = '1m'")
	fixture.At(t, m.home).Put("The body of a template.", ".pi/agent/prompts/tidy.md")
	// To pi, a second scripted model is one more provider. Its one verdict is given to every request.
	verdict := startModel(t, []step{{tool: "report_verdict", json: `{"verdict":"allow"}`}})
	const provider = `pi.registerProvider(%q, {baseUrl: %q, api: "anthropic-messages", apiKey: "dummy", models: [
		{id: "judge", name: "judge", input: ["text"], contextWindow: 99999, maxTokens: 999, cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0}}]});`
	m.piExtension("judges", fmt.Sprintf(provider+provider, "up", verdict.url, "down", verdict.url+"/absent"))

	e := m.piOverRPC(piBash(`python3 -c 'open("unjudged", "w")'`), piBash(`python3 -c 'open("judged", "w")'`))
	e.say("/stile judge mode llm")
	e.await("sandbox off, llm:chat-model")
	e.say("/stile judge llm down/judge")
	e.await("sandbox off, llm:down/judge")
	e.say("/tidy the docs")
	dialog := e.await(`"method":"select"`)
	e.say("/stile reload")
	e.await("llm:down/judge | call-failed x1")
	e.say("/stile judge llm up/judge")
	e.await("sandbox off, llm:up/judge")
	fmt.Fprintf(e.in, `{"type":"extension_ui_response","id":%s,"value":"Deny"}`+"\n", dialog.Get("id").Raw)
	e.settle()
	m.wantFiles(false, "project/unjudged")
	m.wantFiles(true, "project/judged")
	if _, heard := verdict.heard(); !strings.Contains(heard, "/tidy the docs") || strings.Contains(heard, "The body of a template") {
		t.Errorf("the judge should hear what the user typed:\n%s", heard)
	}
}
