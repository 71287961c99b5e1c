package analyze

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// listFiles reports what a host's tool lists: a folder or, with a glob, the matches at any depth.
func (a *analysis) listFiles(at shell.Site, folder, glob string) {
	f := catalog.File{Name: effect.Literal(folder), Kind: effect.List}
	if glob = a.System.Expand(glob); glob != "" {
		f.Tree = searchedTree(glob)
	}
	if base, _ := doublestar.SplitPattern(glob); a.System.IsAbs(glob) || hasDotDot(base) {
		f.Name.Text = a.System.Join(folder, base)
	}
	a.useFile(at, f)
}

// listMatches reports the folders whose names a glob gives away.
func (a *analysis) listMatches(at shell.Site, matches []effect.Value) {
	last := ""
	for _, match := range matches {
		if folder, _ := path.Split(strings.TrimSuffix(match.Text, "/")); match.Listing != nil {
			a.List(at, match)
		} else if folder += "."; folder != last {
			last = folder
			a.List(at, effect.Literal(folder))
		}
	}
}

// reportNamed reports the paths that a command hands to unknown code, which may do anything with them.
func (a *analysis) reportNamed(cmd shell.Command) {
	var mentioned []string
	if cmd.Dir != "" && !a.inWorkspace(cmd.Dir) {
		mentioned = append(mentioned, cmd.Dir)
	}
	for _, word := range cmd.Words[1:] {
		name, inside := word.Text[strings.LastIndex(word.Text, "=")+1:], a.catalog.PathsIn(word)
		switch file := a.System.Abs(cmd.Dir, name); {
		case !word.Known() || name == "" || cmd.Dir == "" && !a.System.IsAbs(name):
		case a.disk.stat(file) != nil:
			a.reportName(cmd.Site, name, effect.Effect{Kind: effect.Read})
			inside = slices.DeleteFunc(inside, func(p string) bool { return p == name })
		case len(inside) == 1 && inside[0] == name && a.hasRealRoot(file):
			a.reportName(cmd.Site, name, effect.Effect{Kind: effect.List})
			inside = nil
		case name[0] != '-' && !strings.ContainsFunc(name, unicode.IsSpace) && (a.GuardsNames || strings.Contains("/"+name, "/.")):
			inside = append(inside, name) // a protected file is a hidden one, but the user may close any
		}
		mentioned = append(mentioned, inside...)
	}
	a.reportMentioned(cmd, mentioned)
}

// reportHandedOn reports the paths that a known program passes to the project's code, a container or a part of it that is unknown.
func (a *analysis) reportHandedOn(cmd shell.Command, plan *catalog.Plan) {
	passesOn := plan.Tasks != nil || hasRule(plan, effect.RunProject, effect.ServiceChange)
	if !hasRule(plan, effect.UnknownClient) && (!a.GuardsNames || !passesOn) {
		return
	}
	words := cmd.Words[1:]
	for _, run := range plan.Runs {
		if run.Form == catalog.RunRemote { // whose paths are another machine's
			words = words[:max(0, len(words)-len(run.Words))]
		}
	}
	var mentioned []string
	for _, word := range words {
		mentioned = append(mentioned, a.catalog.PathsIn(word)...)
		if name := word.Text[strings.LastIndex(word.Text, "=")+1:]; word.Known() && strings.HasPrefix(name, ".") {
			mentioned = append(mentioned, name)
		}
	}
	a.reportMentioned(cmd, mentioned)
}

// reportMentioned reports names, and the paths in the command's variables. They may
// be mere text, so only a path that the user has closed stops them.
func (a *analysis) reportMentioned(cmd shell.Command, mentioned []string) {
	for _, v := range cmd.Env {
		if v.Exported && !strings.HasSuffix(v.Name, "PATH") {
			mentioned = append(mentioned, a.catalog.PathsIn(v.Value)...)
		}
	}
	for _, name := range mentioned {
		a.reportName(cmd.Site, name, effect.Effect{Kind: effect.List, Rule: effect.PathList})
	}
}

func (a *analysis) reportName(at shell.Site, name string, e effect.Effect) {
	if len(name) > maxPath {
		return
	}
	found, known := a.locations(at.Dir, effect.Literal(name), true)
	if !known && e.Kind == effect.Read {
		a.report(at, effect.UnknownPath, "")
	}
	for _, p := range found {
		if e.Named = a.hasRealRoot(p.real); e.Named || a.GuardsNames {
			a.reportFile(at, p, e)
		}
	}
}

// hasRealRoot tells an absolute path from text that only looks like one, such as /login.
func (a *analysis) hasRealRoot(p string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(p, "/"), "/")
	return !strings.HasPrefix(p, "/") || a.mayExist("/"+top)
}
