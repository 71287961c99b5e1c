package pi

import (
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox"
)

// setShell adds what pi's settings do to a command, which its event leaves out.
// The user's own are trusted, as their shell's start-up files are. A project's are judged.
func (h hook) setShell(call *effect.Call) effect.Wrapper {
	prefix, shell := h.foreign("shellCommandPrefix"), h.foreign("shellPath")
	if prefix != "" {
		call.Command = prefix + "\n" + call.Command
	}
	switch {
	case shell != "":
		call.Op = ""
		return nil
	case prefix != "" || h.linked:
		return unwrappable{sandbox.Wrapper{Binary: h.System.Binary}}
	default:
		return sandbox.Wrapper{Binary: h.System.Binary, Command: call.Command}
	}
}

// foreign returns a setting that is in force, unless it is the user's own.
func (h hook) foreign(key string) string {
	inForce := h.Get(key).String()
	if inForce == "" {
		return ""
	}
	if own, err := userSettings(h.System); err == nil && own.Get(key).Str == inForce {
		return ""
	}
	return inForce
}

// unwrappable stands for a command whose prefix pi would run outside the
// sandbox, or that a chain link cannot rewrite. Unlike no wrapper, it makes the jail ask.
type unwrappable struct{ sandbox.Wrapper }

func (unwrappable) Wrap([]string) (string, bool) { return "", false }
