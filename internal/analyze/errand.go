package analyze

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/catalog"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/shell"
	"github.com/stile/stile/internal/task"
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

// excuse drops the findings from start on that only say the project's own code is not understood.
func (a *analysis) excuse(e *errand, start int) {
	if a.strict {
		return
	}
	untouched := len(e.handed())+len(e.cmd.Env)+len(a.disk.versions) == 0
	kept := slices.DeleteFunc(a.found[start:], func(f *finding) bool {
		return isUnread(f) && (untouched || a.ownDoubts(e)[a.doubt(f)])
	})
	a.found = a.found[:start+len(kept)]
}

// ownDoubts follows the task as it lies on the disk, with nothing handed in.
func (a *analysis) ownDoubts(e *errand) map[string]bool {
	if e.own != nil {
		return e.own
	}
	bare, tasks := newAnalysis(a.Ground, a.catalog), *e.Tasks
	bare.strict, bare.trail = true, a.trail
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

// isUnread reports whether a finding is code not being understood.
func isUnread(f *finding) bool {
	switch f.Rule {
	case effect.UnknownCode, effect.UnknownPath, effect.UnknownSyntax:
		return true
	default:
		return f.Rule == effect.UnresolvedPath && f.Kind == effect.Write
	}
}

func (a *analysis) judgeByName(e *errand, name, file string, purpose task.Purpose) {
	at := e.cmd.Site
	switch name = strings.TrimSpace("the task " + name); purpose {
	case task.Routine:
		project := effect.Of(effect.RunProject, "run "+name)
		if file != "" {
			project.Path = path.Dir(file)
		}
		a.find(at, project)
		a.checkHanded(e, name)
	case task.Risky:
		a.report(at, effect.TaskRisky, "run "+name+", which is named for deploying, releasing, resetting or migrating")
	case task.Other:
		a.report(at, effect.UnknownCode, "run "+name+", which stile cannot read in full")
	}
}

// checkHanded reports what is handed to code that was not read, and may lead it elsewhere.
func (a *analysis) checkHanded(e *errand, name string) {
	for _, value := range e.handed() {
		leaves := slices.ContainsFunc(a.catalog.PathsIn(value), func(p string) bool {
			return !a.inWorkspace(a.folder(e.cmd.Dir, effect.Literal(p)))
		})
		switch {
		case value.Hidden():
			a.report(e.cmd.Site, effect.RunHidden, "hand downloaded or decoded text to "+name)
		case !value.Tame():
			a.report(e.cmd.Site, effect.UnknownCode, "hand text that cannot be worked out to "+name)
		case leaves:
			a.report(e.cmd.Site, effect.UnknownCode, "hand a path outside the workspace to "+name+", which stile cannot read in full")
		}
	}
}
