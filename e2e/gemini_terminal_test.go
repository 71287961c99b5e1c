//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A geminiTerminal is Gemini CLI in a tmux server of its own.
type geminiTerminal struct {
	machine
	model *model
	env   []string
}

func (m machine) openGemini(args string, script ...step) geminiTerminal {
	m.t.Helper()
	model := startGeminiModel(m.t, script)
	g := geminiTerminal{m, model, m.geminiEnv(model)}
	g.tmux("new-session", "-d", "-x", "200", "-y", "60", "gemini "+args+"; echo Gemini has ended; exec cat")
	stop := g.tmuxCommand("kill-server")
	m.t.Cleanup(func() { // the test's context has ended, so this needs a command without one
		m.must((&exec.Cmd{Path: stop.Path, Args: stop.Args, Env: stop.Env, SysProcAttr: stop.SysProcAttr}).Run())
	})
	return g
}

func (g geminiTerminal) tmuxCommand(args ...string) *exec.Cmd {
	cmd := g.command(g.env, "tmux", append([]string{"-u", "-S", g.temp() + "/tmux"}, args...)...)
	cmd.Path, cmd.Err = exec.LookPath("tmux")
	return cmd
}

func (g geminiTerminal) tmux(args ...string) string {
	g.t.Helper()
	return g.start(g.tmuxCommand(args...))()
}

// shows waits until the screen has all of the texts.
func (g geminiTerminal) shows(texts ...string) {
	g.t.Helper()
	var screen string
	for range 450 {
		screen = g.tmux("capture-pane", "-p")
		missing := false
		for _, text := range texts {
			missing = missing || !strings.Contains(screen, text)
		}
		if !missing {
			g.t.Log(screen)
			return
		}
		time.Sleep(200 * time.Millisecond)
	}
	g.t.Fatalf("the screen never showed %q:\n%s", texts, screen)
}

func TestGeminiAsksInItsDialogWhenItHasOne(t *testing.T) {
	m := geminiClient().guarded(t)
	g := m.openGemini("--yolo -i Go", geminiShell("touch ../outside/yes.txt"), geminiShell("touch ../outside/no.txt"))
	g.shows("Allow once", "yes.txt", "[path.outside.write]")
	m.wantFiles(false, "outside/yes.txt")
	g.tmux("send-keys", "Enter")
	g.shows("Allow once", "no.txt")
	g.tmux("send-keys", "Escape")
	g.shows("cancelled")
	m.wantFiles(true, "outside/yes.txt")
	m.wantFiles(false, "outside/no.txt")
}

func TestAHeadlessGeminiInATerminalDoesNotHang(t *testing.T) {
	m := geminiClient().guarded(t)
	g := m.openGemini("--yolo -p Go", geminiShell(outside))
	g.shows("Gemini has ended")
	m.conversation(g.model, "").stopped(0, "stile approvals approve "+m.request())
}
