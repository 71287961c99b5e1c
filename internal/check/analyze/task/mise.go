package task

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// In each list, an earlier name wins.
var (
	miseFiles = []string{
		"mise.local.toml", ".mise.local.toml", "mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml",
		".config/mise.toml", ".config/mise/config.toml",
	}
	miseTaskFolders = []string{"mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"}
)

// miseProject is the configuration of a directory and all above it.
type miseProject struct {
	*reader
	configs []miseConfig // nearest first
	vars    *scope
	env     *scope
}

// miseConfig is a file, or a folder that has none and may still hold file tasks.
type miseConfig struct {
	file, root string
	content    node
}

// miseTask is a table of a configuration file, or a script with such a table in its comments.
type miseTask struct {
	miseConfig
	name, script string
	table        node
}

func (r *reader) readMise() {
	p := &miseProject{reader: r, vars: new(scope).inner(), env: new(scope).inner()}
	for dir := range upward(r.Dir) {
		had := len(p.configs)
		for _, name := range miseFiles {
			if file, text, ok := r.first(dir, name); ok {
				p.configs = append(p.configs, miseConfig{file, dir, r.decode(text, toml.Unmarshal)})
			}
		}
		if len(p.configs) == had {
			p.configs = append(p.configs, miseConfig{root: dir})
		}
	}
	for _, config := range slices.Backward(p.configs) {
		p.define(p.vars, config, config.content.get("vars"))
		p.env.exported = append(p.env.exported, p.define(p.env, config, config.content.get("env"))...)
	}
	p.vars.evaluate()
	p.env.evaluate()
	words := append([]string{cmp.Or(r.Name, "default")}, r.Args...)
	for len(words) > 0 {
		end := slices.Index(append(words, ":::"), ":::")
		if found := end > 0 && p.call(words[0], words[1:end]); found {
			r.body.Found = true
		} else if len(words) <= len(r.Args) {
			r.markPartial()
		}
		words = words[min(end+1, len(words)):]
	}
}

// define adds the variables of an env or vars table to a scope, and returns their names.
func (p *miseProject) define(into *scope, config miseConfig, tables node) (names []string) {
	for _, table := range tables.items() {
		for name, value := range table.entries() {
			switch {
			case name == "_":
				for _, script := range value.get("source").items() {
					p.step("env", config.root, "", withArgs(".", []string{join(config.root, p.expand(config, script.or("path"), nil))}))
				}
			case secret.Named(name):
				// The commands in a secret's template run, but its value must not end up in a reason.
				into.define(name, func() string { p.expand(config, value.or("value"), nil); return p.environment(name) })
			default:
				names = append(names, name)
				into.define(name, func() string { return p.expand(config, value.or("value"), nil) })
			}
		}
	}
	return names
}

// call adds the tasks that a name or a glob means, and reports whether there are any.
func (p *miseProject) call(name string, args []string) bool {
	var seen []string
	for _, config := range p.configs {
		for _, task := range p.tasksOf(config, name) {
			if !slices.Contains(seen, task.name) {
				seen = append(seen, task.name)
				p.run(task, args)
			}
		}
		if len(seen) > 0 && !strings.Contains(name, "*") {
			break
		}
	}
	if strings.Contains(name, "*") {
		p.markPartial() // the file tasks that match cannot be listed
	}
	return len(seen) > 0
}

func (p *miseProject) tasksOf(config miseConfig, name string) (tasks []miseTask) {
	tables, folders := []node{config.content.get("tasks")}, slices.Clone(miseTaskFolders)
	for _, include := range config.content.get("task_config").get("includes").items() {
		if path.Ext(include.text()) != ".toml" {
			folders = append(folders, include.text())
		} else if _, text, ok := p.first(config.root, include.text()); ok {
			tables = append(tables, p.decode(text, toml.Unmarshal))
		}
	}
	for _, table := range tables {
		for key, task := range table.entries() {
			if p.spend("") && (effect.Wildcard(name, key) || task.get("alias").lists(name)) {
				tasks = append(tasks, miseTask{miseConfig: config, name: key, table: task})
			}
		}
	}
	for _, folder := range folders {
		base := strings.ReplaceAll(name, ":", "/")
		if file, text, ok := p.first(join(config.root, folder), base, base+".sh", base+"/_default"); ok {
			// A table of the same name only adds to the script, so both are taken.
			tasks = append(tasks, miseTask{config, path.Join(folder, base), file, p.scriptTable(text)})
		}
	}
	return tasks
}

