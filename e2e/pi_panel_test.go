//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A piTerminal is pi on the screen of a tmux server of its own.
type piTerminal struct {
	machine
	model *model
}

func (m machine) piInTerminal(script ...step) piTerminal {
	m.t.Helper()
	p := piTerminal{m, startModel(m.t, script)}
	tmux, err := exec.LookPath("tmux")
	m.must(err)
	cmd := m.piCommand(p.model)
	cmd.Path, cmd.Args = tmux, append([]string{"tmux", "-S", p.socket(), "-f", "/dev/null", "new-session", "-d", "-x", "100", "-y", "40"}, cmd.Args...)
	m.start(cmd)()
	m.t.Cleanup(func() { _ = exec.Command("tmux", "-S", p.socket(), "kill-server").Run() }) // it has ended unless the test failed
	p.sees("stile: rules on, sandbox on")
	return p
}

func (p piTerminal) socket() string { return p.temp() + "/tmux" }

func (p piTerminal) tmux(args ...string) string {
	p.t.Helper()
	output, err := exec.Command("tmux", append([]string{"-u", "-S", p.socket()}, args...)...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %q: %v\n%s", args, err, output)
	}
	return string(output)
}

// sees waits for a screen that holds all of the texts, with each run of spaces as one.
func (p piTerminal) sees(texts ...string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		screen, missing := p.tmux("capture-pane", "-p"), ""
		for _, text := range texts {
			if !strings.Contains(strings.Join(strings.Fields(screen), " "), text) {
				missing = text
			}
		}
		if missing == "" {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("the screen lacks %q:\n%s", missing, screen)
		}
	}
}

// panel is sees, and then waits until a new panel takes keys.
func (p piTerminal) panel(texts ...string) {
	p.t.Helper()
	p.sees(texts...)
	time.Sleep(500 * time.Millisecond)
}

func (p piTerminal) press(keys ...string) {
	p.t.Helper()
	p.tmux(append([]string{"send-keys"}, keys...)...)
}

// enter pastes a line, for which pi offers no completions.
func (p piTerminal) enter(text string) {
	p.t.Helper()
	p.tmux("set-buffer", text, ";", "paste-buffer", "-p", ";", "send-keys", "Enter")
}

func (p piTerminal) quit() {
	p.t.Helper()
	p.enter("/quit")
	for deadline := time.Now().Add(time.Minute); exec.Command("tmux", "-S", p.socket(), "has-session").Run() == nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("pi did not quit:\n%s", p.tmux("capture-pane", "-p"))
		}
	}
}

func TestPiPanel(t *testing.T) {
	const stash = "git stash clear"
	p := piClient().guarded(t).piInTerminal(
		piBash("touch ../outside/one.txt; cd absent; touch ../guess.txt"),
		piWrite("../outside/one.txt"),
		piBash("touch '../outside/\x1b[2Jred\u202e'"),
		piBash(stash+" && touch ../outside/{1..9}.txt"),
	)
	p.enter(prompt)
	p.panel("› ~/outside/one.txt [Allow] write: touch ../outside/one.txt", "~/guess.txt [Allow] [estimate] write: touch ../guess.txt if cd absent fails")
	p.press("Tab", "Down", "Left", "Left", "Enter")
	p.sees("~/outside/one.txt [Always allow]", "› ~/guess.txt [Deny]", "Reason:")
	p.press("Escape")
	p.sees("‹Deny›")
	p.press("Enter", "Use the project.", "Enter")

	p.panel(`~/outside/\x1b[2Jred\u202e`)
	p.press("Escape")

	p.panel("› " + stash)
	p.tmux("resize-window", "-x", "34", "-y", "16")
	p.sees("allow this bash call?", "› "+stash, "more lines")
	p.press("-N", "9", "Down")
	p.sees("allow this bash call?", "› ~/outside/9.txt [Allow]", "‹Allow›")
	p.press("Enter")
	p.tmux("resize-window", "-x", "100", "-y", "40")
	p.sees(" done ")

	c := p.conversation(p.model, "")
	c.stopped(0, "guess.txt. Use the project.")
	c.stopped(2, "The user denied this")
	p.wantFiles(true, "outside/one.txt", "outside/9.txt")
	p.wantFiles(false, "guess.txt", "outside/\x1b[2Jred\u202e")

	p.enter("/stile status")
	p.sees("pi has the hook enabled", "always allow ~/outside/one.txt")
	p.enter("/reload")
	p.sees("Reloaded")
	if memories := p.stile("memory"); !strings.Contains(memories, "Nothing is remembered") {
		t.Errorf("the answers outlasted a reload:\n%s", memories)
	}
	p.quit()
}

func TestPiPanelAnswersNothingByAccident(t *testing.T) {
	p := piClient().guarded(t).piInTerminal(piBash("echo | tee ../outside/{1..30}.txt"))
	p.enter(prompt)
	p.panel("› ~/outside/1.txt", "more lines")
	p.press("and so on", "Enter")
	p.sees("Keys are ignored until you pause.")
	time.Sleep(2 * time.Second)
	p.press("Enter")
	p.panel("You had not seen this row.")
	p.wantFiles(false, "outside/1.txt")

	p.tmux("resize-window", "-x", "100", "-y", "90")
	p.sees("~/outside/1.txt", "~/outside/30.txt")
	p.press("C-r")
	p.sees("Enter allow")
	p.press("Only these.", "Enter")
	p.sees(" done ")
	p.conversation(p.model, "").ran(0, "Only these.")
	p.quit()
}

func TestPiMenu(t *testing.T) {
	p := piClient().guarded(t).piInTerminal()
	p.press("/stile ju")
	p.sees("→ judge Choose the judges")
	p.press("Tab")
	p.sees("/stile judge")
	p.press("Enter")
	p.sees("→ Who judges off")
	p.press("Enter")
	p.sees("→ off (current)")
	p.press("Up", "Up", "Enter")
	p.sees("Who judges llm", "not set (not used in llm)", "LLM judge model Same as the chat model")
	p.press("Down", "Down", "Enter")
	p.sees("→ chat-model (current)", "mock/other")
	p.press("Up", "Enter")
	p.sees("→ LLM judge model mock/other")
	p.press("Escape")
	p.sees("sandbox on, llm:mock/other")
	p.quit()

	if saved, _ := os.ReadFile(p.home + "/.config/stile/config.toml"); !strings.Contains(string(saved), `model = "mock/other"`) {
		t.Errorf("the configuration is:\n%s", saved)
	}
}
