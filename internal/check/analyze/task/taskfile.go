package task

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/effect"
)

var taskfileNames = []string{
	"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml", "taskfile.dist.yml",
	"Taskfile.dist.yaml", "taskfile.dist.yaml",
}

// taskfile is one of Task's files, as the root or as included.
type taskfile struct {
	*reader
	root     *taskfile
	file     string
	dir      string // where its tasks run
	content  node
	vars     *scope
	env      *scope
	included map[string]*taskfile // nil for one that cannot be read
}

func (r *reader) readTaskfile() {
	file, text, ok := r.nearest(taskfileNames...)
	if !ok {
		return
	}
	r.body.File = file
	dir := path.Dir(file)
	special := new(scope).inner()
	for name, value := range map[string]string{
		"ROOT_DIR": dir, "ROOT_TASKFILE": file, "USER_WORKING_DIR": r.Dir, "TASK_EXE": "task",
		"CLI_ARGS": strings.TrimSpace(withArgs("", r.Args)),
	} {
		special.set(name, value)
	}
	t := &taskfile{reader: r, file: file, dir: dir}
	t.root = t
	t.load(text, special, new(scope))
	r.body.Found = t.call(cmp.Or(r.Name, "default"), nil)
}

// load reads the file and works out its variables, which runs their commands.
func (t *taskfile) load(text string, vars, env *scope) {
	t.content, t.included = t.decode(text, asYAML), map[string]*taskfile{}
	vars = vars.inner()
	vars.set("TASKFILE", t.file)
	vars.set("TASKFILE_DIR", path.Dir(t.file))
	t.vars, t.env = vars.inner(), env.inner()
	// A template sees the file's environment as variables too.
	t.define(vars, t.content.get("env"), t.vars, t.dir)
	t.define(t.vars, t.content.get("vars"), t.vars, t.dir)
	t.env.exported = t.define(t.env, t.content.get("env"), t.vars, t.dir)
	for _, name := range slices.Sorted(maps.Keys(t.Vars)) {
		t.vars.define(name, func() string { return t.expand(node{t.Vars[name]}, t.vars) })
	}
	t.vars.evaluate()
}

// define adds a table's variables to a scope, and returns their names.
func (t *taskfile) define(into *scope, table node, vars *scope, dir string) (names []string) {
	for name, value := range table.entries() {
		names = append(names, name)
		into.define(name, func() string {
			if command := value.get("sh"); command.exists() {
				return t.output(name, dir, t.expand(command, vars))
			}
			return t.expand(value, vars)
		})
	}
	return names
}

// call adds the task that name means in this file, and reports whether there is one.
func (t *taskfile) call(name string, given map[string]string) bool {
	if !t.enter() {
		return false
	}
	defer t.leave()
	if rest, ok := strings.CutPrefix(name, ":"); ok {
		return t.root.call(rest, given)
	}
	tasks := t.content.get("tasks")
	if tasks.get(name).exists() {
		t.run(name, tasks.get(name), given)
		return true
	}
	for key, task := range tasks.entries() {
		if t.spend("") && (task.get("aliases").lists(name) || effect.Wildcard(key, name)) {
			t.run(name, task, given)
			return true
		}
	}
	namespace, rest, _ := strings.Cut(name, ":")
	for key, include := range t.content.get("includes").entries() {
		inner := name
		if !include.get("flatten").isTrue() {
			if key != namespace && !include.get("aliases").lists(namespace) {
				continue
			}
			inner = cmp.Or(rest, "default")
		}
		if included := t.include(key, include); included != nil && included.call(inner, given) {
			return true
		}
	}
	return false
}

func (t *taskfile) include(key string, include node) *taskfile {
	if included, ok := t.included[key]; ok {
		return included
	}
	t.included[key] = nil
	place := join(path.Dir(t.file), t.expand(include.or("taskfile"), t.vars))
	file, text, ok := t.first(place, append([]string{place}, taskfileNames...)...)
	if !ok {
		t.body.Partial = t.body.Partial || !include.get("optional").isTrue() || !known(place)
		return nil
	}
	included := &taskfile{reader: t.reader, root: t.root, file: file, dir: t.dir}
	if dir := include.get("dir"); dir.exists() {
		included.dir = join(path.Dir(t.file), t.expand(dir, t.vars))
	}
	vars := t.vars.inner()
	t.define(vars, include.get("vars"), vars, t.dir)
	included.load(text, vars, t.env)
	t.included[key] = included
	return included
}

// taskRun is a task with its variables.
type taskRun struct {
	*taskfile
	name, dir, exports string
	vars               *scope
}

