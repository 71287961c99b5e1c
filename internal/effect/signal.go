package effect

import "slices"

var (
	signallers = []string{"kill", "pkill", "killall", "fuser"}
	// plainWrappers run a command as their own child, and not by way of a server or another user.
	plainWrappers = []string{"xargs", "sh", "bash", "dash", "zsh", "eval", "trap", "env", "command", "builtin", "exec", "timeout", "time", "nohup"}
)

// SendsSignal reports whether the effect is a signal that one of the call's own processes sends.
func (e *Effect) SendsSignal() bool {
	last := len(e.Commands) - 1
	return e.Rule == ProcessKill && last >= 0 && slices.Contains(signallers, e.Commands[last].Program) &&
		!slices.ContainsFunc(e.Commands[:last], func(c Command) bool { return c.Wraps && !slices.Contains(plainWrappers, c.Program) })
}
