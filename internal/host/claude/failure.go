package claude

import (
	"runtime"
	"slices"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
)

// printsUnforeseen reports whether a command runs outside every sandbox, and prints what stile could not look at first.
func printsUnforeseen(e *host.Event, r host.Reply) bool {
	d := r.Decision
	if r.Call.Op != effect.OpShell || runtime.GOOS != "linux" || d.Action == effect.Deny || d.Confined || d.Reveals() {
		return false
	}
	unforeseen := func(v effect.Verdict) bool {
		return !slices.Contains([]effect.Rule{"", effect.RunKnown, effect.ScriptRead, effect.GitLocal}, v.Effect.Rule)
	}
	return (slices.ContainsFunc(d.Verdicts, unforeseen) || loss.Printers(r.Call.Command) != nil) && !ownSandboxOf(e).on
}

// masksOnFailure rewrites such a command. No hook can replace the output of one that fails, but Claude Code collects it
// in a file, which the shell has masked as it exits. The copy of the descriptor outlasts the command's own redirections.
// The command keeps a line of its own, since a person may be asked about it.
func masksOnFailure(e *host.Event, command string) string {
	mask := launch.Quote(append([]string{e.System.Binary, "mask", "--session=" + e.Call.Session}, loss.Printers(command)...))
	return "[ -f /dev/stdout ] && exec {stile_out}>&1 && " + launch.Quote([]string{"trap", "[ $? = 0 ] || " + mask + " >&$stile_out", "EXIT"}) + "\n" + command
}
