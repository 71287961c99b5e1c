package catalog

import (
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

func (g *gitCall) submodule() {
	act := onPaths(effect.GitSubmodules, g.words)
	switch g.verb() {
	case "update":
		act.Force = g.has("-f", "--force")
		if g.has("--remote") {
			act.Revision = effect.Hole
		}
		g.discard("discard work in submodules", act)
	case "deinit":
		act.Removes = true
		g.discard("delete the files of submodules", act)
	case "foreach":
		g.runsInSubmodules()
	}
}

// runsInSubmodules repeats each command for each submodule. An earlier step may
// check out one that is not there yet, so that its directory counts as unknown.
func (g *gitCall) runsInSubmodules() {
	var tops []string
	complete := false
	if dir := g.workDir(); dir != "" && !g.redirected() {
		if repo, ok := git.Find(dir); ok {
			tops, complete = repo.Declared(g.has("--recursive"))
		}
	}
	if !complete || len(tops) == 0 {
		tops = append(tops, "")
	}
	var runs []Run
	for _, top := range tops {
		for _, run := range g.plan.Runs {
			run.Dir, run.Elsewhere = top, top == ""
			runs = append(runs, run)
		}
	}
	g.plan.Runs = runs
}
