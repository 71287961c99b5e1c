package claude

import (
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

const planTool = "ExitPlanMode"

// concernsMode reports whether a tool that is otherwise left to Claude Code must be
// judged in the session's mode: it submits a plan, or it changes the disk.
func concernsMode(sys paths.System, call *effect.Call, sessionID string) bool {
	input := gjson.ParseBytes(call.Input)
	changes := call.Tool == "EnterWorktree" || call.Tool == "ExitWorktree" || input.Get("isolation").Exists() || input.Get("durable").Bool()
	if call.Tool != planTool && !changes {
		return false
	}
	s, _ := session.Peek(sys, sessionID, call.Dir) // a session that cannot be read makes no change anyway
	mode, _ := s.Mode()
	if call.Tool != planTool {
		return mode.OnlyReads()
	}
	call.Op, call.Plan = effect.OpPlan, input.Get("plan").Str
	return mode == effect.Planning
}
