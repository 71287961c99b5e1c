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
				a.followBody(&errand{cmd: cmd, Tasks: tasks, name: name.Text}, body)
			}
		}
	}
}

// bodies reads a task once for each text that the call may have left in its files.
func (a *analysis) bodies(cmd shell.Command, tasks *catalog.Tasks, name string) (bodies []task.Body) {
	if tasks.Unread {
		return []task.Body{{Partial: true}}
	}
	for age, oldest := 0, 0; age <= oldest && a.budget.Spend(shell.Step); age++ {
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
	// What works on a whole tree, as a formatter does, is not aimed at the tasks.
	edited := slices.ContainsFunc(a.disk.writesTo(file), func(v *version) bool { return v.tree == nil }) ||
		len(a.disk.at(file).grafts) > 0
	switch {
	case a.overlong(at, file):
	case slices.ContainsFunc(texts, effect.Value.Hidden):
		a.report(at, effect.RunHidden, "run a task from "+path.Base(file)+", which the call downloads or decodes")
	case edited && slices.ContainsFunc(texts, func(text effect.Value) bool { return !text.Tame() }):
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
func (a *analysis) followBody(e *errand, body task.Body) {
	for _, step := range body.Steps {
		text := e.stepText(step, body.Partial)
		found := a.collect(func() { a.followStep(e.cmd, step.Dir, text) })
		if text.Tame() && !slices.ContainsFunc(found, isUnread) {
			a.keep(found)
			continue
		}
		purpose := e.purpose()
		if task.PurposeOf(step.Task) == task.Risky {
			purpose = task.Risky
		}
		if purpose == task.Routine {
			found = a.excuse(e, found)
		}
		a.keep(found)
		a.judgeByName(e, step.Task, body.File, purpose)
	}
	if body.Found && body.Partial || !body.Found && !e.Optional {
		a.judgeByName(e, e.name, body.File, e.purpose())
	}
}

// stepText returns a step's script, whose holes have the origins of the task's inputs.
func (e *errand) stepText(step task.Step, partial bool) effect.Value {
	text := shell.OpaqueOutput(e.handed()...)
	if from := shell.Origins(e.handed()...); from != 0 && !partial {
		text.From = from
	}
	for _, v := range e.cmd.Env {
		if v.Value.Hidden() {
			text.From |= v.Value.From
		}
	}
	return text.With(step.Script)
}

func (a *analysis) followStep(cmd shell.Command, dir string, text effect.Value) {
	defer a.restore(a.trail)
	a.enterBody(cmd.Site)
	cmd.Words, cmd.Dir = nil, a.folder("", shell.OpaqueOutput().With(dir))
	// Such holes are the runner's variables, for which followBody asks the task's name.
	skips := !text.Tame() && !text.Hidden()
	a.shell.Run(shell.Script{Command: cmd, Text: text, Own: true, SkipsHoleCheck: skips})
}
