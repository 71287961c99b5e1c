package codex

import (
	"strings"

	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/sys/paths"
)

// sendAgain is for the agent, since a hook cannot take a command out of Codex's sandbox.
const sendAgain = "stile runs this command in a sandbox of its own, which cannot start inside Codex's. " +
	`Send the same command again with sandbox_permissions set to "require_escalated": stile then confines it.`

// wrapper rewrites a shell call.
type wrapper struct {
	sandbox.Wrapper
	sys   paths.System
	event event
}

// Wrap declines a command that could not leave Codex's sandbox for stile's without
// a prompt, and one that it would hide from Codex's own rules.
func (w wrapper) Wrap(launcher []string) (string, bool) {
	e := w.event
	switch kind := e.history.sandbox(); {
	case kind != "" && kind != noSandbox && (kind != workspaceWrite || !e.mayPrompt()):
		return "", false
	case meetsOwnRule(w.sys, e.call.Dir, w.Command):
		return "", false
	}
	return w.Wrapper.Wrap(launcher)
}

func isWrapped(sys paths.System, command string) bool {
	return strings.HasPrefix(command, sandbox.Quote([]string{sys.Binary, "run"})+" --session=")
}

// confinedNote tells the agent why a command may have failed. One that ends in a
// pipe succeeds all the same, so its output is searched too.
func (e event) confinedNote(sys paths.System, command string, status int) string {
	switch {
	case !isWrapped(sys, command):
		return ""
	case strings.Contains(e.output, "stile: nothing was run") && e.mayPrompt() && e.history.sandbox() != noSandbox:
		return sendAgain
	case status != 0 || sandbox.MayHaveHindered(e.output):
		return sandbox.Note(command)
	}
	return ""
}
