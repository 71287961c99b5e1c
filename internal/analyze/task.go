package analyze

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/catalog"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/shell"
	"github.com/stile/stile/internal/task"
)

// tasks follows the tasks that a runner is asked for.
func (a *analysis) tasks(cmd shell.Command, tasks *catalog.Tasks) {
	for _, name := range tasks.Names {
		if !name.Known() || cmd.Dir == "" || !tasks.File.Known() {
			a.report(cmd.Site, effect.UnknownCode, "run a task that cannot be worked out")
			continue
		}
		body := task.Body{Partial: true}
		if !tasks.Unread {
			body = task.Read(a.request(cmd, tasks, name.Text), func(file string) (string, bool) { return a.taskFile(cmd.Site, file) })
		}
		if !body.Found && tasks.FallsBack && a.fallBack(cmd, name, tasks.Args) {
			continue
		}
		purpose := task.PurposeOf(name.Text)
		if name.Text == "" || tasks.Optional && purpose == task.Other {
			purpose = task.Routine // the default build, or a step of installing
		}
		a.followBody(cmd, tasks, body, purpose)
		if body.Partial && (body.Found || !tasks.Optional) || !body.Found && !tasks.Optional {
			a.judgeByName(cmd.Site, name.Text, body.File, purpose)
		}
	}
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

// taskFile returns the latest text of a task file that is known.
func (a *analysis) taskFile(at shell.Site, file string) (string, bool) {
	texts, _ := a.disk.contents(a.System.Real(file))
	if slices.ContainsFunc(texts, effect.Value.Hidden) {
		a.report(at, effect.RunHidden, "run a task from "+path.Base(file)+", which the call downloads or decodes")
	}
	for _, text := range slices.Backward(texts) {
		if text.Text != effect.Hole {
			return text.Text, true
		}
	}
	return "", false
}

// fallBack follows a runner to the tool or file that it runs for want of a task.
func (a *analysis) fallBack(cmd shell.Command, name effect.Value, args []effect.Value) bool {
	switch {
	case among(name.Text, "*.js *.mjs *.cjs *.jsx *.ts *.mts *.tsx"):
		a.text(cmd, catalog.Text{Language: catalog.Code, Value: name, InFile: true}, effect.UnknownCode)
	case among(name.Text, "*.sh"):
		a.run(cmd, catalog.Run{Form: catalog.RunScript, Words: slices.Concat([]effect.Value{name}, args)})
	case a.catalog.Knows(name.Text) && !among(name.Text, "test format reset"): // those are tasks far more often
		a.run(cmd, catalog.Run{Words: slices.Concat([]effect.Value{name}, args)})
	default:
		return false
	}
	return true
}

// followBody follows each step. Where one is not understood, the task's name decides.
func (a *analysis) followBody(cmd shell.Command, tasks *catalog.Tasks, body task.Body, purpose task.Purpose) {
	for _, step := range body.Steps {
		start := len(a.found)
		understood := a.followStep(cmd, step, tasks.Args, body.Partial)
		found := a.found[start:]
		if understood && !slices.ContainsFunc(found, isUnread) {
			continue
		}
		stepPurpose := purpose
		if task.PurposeOf(step.Task) == task.Risky {
			stepPurpose = task.Risky
		}
		if stepPurpose == task.Routine {
			a.found = a.found[:start+len(slices.DeleteFunc(found, isUnread))]
		}
		a.judgeByName(cmd.Site, step.Task, body.File, stepPurpose)
	}
}

// followStep reports whether the step's text is all known.
func (a *analysis) followStep(cmd shell.Command, step task.Step, args []effect.Value, partial bool) bool {
	defer a.restore(a.trail)
	a.enterBody(cmd.Site)
	text := garbled(args...)
	if from := effect.Join(args, "").From; from != 0 && !partial {
		text.From = from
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

// isUnread reports whether a finding is the project's own code not being understood.
func isUnread(f *finding) bool {
	switch f.Rule {
	case effect.UnknownCode, effect.UnknownPath, effect.UnknownSyntax:
		return true
	default:
		return f.Rule == effect.UnresolvedPath && f.Kind == effect.Write
	}
}

func (a *analysis) judgeByName(at shell.Site, name, file string, purpose task.Purpose) {
	switch name = strings.TrimSpace("the task " + name); purpose {
	case task.Routine:
		project := effect.Of(effect.RunProject, "run "+name)
		if file != "" {
			project.Path = path.Dir(file)
		}
		a.find(at, project)
	case task.Risky:
		a.report(at, effect.TaskRisky, "run "+name+", which is named for deploying, releasing, resetting or migrating")
	case task.Other:
		a.report(at, effect.UnknownCode, "run "+name+", which stile cannot read in full")
	}
}