// scriptTable reads the #MISE comments of a file task.
func (p *miseProject) scriptTable(script string) node {
	var table strings.Builder
	for line := range strings.Lines(script) {
		comment := strings.TrimLeft(line, "#/ ")
		for _, mark := range [...]string{"MISE ", "[MISE] ", "mise "} {
			if entry, ok := strings.CutPrefix(comment, mark); ok && comment != line && (mark != "mise " || strings.Contains(entry, "=")) {
				table.WriteString(entry)
			}
		}
	}
	return p.decode(table.String(), toml.Unmarshal)
}

func (p *miseProject) run(task miseTask, args []string) {
	if !p.enterOnce(append([]string{task.root, task.name}, args...)...) {
		return
	}
	defer p.leave()
	p.body.File = cmp.Or(p.body.File, task.script, task.file)
	for _, dependency := range task.table.get("depends").items() {
		p.callOther(task, dependency)
	}
	outerVars, outerEnv := p.vars, p.env
	p.vars, p.env = p.vars.inner(), p.env.inner()
	p.define(p.vars, task.miseConfig, task.table.get("vars"))
	p.env.exported = p.define(p.env, task.miseConfig, task.table.get("env"))
	p.commands(task, args)
	p.vars, p.env = outerVars, outerEnv
	for _, dependency := range task.table.get("depends_post").items() {
		p.callOther(task, dependency)
	}
}

func (p *miseProject) commands(task miseTask, args []string) {
	expand := func(template node) string { return p.expand(task.miseConfig, template, args) }
	dir := join(task.root, cmp.Or(expand(task.table.get("dir")), expand(task.content.get("task_config").get("dir"))))
	exports := p.env.exports()
	if file := task.table.get("file"); file.exists() {
		task.script = join(task.root, expand(file))
	}
	if task.script != "" {
		p.step(task.name, dir, exports, withArgs(quote(task.script), args))
	}
	commands := task.table.or("run").items()
	for i, command := range commands {
		if command.isTable() {
			for _, other := range append(command.get("tasks").items(), command.get("task").items()...) {
				p.callOther(task, other)
			}
			p.body.Partial = p.body.Partial || command.get("args").exists() || command.get("env").exists()
			continue
		}
		script := expand(command)
		if shebang, ok := strings.CutPrefix(strings.TrimSpace(script), "#!"); ok {
			shebang, script, _ = strings.Cut(shebang, "\n")
			p.step(task.name, dir, exports, viaStdin(strings.Fields(shebang), script, args))
			continue
		}
		// Arguments that the task does not declare go to its last command.
		if i == len(commands)-1 && !task.table.get("usage").exists() && !strings.Contains(command.text(), "arg(") {
			script = withArgs(script, args)
		}
		p.step(task.name, dir, exports, viaArgument(strings.Fields(task.table.get("shell").text()), script))
	}
}

// callOther adds a task that is named as "build --release", as a list of words or as a table.
func (p *miseProject) callOther(from miseTask, entry node) {
	var words []string
	for _, item := range append(entry.or("task").items(), entry.get("args").items()...) {
		words = append(words, strings.Fields(p.expand(from.miseConfig, item, nil))...)
	}
	if len(words) == 0 || !p.call(words[0], words[1:]) || entry.get("env").exists() {
		p.markPartial()
	}
}

// expand fills in a Tera template: variables, the environment, commands and the first argument.
func (p *miseProject) expand(config miseConfig, template node, args []string) string {
	return p.fill(template.text(), func(expression string) string {
		if name, ok := strings.CutPrefix(expression, "env."); ok {
			if value, ok := p.env.lookup(name); ok {
				return value
			}
			return p.environment(name)
		}
		if value, ok := p.vars.lookup(strings.TrimPrefix(expression, "vars.")); ok {
			return value
		}
		if _, call, ok := strings.Cut(expression, "exec("); ok {
			ts, rest, _ := lexJust(call, ")") // Tera's strings are near enough to just's
			if len(ts) < 3 || ts[0] != "command" || !isString(ts[2]) || len(ts) > 3 && ts[3] != "," {
				return p.markPartial()
			}
			if value := p.output("env", config.root, p.justString(ts[2])); rest == "" {
				return value
			}
		}
		switch {
		case expression == "config_root":
			return config.root
		case expression == "cwd":
			return p.Dir
		case strings.HasPrefix(expression, "arg(") && len(args) == 1 && strings.Count(template.text(), "arg(") == 1:
			return quote(args[0])
		}
		return effect.Hole
	})
}
