package opencode

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/settle/sandbox"
)

// endOfRun stands between what the shell runs and what it never reaches.
const endOfRun = " || exit\n"

// wrapper rewrites a shell call.
type wrapper struct{ sandbox.Wrapper }

// Wrap keeps the command in plain sight after the shell has been replaced, so
// that opencode still holds it to the user's deny rules.
func (w wrapper) Wrap(launcher []string) (string, bool) {
	confined, ok := w.Wrapper.Wrap(launcher)
	command := "exec " + confined + endOfRun + w.Command
	return command, ok && len(command) <= sandbox.MaxWrapped
}

// confinedNote tells the agent why a command may have failed. One that ends in a
// pipe succeeds all the same, so its output is searched too.
func (e event) confinedNote() string {
	command := gjson.GetBytes(e.call.Input, "command").Str
	if !strings.Contains(command, endOfRun) || !e.failed && !sandbox.MayHaveHindered(e.output) {
		return ""
	}
	return sandbox.Note(command)
}
