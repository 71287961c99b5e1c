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
		start := len(a.found)
		understood := a.followStep(e, step, body.Partial)
		if understood && !slices.ContainsFunc(a.found[start:], isUnread) {
			continue
		}
		purpose := e.purpose()
		if task.PurposeOf(step.Task) == task.Risky {
			purpose = task.Risky
		}
		if purpose == task.Routine {
			a.excuse(e, start)
		}
		a.judgeByName(e, step.Task, body.File, purpose)
	}
	if body.Found && body.Partial || !body.Found && !e.Optional {
		a.judgeByName(e, e.name, body.File, e.purpose())
	}
}

// followStep reports whether the step's text is all known.
func (a *analysis) followStep(e *errand, step task.Step, partial bool) bool {
	defer a.restore(a.trail)
	cmd := e.cmd
	a.enterBody(cmd.Site)
	text := garbled(e.handed()...)
	if from := shell.Origins(e.handed()...); from != 0 && !partial {
		text.From = from
	}
	for _, v := range cmd.Env {
		if v.Value.Hidden() {
			text.From |= v.Value.From
		}
	}
	text = text.With(step.Script)
	cmd.Words, cmd.Dir = nil, a.folder("", effect.Opaque(effect.FromOutput).With(step.Dir))
	start := len(a.found)
	a.shell.Run(shell.Script{Command: cmd, Text: text, Own: true})
	// The shell first reports the holes as hidden text, but here they are the runner's variables.
	if !text.Tame() && !text.Hidden() && len(a.found) > start && a.found[start].Rule == effect.RunHidden {
		a.found = slices.Delete(a.found, start, start+1)
	}
	return text.Tame()
}