func (t *taskfile) run(name string, task node, given map[string]string) {
	work := []string{t.file, t.dir, name}
	called := t.vars.inner()
	for _, variable := range slices.Sorted(maps.Keys(given)) {
		called.set(variable, given[variable])
		work = append(work, variable, given[variable])
	}
	if !t.enterOnce(work...) {
		return
	}
	defer t.leave()
	called.set("TASK", name)
	run := taskRun{taskfile: t, name: name, vars: called.inner()}
	run.dir = join(t.dir, t.expand(task.get("dir"), called))
	called.set("TASK_DIR", run.dir)
	t.define(run.vars, task.get("vars"), run.vars, run.dir)
	run.vars.evaluate()
	env := t.env.inner()
	env.exported = t.define(env, task.get("env"), run.vars, run.dir)
	run.exports = env.exports()

	for _, dependency := range task.get("deps").items() {
		run.repeat(dependency, taskRun.callOther)
	}
	for _, check := range slices.Concat(task.get("if").items(), task.get("preconditions").items(), task.get("status").items()) {
		run.shell(check.or("sh"))
	}
	for _, command := range slices.Concat(task.or("cmds").items(), task.get("cmd").items()) {
		run.repeat(command, taskRun.command)
	}
}

// repeat adds an entry once for each item of its for, or else once.
func (t taskRun) repeat(entry node, add func(taskRun, node)) {
	loop := entry.get("for")
	if !loop.exists() {
		add(t, entry)
		return
	}
	items := []string{effect.Hole}
	if _, isList := loop.value.([]any); isList {
		items = nil
		for _, item := range loop.items() {
			items = append(items, t.expand(item, t.vars))
		}
	} else if value, ok := t.vars.lookup(loop.get("var").text()); ok && !loop.get("split").exists() {
		items = strings.Fields(value)
	}
	for _, item := range items {
		each := t
		each.vars = t.vars.inner()
		each.vars.set(cmp.Or(loop.get("as").text(), "ITEM"), item)
		add(each, entry)
	}
}

func (t taskRun) command(entry node) {
	t.shell(entry.get("if"))
	if deferred := entry.get("defer"); deferred.exists() {
		entry = deferred
	}
	switch {
	case entry.get("task").exists():
		t.callOther(entry)
	case entry.isTable() && !entry.get("cmd").exists():
		t.markPartial()
	default:
		t.shell(entry.or("cmd"))
	}
}

func (t taskRun) shell(command node) { t.step(t.name, t.dir, t.exports, t.expand(command, t.vars)) }

func (t taskRun) callOther(entry node) {
	vars, given := t.vars.inner(), map[string]string{}
	for _, name := range t.define(vars, entry.get("vars"), t.vars, t.dir) {
		given[name], _ = vars.lookup(name)
	}
	if !t.call(t.expand(entry.or("task"), t.vars), given) {
		t.markPartial()
	}
}

// expand fills in a Go template: variables, default and a few of Task's functions.
func (t *taskfile) expand(template node, vars *scope) string {
	return t.fill(template.text(), func(expression string) string {
		head, tail, piped := strings.Cut(expression, "|")
		words := templateWords(head + " " + tail)
		switch {
		case len(words) == 3 && words[0] == "default" && !piped:
			return t.orDefault(words[2], words[1], vars)
		case len(words) == 3 && words[1] == "default" && piped:
			return t.orDefault(words[0], words[2], vars)
		case len(words) == 2 && piped && slices.Contains([]string{"shellQuote", "q"}, words[1]):
			return quote(t.operand(words[0], vars))
		case len(words) == 2 && slices.Contains([]string{"shellQuote", "q"}, words[0]):
			return quote(t.operand(words[1], vars))
		case len(words) == 1:
			return t.operand(words[0], vars)
		}
		return effect.Hole
	})
}

func (t *taskfile) orDefault(word, fallback string, vars *scope) string {
	name, isVariable := strings.CutPrefix(word, ".")
	_, defined := vars.lookup(name)
	if _, set := t.Env[name]; defined || set || !isVariable {
		if value := t.operand(word, vars); value != "" {
			return value
		}
	}
	return t.operand(fallback, vars)
}

func (t *taskfile) operand(word string, vars *scope) string {
	if name, ok := strings.CutPrefix(word, "."); ok {
		if value, ok := vars.lookup(name); ok {
			return value
		}
		return t.environment(name)
	}
	if text, err := strconv.Unquote(word); err == nil {
		return text
	}
	if word == "exeExt" {
		return ""
	}
	return effect.Hole
}

// templateWords splits an action at the blanks outside its strings.
func templateWords(action string) (words []string) {
	for action = strings.TrimSpace(action); action != ""; action = strings.TrimSpace(action) {
		word, err := strconv.QuotedPrefix(action)
		if err != nil {
			word, _ = cutWord(action)
		}
		words, action = append(words, word), action[len(word):]
	}
	return words
}
