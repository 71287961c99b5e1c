package analyze

import (
	"cmp"
	"slices"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// otherTool reports the effects of a tool that is not the host's own.
func (a *analysis) otherTool(at shell.Site, call *effect.Call) {
	if _, _, ok := call.MCP(); !ok {
		a.report(at, effect.UnknownTool, "")
		return
	}
	plan := a.catalog.ExplainTool(catalog.ToolCall{Call: *call, Workspace: a.Workspace, Pages: a.Pages})
	// A server stays where it was started, while the agent's shell moves on.
	for _, at.Dir = range slices.Compact([]string{at.Dir, cmp.Or(a.Workspace.Root(), at.Dir)}) {
		a.follow(shell.Command{Site: at}, plan)
	}
}
