package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// otherTool reports the effects of a tool that is not the host's own.
func (a *analysis) otherTool(at shell.Site, call *effect.Call) {
	if _, _, ok := call.MCP(); !ok {
		a.report(at, effect.UnknownTool, "")
		// Each host has a tool of its own that reads a server's resource.
		if resource := gjson.GetBytes(call.Input, "uri").Str; strings.HasPrefix(resource, "file:/") {
			a.follow(shell.Command{Site: at}, catalog.Fetch(resource))
		}
		return
	}
	plan := a.catalog.ExplainTool(catalog.ToolCall{Call: *call, Workspace: a.Workspace, Pages: a.Pages})
	// A server stays where it was started, while the agent's shell moves on.
	for _, dir := range slices.Compact([]string{at.Dir, cmp.Or(a.Workspace.Root(), at.Dir)}) {
		at.Dir = dir
		a.follow(shell.Command{Site: at}, plan)
	}
}
