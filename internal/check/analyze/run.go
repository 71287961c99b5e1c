package analyze

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// run follows a command that another starts, and returns its output.
func (a *analysis) run(outer shell.Command, run catalog.Run) effect.Value {
	defer a.restore(a.callChain)
	cmd := outer
	cmd.Words, cmd.Env = run.Words, slices.Concat(outer.Env, run.Env)
	if run.Detached {
		cmd.Env, cmd.Stdin = nil, nil
	}
	if run.Elsewhere || run.Dir != "" {
		cmd.Dir = run.Dir
	}
	switch run.Form {
	case catalog.RunScript:
		return a.script(cmd, shellOf(outer), a.Read(cmd.Site, run.Words[0]))
	case catalog.RunShell:
		if cmd.Stdin != nil && *cmd.Stdin == run.Words[0] {
			cmd.Stdin = new(shell.OpaqueOutput(*cmd.Stdin)) // what is left of the script
		}
		cmd.Words = run.Words[1:]
		return a.script(cmd, shellOf(outer), run.Words[0])
	case catalog.RunRemote:
		a.remote(cmd, run.Grant)
		return effect.Opaque(effect.FromNetwork)
	case catalog.RunTool:
		cmd.Words = slices.Concat([]effect.Value{a.fetchTool(cmd.Site, run.Words[0])}, run.Words[1:])
	}
	a.enterArguments()
	return a.Run(cmd).Output
}

// fetchTool reports the download of a tool that is not installed, and returns its program.
func (a *analysis) fetchTool(at shell.Site, spec effect.Value) effect.Value {
	name, version := spec.Text, ""
	if i := strings.IndexAny(spec.Text[min(1, len(spec.Text)):], "@="); i >= 0 {
		name, version = spec.Text[:i+1], spec.Text[i+1:]
	}
	switch {
	case !spec.Known(), strings.HasPrefix(name, "."), strings.HasPrefix(name, "/"):
		return spec
	case version == "" && a.installed(at.Dir, name):
		a.reportChangeable(at)
	case a.catalog.Knows(name) && !strings.ContainsAny(version, ":/"):
		a.report(at, effect.PackageAdd, "fetch "+spec.Text+" from the registry, unless it is installed")
	default:
		a.report(at, effect.RunFetched, "fetch "+spec.Text+" and run it on the spot")
	}
	return effect.Literal(name)
}

// remote looks for hazards in a command for another machine. That machine is unknown, so the command
// is always reported as unknown too, though one that only reads may have a grant.
func (a *analysis) remote(cmd shell.Command, readOnly effect.Grant) {
	there := newAnalysis(a.Env, a.catalog, a.budget)
	there.via, there.commands = a.via, a.commands
	site := shell.Site{Source: cmd.Source}
	// ssh joins the words for a shell; docker and kubectl run them as they are.
	there.readScript(shell.Script{Command: shell.Command{Site: site, Stdin: cmd.Stdin}, Text: effect.Join(cmd.Words, " "), OwnProcess: true})
	unknown := effect.Of(effect.UnknownClient, "run a command on another machine or in a container")
	sendsNothing := effect.Join(cmd.Words, "").Known() && (cmd.Stdin == nil || cmd.Stdin.Known())
	if sendsNothing && !slices.ContainsFunc(there.found, func(f *finding) bool { return !onlyReadsOpenly(f) }) {
		unknown.Needs = readOnly
	}
	a.Report(cmd.Site, unknown)
	there.Run(shell.Command{Site: site, Words: cmd.Words, Stdin: cmd.Stdin})
	for _, f := range there.found {
		switch {
		case f.Kind == effect.Delete && (f.Rule == "" || f.Rule == effect.UnresolvedPath):
			a.report(cmd.Site, effect.RemoteDestroy, "delete files on another machine or in a container")
		case f.Rule == effect.SystemChange:
			a.report(cmd.Site, f.Rule, "change the software or settings of another machine or a container")
		case f.Rule == effect.UnknownLimit, f.Rule != "" && f.Rule != effect.UnresolvedPath && f.Rule.Info().Action <= effect.Ask:
			a.report(cmd.Site, f.Rule, f.Detail)
		}
	}
}
