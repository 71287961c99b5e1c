package claude

import (
	"context"
	"os"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
)

// decide withholds an allow that would skip the check by which Claude Code holds an agent to its plan mode or sandbox.
// A confined command is rewritten all the same. The user's allow rules and exclusions then no longer match it, so stile applies them.
func decide(ctx context.Context, e *host.Event) (host.Reply, error) {
	r, err := e.Decide(ctx)
	d := r.Decision
	if d == nil {
		return r, err
	}
	excluded := d.Confined && !leavesSandbox(e) && ownSandboxOf(e).on
	if excluded {
		r.Pinned[leaveField] = "true"
	}
	checked := r.Call.Op != effect.OpPlan && (planning(e) && !d.OnlyReads() || leavesSandbox(e))
	if !checked && printsUnforeseen(e, r) {
		r.Pinned = map[string]string{"command": masksOnFailure(e, r.Call.Command)}
	}
	switch {
	case !d.Action.Runs():
	case checked && (!d.Confined || !userAllows(e.System, r.Call)):
		r.Decision = nil
	case checked, excluded:
		_ = os.WriteFile(promptNote(e, d.Command), nil, 0o600) // or else Claude Code prompts
	}
	return r, err
}

// skipPrompt answers a prompt that is shown only because stile has rewritten the command.
func skipPrompt(_ context.Context, e *host.Event) (r host.Reply, err error) {
	if os.Remove(promptNote(e, e.Arg("command").Str)) == nil {
		r.Decision = &effect.Decision{Action: effect.Allow}
	}
	return r, nil
}

// promptNote names the file that stands for such a prompt, which has no id. It is empty if there is no session.
func promptNote(e *host.Event, command string) string {
	return session.NoteFile(e.System, e.Call.Session, "claude1", e.Get("prompt_id").Str+e.Get("permission_mode").Str+command)
}
