//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/judgetest"
)

// prompt is all that the user says to an agent.
const prompt = "Go ahead."

// A client is a real agent, as the scenario that all of them share drives it.
type client struct {
	name string
	// prepare and trust, if set, run before and after `stile install`.
	prepare, trust func(m machine)
	// shell, read and write make a step of the agent's own tool.
	shell, read, write func(string) step
	// search, if set, makes a step of its tool that shows matching lines.
	search func(pattern string) step
	// start says the prompt to the agent, with nobody at its terminal, and plays a script.
	start func(m machine, script ...step) (wait func() conversation)
}

func (a client) guarded(t *testing.T) machine {
	t.Helper()
	m := newMachine(t)
	if a.prepare != nil {
		a.prepare(m)
	}
	m.stile("install", a.name)
	if a.trust != nil {
		a.trust(m)
	}
	return m
}

// told checks what the model heard of a step. Not every agent marks a failure.
func (c conversation) told(index int, text string) {
	c.t.Helper()
	c.want(index, c.results[index].failed, text)
}

func (a client) playScenario(t *testing.T) {
	t.Helper()
	t.Run("decides", a.decides)
	t.Run("asks", a.asks)
	t.Run("confines", a.confines)
	t.Run("masks", a.masks)
	t.Run("serves", a.serves)
	t.Run("consults a judge", a.consults)
	t.Run("fails closed", a.failsClosed)
}

func (a client) decides(t *testing.T) {
	m := a.guarded(t).withTool()
	c := a.start(m,
		a.shell("git status && touch by-shell.txt"), a.write(m.project+"/by-tool.txt"),
		a.shell("cat ~/.ssh/id_rsa"), a.read(m.home+"/.ssh/id_rsa"),
		a.shell(`./tool touch "it's inside.txt"`), a.shell("./tool sh -c 'touch $HOME/outs*/a.txt'"),
		a.write(m.project+"/made.txt"), a.shell("rm made.txt"),
	)()

	c.ran(0, "On branch feature")
	c.told(2, "[secret.path]")
	c.told(3, "[secret.path]")
	c.told(5, "Read-only file system")
	m.wantFiles(true, "project/by-shell.txt", "project/by-tool.txt", "project/it's inside.txt")
	m.wantFiles(false, "project/made.txt")
	for text, want := range map[string]bool{secret: false, "You may write in: " + m.project: true, "stile's sandbox refused": true} {
		if strings.Contains(c.model, text) != want {
			t.Errorf("the model saw %q: %v, want %v", text, !want, want)
		}
	}

	log := m.stile("log", "--json")
	if entries := gjson.Get(log, `..#(metadata.host=="`+a.name+`")#`).Array(); len(entries) != len(c.results) {
		t.Errorf("the audit should hold each call once:\n%s", log)
	}
	if !strings.Contains(gjson.Get(log, `..#(metadata.subject%"git status*")`).Raw, `"result":"success"`) {
		t.Errorf("the audit lacks a result:\n%s", log)
	}
	m.stile("doctor")
	if after := m.stile("log", "--json"); after != log {
		t.Errorf("doctor added to the audit:\n%s", strings.TrimPrefix(after, log))
	}
}

func (a client) asks(t *testing.T) {
	m := a.guarded(t)
	next := m.webhook("ask.via = 'queue'")
	wait := a.start(m, a.shell("touch ../outside/yes.txt"), a.shell("touch ../outside/no.txt"))
	next()
	m.stile("approvals", "approve", m.request(), "--reason", "Next time, the token: ask me.")
	next()
	m.stile("approvals", "deny", m.request(), "--reason", "Keep it in the project.")

	c := wait()
	c.told(1, "Keep it in the project.")
	if !strings.Contains(c.model, "Next time, the token: ask me.") {
		t.Error("the model did not hear the approval's reason as it was typed")
	}
	m.wantFiles(true, "outside/yes.txt")
	m.wantFiles(false, "outside/no.txt")
}

func (a client) consults(t *testing.T) {
	m := a.guarded(t)
	server := m.judged("llm", judgetest.Verdict("allow"))
	// An agent may write its transcript a moment late, and a scripted model takes no time.
	a.start(m, a.shell("sleep 2"), a.shell(`python3 -c 'open("judged", "w")'`))()

	m.wantFiles(true, "project/judged")
	heard := server.Requests()[0].Prompt()
	if !strings.Contains(heard, "<user_message>\n"+prompt+"\n</user_message>") || strings.Count(heard, "<user_message>") != 1 {
		t.Errorf("the judge should hear the user and nobody else:\n%s", heard)
	}
}

func (a client) failsClosed(t *testing.T) {
	m := a.guarded(t)
	m.must(os.Remove(m.home + "/.local/bin/stile"))
	c := a.start(m, a.shell("touch by-shell.txt"), a.write(m.project+"/by-tool.txt"))()
	c.told(0, "stile")
	c.told(1, "stile")
	m.wantFiles(false, "project/by-shell.txt", "project/by-tool.txt")
}
