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

// tasks follows the tasks that a runner is asked for.
func (a *analysis) tasks(cmd shell.Command, tasks *catalog.Tasks) {
	for _, name := range tasks.Names {
		if !name.Known() || cmd.Dir == "" || !tasks.File.Known() || tasks.File.Text == "-" || shell.IsDescriptor(tasks.File.Text) {
			a.report(cmd.Site, effect.UnknownCode, "run a task that cannot be worked out")
			continue
		}
		for _, body := range a.bodies(cmd, tasks, name.Text) {
			if body.Found || !tasks.FallsBack || !a.fallBack(cmd, name, tasks.Args) {
				a.followBody(&taskCall{cmd: cmd, Tasks: tasks, name: name.Text}, body)
			}
		}
	}
}

// bodies reads a task once for each text that the call may have left in its files.
func (a *analysis) bodies(cmd shell.Command, tasks *catalog.Tasks, name string) (bodies []task.Body) {
	if tasks.Unread {
		return []task.Body{{Partial: true}}
	}
	for age, oldest := 0, 0; age <= oldest && a.budget.Spend(shell.CostStep); age++ {
		body := task.Read(a.request(cmd, tasks, name), func(file string) (string, bool) {
			texts := a.taskTexts(cmd.Site, file)
			if len(texts) == 0 {
				return "", false
			}
			oldest = max(oldest, len(texts)-1)
			return texts[max(0, len(texts)-1-age)].Text, true
		})
		if age == 0 || body.Found {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

func (a *analysis) request(cmd shell.Command, tasks *catalog.Tasks, name string) task.Request {
	req := task.Request{Runner: tasks.Runner, Dir: cmd.Dir, Name: name, Vars: textsByName(tasks.Vars), Env: textsByName(cmd.Env)}
	if tasks.File.Text != "" {
		req.File = a.System.Abs(cmd.Dir, tasks.File.Text)
	}
	for _, arg := range tasks.Args {
		req.Args = append(req.Args, arg.Text)
	}
	return req
}

func textsByName(vars []effect.Var) map[string]string {
	texts := map[string]string{}
	for _, v := range vars {
		texts[v.Name] = v.Value.Text
	}
	return texts
}

// taskTexts returns the known texts that a task file may hold, the latest last.
func (a *analysis) taskTexts(at shell.Site, file string) []effect.Value {
	file = a.disk.real(file)
	texts, _ := a.source(at, file)
	// A write to a whole tree, such as a formatter's, does not count as an edit of the task file.
	edited := slices.ContainsFunc(a.disk.writesTo(file), func(v *version) bool { return v.tree == nil }) ||
		len(a.disk.at(file).aliases) > 0
	switch {
	case a.reportTooLong(at, file):
	case slices.ContainsFunc(texts, effect.Value.FetchedOrDecoded):
		a.report(at, effect.RunHidden, "run a task from "+path.Base(file)+", which the call downloads or decodes")
	case edited && slices.ContainsFunc(texts, func(text effect.Value) bool { return !text.OnlyNamesOrNumbers() }):
		a.report(at, effect.UnknownCode, "run a task from "+path.Base(file)+", which the call changes first")
	}
	return slices.DeleteFunc(texts, func(text effect.Value) bool { return text.Text == effect.Hole })
}

// fallBack follows a runner to the tool or file that it runs for want of a task.
func (a *analysis) fallBack(cmd shell.Command, name effect.Value, args []effect.Value) bool {
	switch {
	case effect.WildcardAny(name.Text, "*.js", "*.mjs", "*.cjs", "*.jsx", "*.ts", "*.mts", "*.tsx"):
		a.text(cmd, catalog.Text{Language: catalog.Code, Value: name, InFile: true}, effect.UnknownCode)
	case path.Ext(name.Text) == ".sh":
		a.run(cmd, catalog.Run{Form: catalog.RunScript, Words: slices.Concat([]effect.Value{name}, args)})
	case a.catalog.Knows(name.Text) && !slices.Contains([]string{"test", "format", "reset"}, name.Text): // those are tasks far more often
		a.run(cmd, catalog.Run{Words: slices.Concat([]effect.Value{name}, args)})
	default:
		return false
	}
	return true
}

// followBody follows each step. Where one is not understood, the task's name decides.
func (a *analysis) followBody(call *taskCall, body task.Body) {
	for _, step := range body.Steps {
		text := call.stepText(step, body.Partial)
		found := a.collect(func() { a.followStep(call.cmd, step.Dir, text) })
		if text.OnlyNamesOrNumbers() && !slices.ContainsFunc(found, isUnknown) {
			a.keep(found)
			continue
		}
		purpose := call.purpose()
		if task.PurposeOf(step.Task) == task.Risky {
			purpose = task.Risky
		}
		if purpose == task.Routine {
			found = a.dropUnknowns(call, found)
		}
		a.keep(found)
		a.reportByName(call, step.Task, body.File, purpose)
	}
	if body.Found && body.Partial || !body.Found && !call.Optional {
		a.reportByName(call, call.name, body.File, call.purpose())
	}
}

// stepText returns a step's script, whose holes have the origins of the task's inputs.
func (call *taskCall) stepText(step task.Step, partial bool) effect.Value {
	text := shell.OpaqueOutput(call.inputs()...)
	if from := shell.Origins(call.inputs()...); from != 0 && !partial {
		text.From = from
	}
	for _, v := range call.cmd.Env {
		if v.Value.FetchedOrDecoded() {
			text.From |= v.Value.From
		}
	}
	return text.With(step.Script)
}

func (a *analysis) followStep(cmd shell.Command, dir string, text effect.Value) {
	defer a.restore(a.callChain)
	a.enterBody(cmd.Site)
	cmd.Words, cmd.Dir = nil, a.resolveDir("", shell.OpaqueOutput().With(dir))
	// Such holes are the runner's variables, for which followBody asks the task's name.
	skips := !text.OnlyNamesOrNumbers() && !text.FetchedOrDecoded()
	a.shell.Run(shell.Script{Command: cmd, Text: text, OwnProcess: true, SkipsHoleCheck: skips})
}

// taskCall is one task with its inputs: the arguments and variables that the call passes to it. A
// routine name, such as test, clears unknown code in the project's own text, but never in the inputs.
type taskCall struct {
	*catalog.Tasks
	cmd  shell.Command
	name string
	// baseline holds the keys of the task's unknowns when it has no inputs. It is filled on demand.
	baseline map[string]bool
}

func (call *taskCall) purpose() task.Purpose {
	purpose := task.PurposeOf(call.name)
	if call.name == "" || call.Optional && purpose == task.Other {
		return task.Routine // the default build, or a step of installing
	}
	return purpose
}

// inputs returns the arguments and the values of the command line's variables.
func (call *taskCall) inputs() []effect.Value {
	values := slices.Clone(call.Args)
	for _, v := range call.Vars {
		values = append(values, v.Value)
	}
	return values
}

// dropUnknowns returns a step's findings without those that only say that the project's
// own text is not understood. An unknown that the call's inputs bring in stays.
func (a *analysis) dropUnknowns(call *taskCall, found []*finding) []*finding {
	if a.keepsUnknowns {
		return found
	}
	noInputs := len(call.inputs())+len(call.cmd.Env)+len(a.disk.versions) == 0
	return slices.DeleteFunc(found, func(f *finding) bool {
		return isUnknown(f) && (noInputs || a.baselineUnknowns(call)[a.unknownKey(f)])
	})
}

// baselineUnknowns analyses the task as it is on the disk, with no inputs, and returns the keys of its findings.
func (a *analysis) baselineUnknowns(call *taskCall) map[string]bool {
	if call.baseline != nil {
		return call.baseline
	}
	bare, tasks := newAnalysis(a.Env, a.catalog, a.budget), *call.Tasks
	bare.keepsUnknowns, bare.via, bare.commands = true, a.via, a.commands
	tasks.Names, tasks.Args, tasks.Vars = []effect.Value{effect.Literal(call.name)}, nil, nil
	bare.tasks(shell.Command{Site: shell.Site{Dir: call.cmd.Dir}}, &tasks)
	call.baseline = map[string]bool{}
	for _, f := range bare.found {
		call.baseline[a.unknownKey(f)] = true
	}
	return call.baseline
}

// unknownKey identifies a finding across two analyses. For a program that the catalog lacks, only the name counts.
func (a *analysis) unknownKey(f *finding) string {
	program := ""
	if n := len(f.Commands); n > 0 {
		program, _, _ = strings.Cut(f.Commands[n-1].Text, " ")
	}
	if !a.catalog.Knows(program) {
		return fmt.Sprintln(f.Rule, program)
	}
	return fmt.Sprintln(f.Rule, program, f.Detail)
}

// isUnknown reports whether a finding only says that some code is not understood.
func isUnknown(f *finding) bool {
	return f.Rule == effect.UnknownCode || f.Rule == effect.UnknownPath || f.Rule == effect.UnknownSyntax ||
		f.Rule == effect.UnresolvedPath && f.Kind == effect.Write
}

func (a *analysis) reportByName(call *taskCall, name, file string, purpose task.Purpose) {
	at := call.cmd.Site
	name = strings.TrimSpace("the task " + name)
	switch purpose {
	case task.Routine:
		project := effect.Of(effect.RunProject, "run "+name)
		if file != "" {
			project.Path = path.Dir(file)
		}
		a.reportFinding(at, project)
		a.checkTaskInputs(call, name)
		a.checkToolchains(call, name)
	case task.Risky:
		a.report(at, effect.TaskRisky, "run "+name+", which is named for deploying, releasing, resetting or migrating")
	case task.Other:
		a.report(at, effect.UnknownCode, "run "+name+", which stile cannot read in full")
	}
}

// checkTaskInputs reports the inputs that may redirect a task whose code was not read.
func (a *analysis) checkTaskInputs(call *taskCall, name string) {
	for _, value := range call.inputs() {
		switch {
		case value.FetchedOrDecoded():
			a.report(call.cmd.Site, effect.RunHidden, "hand downloaded or decoded text to "+name)
		case !value.OnlyNamesOrNumbers():
			a.report(call.cmd.Site, effect.UnknownCode, "hand text that cannot be worked out to "+name)
		case slices.ContainsFunc(a.catalog.PathsIn(value), func(p string) bool { return a.leavesWorkspace(call.cmd.Dir, p) }):
			a.report(call.cmd.Site, effect.UnknownCode, "hand a path outside the workspace to "+name+", which stile cannot read in full")
		}
	}
}

// leavesWorkspace reports whether an argument names something outside the workspace. Text that only
// looks like a path, such as /login, does not, and nor does a new place in temp for results.
func (a *analysis) leavesWorkspace(dir, name string) bool {
	p := a.resolveDir(dir, effect.Literal(name))
	switch {
	case p == "":
		return true
	case a.inWorkspace(p):
		return false
	case a.System.InSharedTemp(p):
		return a.mayExist(p) && !effect.WildcardAny(p, "*.log", "*.out", "*.txt") || effect.WildcardAny(path.Base(p), codeFiles...)
	}
	return a.hasRealRoot(p)
}

// checkToolchains reports a variable that would change what a toolchain runs,
// since code that was not read may start that toolchain.
func (a *analysis) checkToolchains(call *taskCall, name string) {
	for _, v := range slices.Concat(call.cmd.Env, call.Vars) {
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
		test := catalog.Command{Name: program, Args: []effect.Value{effect.Literal("test")}, Env: []effect.Var{v}, Dir: call.cmd.Dir}
		if plan := a.catalog.Explain(test); hasRule(plan, effect.UnknownCode) || len(plan.Runs) > 0 {
			e := effect.Of(effect.UnknownCode, "run "+name+" with "+v.Name+", which can make it run other code")
			e.ToolOption = true
			a.Report(call.cmd.Site, e)
		}
	}
}
