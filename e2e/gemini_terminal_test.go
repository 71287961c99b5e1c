//go:build e2e

package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

const geminiEnded = "Gemini has ended"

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
	g.tmux("new-session", "-d", "-x", "200", "-y", "60", "gemini "+args+"; echo "+geminiEnded+"; exec cat")
	stop := g.tmuxCommand("kill-server")
	m.t.Cleanup(func() { // the test's context has ended, so this needs a command without one
		m.must((&exec.Cmd{Path: stop.Path, Args: stop.Args, Env: stop.Env, SysProcAttr: stop.SysProcAttr}).Run())
	})
	return g
}

func (g geminiTerminal) tmuxCommand(args ...string) *exec.Cmd {
	return g.command(g.env, "/usr/bin/env", append([]string{"tmux", "-u", "-S", g.temp() + "/tmux"}, args...)...)
}

func (g geminiTerminal) tmux(args ...string) string {
	g.t.Helper()
	return g.start(g.tmuxCommand(args...))()
}

// shows waits until the screen has all of the texts, however they are spaced.
func (g geminiTerminal) shows(texts ...string) {
	g.t.Helper()
	var screen string
	for range 450 {
		screen = g.tmux("capture-pane", "-p")
		words := strings.Join(strings.Fields(screen), " ")
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(words, text) }) {
			return
		}
		time.Sleep(200 * time.Millisecond)
	}
	g.t.Fatalf("the screen never showed %q:\n%s", texts, screen)
}

// say pauses before Enter, which Gemini would otherwise take for part of a paste.
func (g geminiTerminal) say(text string) {
	g.t.Helper()
	g.tmux("send-keys", "-l", text)
	g.shows(text)
	time.Sleep(time.Second)
	g.tmux("send-keys", "Enter")
}

func TestGeminiAsksInItsDialogWhenItHasOne(t *testing.T) {
	m := geminiClient().guarded(t)
	g := m.openGemini("--yolo -i Go",
		geminiShell("touch ../outside/yes.txt"),
		geminiTool("read_file", "file_path", "deploy_token.txt"),
		geminiTool("grep_search", "pattern", "token"),
		geminiTool("write_file", "file_path", ".dev.vars", "content", "text"),
		geminiShell("touch ../outside/no.txt"),
	)
	g.shows("Allow once", "[path.outside.write]")
	m.wantFiles(false, "outside/yes.txt")
	for _, tool := range []string{"Shell", "ReadFile", "SearchText", "WriteFile"} {
		g.shows("Allow once", "? "+tool, "│ stile: ")
		g.tmux("send-keys", "Enter")
	}
	g.shows("Allow once", "? Shell touch ../outside/no.txt")
	g.tmux("send-keys", "Escape")
	g.shows("Request cancelled")
	m.wantFiles(true, "outside/yes.txt")
	m.wantFiles(false, "outside/no.txt")

	g.say("/quit") // so that nothing writes in the home as it is removed
	g.shows(geminiEnded)
}

func TestAHeadlessGeminiInATerminalDoesNotHang(t *testing.T) {
	m := geminiClient().guarded(t)
	g := m.openGemini("--yolo -p Go", geminiShell(outside))
	g.shows(geminiEnded)
	m.conversation(g.model, "").stopped(0, "stile approvals approve "+m.request())
}
