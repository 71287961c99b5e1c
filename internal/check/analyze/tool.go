package analyze

import (
	"path"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

func (a *analysis) tool(at shell.Site, call *effect.Call) {
	file := catalog.File{Name: effect.Literal(a.System.Expand(call.Path))}
	switch call.Op {
	case effect.OpShell:
		at.Source, a.openInput = call.Command, call.OpenInput
		if strings.Contains(call.Command, effect.Hole) {
			a.report(at, effect.UnknownSyntax, "run text that holds a NUL byte")
		}
		// Shells drop a NUL byte, or stop at it.
		a.shell.Run(shell.Script{Command: shell.Command{Site: at}, Text: effect.Literal(strings.ReplaceAll(call.Command, effect.Hole, ""))})
		return
	case effect.OpPowerShell:
		a.report(at, effect.UnknownSyntax, "run PowerShell, which stile cannot read")
		return
	case effect.OpFetch:
		a.follow(shell.Command{Site: at}, catalog.Fetch(call.URL))
		return
	case effect.OpLookup:
		a.report(at, effect.NetFetch, "search the web")
		return
	case effect.OpPlan:
		a.propose(at, effect.Literal(call.Plan))
		return
	case effect.OpPatch:
		a.applyPatch(at, effect.Literal(call.Patch))
		return
	case effect.OpRead:
		file.Kind = effect.Read
	case effect.OpWrite, effect.OpEdit:
		file.Kind = effect.Write
	case effect.OpList:
		file.Kind = effect.List
	case effect.OpSearch:
		file.Kind, file.Tree, file.Search = effect.Read, searchedTree(call.Glob), &effect.Search{Patterns: []string{call.Pattern}}
	default:
		a.report(at, effect.UnknownTool, "")
		return
	}
	if file.Name.Text == "" {
		file.Name.Text = "."
	}
	a.use(at, file)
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
