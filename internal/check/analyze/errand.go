package analyze

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/check/analyze/task"
	"github.com/stile/stile/internal/effect"
)

// errand is one task with all that the call hands to it. A routine name vouches
// for the project's own text, and never for what is handed in.
type errand struct {
	*catalog.Tasks
	cmd  shell.Command
	name string
	// own is what is not understood in the task with nothing handed in, once it is needed.
	own map[string]bool
}

func (e *errand) purpose() task.Purpose {
	purpose := task.PurposeOf(e.name)
	if e.name == "" || e.Optional && purpose == task.Other {
		return task.Routine // the default build, or a step of installing
	}
	return purpose
}

// handed returns the arguments and the values of the command line's variables.
func (e *errand) handed() []effect.Value {
	values := slices.Clone(e.Args)
	for _, v := range e.Vars {
		values = append(values, v.Value)
	}
	return values
}

// excuse returns a step's findings without those that only say that the project's
// own text is not understood. An unknown that the call's inputs bring in stays.
func (a *analysis) excuse(e *errand, found []*finding) []*finding {
	if a.strict {
		return found
	}
	noInputs := len(e.handed())+len(e.cmd.Env)+len(a.disk.versions) == 0
	return slices.DeleteFunc(found, func(f *finding) bool {
		return isUnread(f) && (noInputs || a.ownDoubts(e)[a.doubt(f)])
	})
}

// ownDoubts follows the task as it lies on the disk, with nothing handed in.
func (a *analysis) ownDoubts(e *errand) map[string]bool {
	if e.own != nil {
		return e.own
	}
	bare, tasks := newAnalysis(a.Env, a.catalog, a.budget), *e.Tasks
	bare.strict, bare.via, bare.commands = true, a.via, a.commands
	tasks.Names, tasks.Args, tasks.Vars = []effect.Value{effect.Literal(e.name)}, nil, nil
	bare.tasks(shell.Command{Site: shell.Site{Dir: e.cmd.Dir}}, &tasks)
	e.own = map[string]bool{}
	for _, f := range bare.found {
		e.own[a.doubt(f)] = true
	}
	return e.own
}

// doubt tells one thing that is not understood from another. Of a program that
// is unknown as a whole, only the name counts.
func (a *analysis) doubt(f *finding) string {
	program := ""
	if n := len(f.Commands); n > 0 {
		program, _, _ = strings.Cut(f.Commands[n-1].Text, " ")
	}
	if !a.catalog.Knows(program) {
		return fmt.Sprintln(f.Rule, program)
	}
	return fmt.Sprintln(f.Rule, program, f.Detail)
}

// isUnread reports whether a finding only says that some code is not understood.
func isUnread(f *finding) bool {
	return f.Rule == effect.UnknownCode || f.Rule == effect.UnknownPath || f.Rule == effect.UnknownSyntax ||
		f.Rule == effect.UnresolvedPath && f.Kind == effect.Write
}

func (a *analysis) judgeByName(e *errand, name, file string, purpose task.Purpose) {
	at := e.cmd.Site
	name = strings.TrimSpace("the task " + name)
	switch purpose {
	case task.Routine:
		project := effect.Of(effect.RunProject, "run "+name)
		if file != "" {
			project.Path = path.Dir(file)
		}
		a.find(at, project)
		a.checkHanded(e, name)
		a.checkToolchains(e, name)
	case task.Risky:
		a.report(at, effect.TaskRisky, "run "+name+", which is named for deploying, releasing, resetting or migrating")
	case task.Other:
		a.report(at, effect.UnknownCode, "run "+name+", which stile cannot read in full")
	}
}

// checkHanded reports what is handed to code that was not read, and may lead it elsewhere.
func (a *analysis) checkHanded(e *errand, name string) {
	for _, value := range e.handed() {
		switch {
		case value.Hidden():
			a.report(e.cmd.Site, effect.RunHidden, "hand downloaded or decoded text to "+name)
		case !value.Tame():
			a.report(e.cmd.Site, effect.UnknownCode, "hand text that cannot be worked out to "+name)
		case slices.ContainsFunc(a.catalog.PathsIn(value), func(p string) bool { return a.leadsElsewhere(e.cmd.Dir, p) }):
			a.report(e.cmd.Site, effect.UnknownCode, "hand a path outside the workspace to "+name+", which stile cannot read in full")
		}
	}
}

// leadsElsewhere spares what is no path at all, such as /login, and a new place in temp for results.
func (a *analysis) leadsElsewhere(dir, name string) bool {
	p := a.folder(dir, effect.Literal(name))
	top, _, _ := strings.Cut(strings.TrimPrefix(p, "/"), "/")
	switch {
	case p == "":
		return true
	case a.inWorkspace(p):
		return false
	case a.System.InTemp(p) && !a.System.Within(p, a.System.Home):
		return a.mayExist(p) && !effect.WildcardAny(p, "*.log", "*.out", "*.txt") || effect.WildcardAny(path.Base(p), codeFiles...)
	}
	return !strings.HasPrefix(p, "/") || a.mayExist("/"+top)
}

// checkToolchains reports a variable that would change what a toolchain runs,
// since code that was not read may start that toolchain.
func (a *analysis) checkToolchains(e *errand, name string) {
	for _, v := range slices.Concat(e.cmd.Env, e.Vars) {
		var program string
		switch {
		case strings.HasPrefix(v.Name, "GO"):
			program = "go"
		case strings.HasPrefix(v.Name, "RUST"), strings.HasPrefix(v.Name, "CARGO"):
			program = "cargo"
		case strings.HasPrefix(v.Name, "PYTEST"):
			program = "pytest"
		default:
			continue
		}
		test := catalog.Command{Name: program, Args: []effect.Value{effect.Literal("test")}, Env: []effect.Var{v}, Dir: e.cmd.Dir}
		if plan := a.catalog.Explain(test); has(plan, effect.UnknownCode) || len(plan.Runs) > 0 {
			a.report(e.cmd.Site, effect.UnknownCode, "run "+name+" with "+v.Name+", which can make it run other code")
		}
	}
}
