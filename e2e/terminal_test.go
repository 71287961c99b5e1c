//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const agentEnded = "The agent has ended"

// An agentTerminal is an agent in a tmux server of its own.
type agentTerminal struct {
	machine
	model *model
	env   []string
}

func (m machine) openAgent(command string, model *model, env []string) agentTerminal {
	m.t.Helper()
	g := agentTerminal{m, model, env}
	g.tmux("new-session", "-d", "-x", "200", "-y", "60", command+"; echo "+agentEnded+"; exec cat")
	stop := g.tmuxCommand("kill-server")
	m.t.Cleanup(func() { // the test's context has ended, so this needs a command without one
		m.must((&exec.Cmd{Path: stop.Path, Args: stop.Args, Env: stop.Env, SysProcAttr: stop.SysProcAttr}).Run())
	})
	return g
}

func (g agentTerminal) tmuxCommand(args ...string) *exec.Cmd {
	return g.command(g.env, "/usr/bin/env", append([]string{"tmux", "-u", "-S", g.temp() + "/tmux"}, args...)...)
}

func (g agentTerminal) tmux(args ...string) string {
	g.t.Helper()
	return g.start(g.tmuxCommand(args...))()
}

// shows waits until the screen has all of the texts, however they are spaced.
func (g agentTerminal) shows(texts ...string) {
	g.t.Helper()
	g.await(fmt.Sprintf("showed %q", texts), func(words string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(words, text) })
	})
}

func (g agentTerminal) showsNo(text string) {
	g.t.Helper()
	g.await("lost "+text, func(words string) bool { return !strings.Contains(words, text) })
}

func (g agentTerminal) await(what string, holds func(words string) bool) {
	g.t.Helper()
	var screen string
	for range 450 {
		screen = g.tmux("capture-pane", "-p")
		if holds(strings.Join(strings.Fields(screen), " ")) {
			return
		}
		time.Sleep(200 * time.Millisecond)
	}
	g.t.Fatalf("the screen never %s:\n%s", what, screen)
}

func (g agentTerminal) say(text string) {
	g.t.Helper()
	g.tmux("send-keys", "-l", text)
	g.shows(text)
	g.press("Enter")
}

// press pauses first, or an agent would take the key for part of a paste, or for one typed ahead of its dialog.
func (g agentTerminal) press(key string) {
	g.t.Helper()
	time.Sleep(time.Second)
	g.tmux("send-keys", key)
}
