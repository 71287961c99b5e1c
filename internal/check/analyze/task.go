package analyze

import (
	"path"
	"slices"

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
