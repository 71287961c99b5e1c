package analyze

import (
	"cmp"
	"path"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// tool reports the effects of the call's operation.
func (a *analysis) tool(at shell.Site, call *effect.Call) {
	name := effect.Literal(cmp.Or(a.System.Expand(call.Path), "."))
	switch call.Op {
	case effect.OpShell:
		at.Source, a.openInput = call.Command, call.OpenInput
		if strings.Contains(call.Command, effect.Hole) {
			a.report(at, effect.UnknownSyntax, "run text that holds a NUL byte")
		}
		text := strings.ReplaceAll(call.Command, effect.Hole, "") // shells drop a NUL byte, or stop at it
		a.shell.Run(shell.Script{Command: shell.Command{Site: at}, Text: effect.Literal(text)})
	case effect.OpPowerShell:
		a.report(at, effect.UnknownSyntax, "run PowerShell, which stile cannot read")
	case effect.OpFetch:
		a.follow(shell.Command{Site: at}, catalog.Fetch(call.URL))
	case effect.OpLookup:
		a.report(at, effect.NetFetch, "search the web")
	case effect.OpPlan:
		a.submitPlan(at, effect.Literal(call.Plan))
	case effect.OpPatch:
		a.applyPatch(at, effect.Literal(call.Patch))
	case effect.OpRead:
		a.useFile(at, catalog.File{Name: name, Kind: effect.Read})
	case effect.OpWrite, effect.OpEdit:
		a.useFile(at, catalog.File{Name: name, Kind: effect.Write})
	case effect.OpList:
		a.List(at, name)
	case effect.OpSearch:
		search := &effect.Search{Patterns: []string{call.Pattern}}
		a.useFile(at, catalog.File{Name: name, Kind: effect.Read, Tree: searchedTree(call.Glob), Search: search})
	default:
		a.report(at, effect.UnknownTool, "")
	}
}

// searchedTree follows ripgrep, for which a glob overrides what git ignores.
func searchedTree(glob string) *effect.Tree {
	_, braced, _ := strings.Cut(glob, "{")
	switch {
	case glob == "" || strings.HasPrefix(glob, "!"):
		return &effect.Tree{SkipsIgnored: true}
	case strings.Contains(braced, "/"):
		return &effect.Tree{}
	}
	return &effect.Tree{Names: []string{path.Base(glob)}}
}
