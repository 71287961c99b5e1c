package task

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

func (r *reader) readJust() {
	names := []string{"justfile", "Justfile", "JUSTFILE", ".justfile", ".Justfile"}
	file, text, ok := r.nearest(names...)
	for ok {
		r.body.File = file
		j := justRun{reader: r, loaded: map[string]*justModule{}}
		root := j.module(file, text, r.Vars)
		words := append([]string{r.Name}, r.Args...)
		for len(words) > 0 {
			m, recipes, rest := j.find(root, words)
			if len(recipes) == 0 {
				r.body.Partial = r.body.Partial || r.body.Found
				break
			}
			// What a recipe has no parameters for names further recipes.
			taken := min(len(rest), len(recipes[0].parameters))
			if slices.ContainsFunc(recipes[0].parameters, func(p justParameter) bool { return p.variadic }) {
				taken = len(rest)
			}
			r.body.Found, words = true, rest[taken:]
			j.run(m, recipes, rest[:taken])
		}
		if r.body.Found || !root.isSet("fallback") {
			return
		}
		r.File, r.Dir = "", path.Dir(path.Dir(file))
		below := file
		file, text, ok = r.nearest(names...)
		ok = ok && len(path.Dir(file)) < len(path.Dir(below))
	}
}

// justRun is one invocation of just.
type justRun struct {
	*reader
	loaded map[string]*justModule
}

func (m *justModule) isSet(setting string) bool { return m.settings[setting].at(0) == "true" }

// module loads a justfile and works out its variables, which runs their commands.
func (j justRun) module(file, text string, overrides map[string]string) *justModule {
	if j.loaded[file] != nil {
		return j.loaded[file]
	}
	m := &justModule{file: file, settings: map[string]tokens{}, aliases: map[string]string{}, modules: map[string][]string{}}
	j.parseJust(m, file, text)
	j.loaded[file], m.scope = m, new(scope).inner()
	for _, v := range m.variables {
		m.scope.define(v.name, func() string {
			if value, ok := overrides[v.name]; ok {
				return value
			}
			return justEvaluator{j.reader, m, m.scope, v.name}.evaluate(v.value)
		})
		if v.exported || m.isSet("export") {
			m.scope.exported = append(m.scope.exported, v.name)
		}
	}
	m.scope.evaluate()
	return m
}

// find follows words through modules and aliases to a recipe, which may have a
// version for each system, and returns the words that are left.
func (j justRun) find(m *justModule, words []string) (_ *justModule, recipes []*justRecipe, rest []string) {
	name := ""
	if len(words) > 0 {
		name, words = words[0], words[1:]
	}
	if !j.enter() {
		return nil, nil, nil
	}
	defer j.leave()
	if target := m.aliases[name]; target != "" {
		return j.find(m, append([]string{target}, words...))
	}
	if strings.Contains(name, "::") {
		return j.find(m, append(strings.Split(name, "::"), words...))
	}
	if file, text, ok := j.first("", m.modules[name]...); ok {
		return j.find(j.module(file, text, nil), words)
	}
	if name == "" {
		name = m.defaultRecipe()
	}
	for _, recipe := range m.recipes {
		if recipe.name == name {
			recipes = append(recipes, recipe)
		}
	}
	return m, recipes, words
}

func (m *justModule) defaultRecipe() (name string) {
	for _, recipe := range m.recipes {
		if slices.Contains(recipe.attributes, "default") || name == "" && recipe.file == m.file {
			name = recipe.name
		}
	}
	return name
}

func (j justRun) run(m *justModule, recipes []*justRecipe, args []string) {
	if !j.enterOnce(append([]string{"run", m.file, recipes[0].name}, args...)...) {
		return
	}
	defer j.leave()
	for _, recipe := range recipes {
		e := justEvaluator{j.reader, m, m.scope.inner(), recipe.name}
		positional := e.bind(recipe, args)
		for _, dependency := range recipe.dependencies {
			var values []string
			for rest := dependency[min(1, len(dependency)):]; len(rest) > 0; {
				values = append(values, e.expression(&rest))
			}
			if m, recipes, _ := j.find(m, []string{dependency.at(0)}); len(recipes) > 0 {
				j.run(m, recipes, values)
			} else {
				j.markPartial()
			}
		}
		if !m.isSet("positional-arguments") && !slices.Contains(recipe.attributes, "positional-arguments") {
			positional = nil
		}
		e.recipeBody(recipe, positional)
	}
}

// bind gives the parameters their values, and returns the arguments with defaults filled in.
func (e justEvaluator) bind(recipe *justRecipe, args []string) []string {
	args = slices.Clone(args)
	for i, p := range recipe.parameters {
		if i == len(args) && p.value != nil {
			args = append(args, e.evaluate(p.value))
		}
		values := args[min(i, len(args)):]
		if !p.variadic {
			values = values[:min(1, len(values))]
		}
		e.scope.set(p.name, strings.Join(values, " "))
		if p.exported || e.module.isSet("export") {
			e.scope.exported = append(e.scope.exported, p.name)
		}
	}
	return args
}

func (e justEvaluator) recipeBody(recipe *justRecipe, positional []string) {
	dir, exports := e.dir(), e.scope.exports()
	if slices.Contains(recipe.attributes, "no-cd") {
		dir = e.Dir
	}
	if values, _ := e.attribute(recipe, "working-directory"); len(values) > 0 {
		dir = join(dir, values[0])
	}
	if values, _ := e.attribute(recipe, "env"); len(values) == 2 {
		exports += export(values[0], values[1])
	}
	text := strings.TrimRight(strings.Join(recipe.lines, "\n"), "\n")
	interpreter, isScript := e.attribute(recipe, "script")
	if isScript && len(interpreter) == 0 {
		interpreter = e.setting("script-interpreter")
	}
	if shebang, ok := strings.CutPrefix(text, "#!"); ok {
		shebang, text, _ = strings.Cut(shebang, "\n")
		interpreter, isScript = strings.Fields(e.interpolate(shebang)), true
	}
	if isScript {
		e.step(e.task, dir, exports, viaStdin(interpreter, e.interpolate(text), positional))
		return
	}
	if len(positional) > 0 {
		exports += withArgs("set --", positional) + "\n"
	}
	for _, line := range logicalLines(text) {
		if !e.module.isSet("ignore-comments") || !strings.HasPrefix(line, "#") {
			e.step(e.task, dir, exports, viaArgument(e.setting("shell"), e.interpolate(strings.TrimLeft(line, "@-"))))
		}
	}
}

// attribute returns the arguments of one of a recipe's attributes.
func (e justEvaluator) attribute(recipe *justRecipe, name string) (values []string, ok bool) {
	i := slices.Index(recipe.attributes, name)
	if i < 0 {
		return nil, false
	}
	rest := recipe.attributes[i:]
	if rest.at(1) == ":" {
		return e.literals(tokens{rest.at(2)}), true
	}
	return e.literals(rest[:rest.term()]), true
}

func (e justEvaluator) setting(name string) []string { return e.literals(e.module.settings[name]) }

func (e justEvaluator) literals(ts tokens) (values []string) {
	for _, token := range ts {
		if isString(token) {
			values = append(values, e.justString(token))
		}
	}
	return values
}

// dir is where the module's commands run.
func (e justEvaluator) dir() string {
	dir := path.Dir(e.module.file)
	if setting, ok := e.module.settings["working-directory"]; ok {
		if !isString(setting.at(0)) || len(setting) > 2 {
			return e.markPartial()
		}
		dir = join(dir, e.justString(setting[0]))
	}
	return dir
}

// justEvaluator works out expressions for one recipe or variable.
type justEvaluator struct {
	*reader
	module *justModule
	scope  *scope
	task   string
}

// interpolate fills in each {{…}} of a recipe's text.
func (e justEvaluator) interpolate(text string) string {
	var filled strings.Builder
	for {
		before, after, ok := strings.Cut(text, "{{")
		filled.WriteString(before)
		if !ok {
			return filled.String()
		}
		text, ok = strings.CutPrefix(after, "{{")
		if ok {
			filled.WriteString("{{")
			continue
		}
		ts, rest, ended := lexJust(after, "}}")
		text = rest
		if !ended {
			return filled.String() + e.markPartial()
		}
		filled.WriteString(e.evaluate(ts))
	}
}

func (e justEvaluator) evaluate(ts tokens) string {
	value := e.expression(&ts)
	if len(ts) > 0 {
		return e.markPartial()
	}
	return value
}

// take removes and returns the first token.
func (t *tokens) take() string {
	token := t.at(0)
	*t = (*t)[min(1, len(*t)):]
	return token
}

// expression takes one expression off the tokens. The commands of a branch that
// is not taken are added all the same.
func (e justEvaluator) expression(ts *tokens) string {
	if !e.enter() {
		*ts = nil
		return effect.Hole
	}
	defer e.leave()
	value := ""
	if ts.at(0) != "/" {
		value = e.term(ts)
	}
	switch ts.at(0) {
	case "+":
		ts.take()
		value += e.expression(ts)
	case "/":
		value += ts.take() + e.expression(ts)
	case "&&", "||":
		operator, other := ts.take(), e.expression(ts)
		if empty := e.compare(value, "==", ""); empty == (operator == "||") {
			value = other
		} else if empty {
			value = ""
		}
	}
	if !e.spend(value) {
		return effect.Hole
	}
	return value
}

func (e justEvaluator) compare(a, operator, b string) bool {
	if known(a+b) && slices.Contains([]string{"==", "!="}, operator) {
		return (a == b) == (operator == "==")
	}
	return e.assume(a+" is "+b) != strings.HasPrefix(operator, "!")
}

func (e justEvaluator) term(ts *tokens) string {
	switch token := ts.take(); {
	case token == "(" || token == "{":
		value := e.expression(ts)
		ts.take()
		return value
	case token == "if":
		a, operator, b := e.expression(ts), ts.take(), e.expression(ts)
		then, _, otherwise := e.term(ts), ts.take(), e.expression(ts)
		if e.compare(a, operator, b) {
			return then
		}
		return otherwise
	case strings.HasPrefix(token, "`"):
		return e.command(strings.Trim(token, "`"))
	case isString(token):
		return e.justString(token)
	case isName(token) && ts.at(0) == "(":
		var args []string
		for ts.take() != ")" && len(*ts) > 0 {
			if ts.at(0) != ")" {
				args = append(args, e.expression(ts))
			}
		}
		return e.function(token, args)
	case slices.Contains([]string{"BOLD", "NORMAL", "RED", "GREEN", "YELLOW", "BLUE", "MAGENTA", "CYAN", "WHITE", "BLACK", "ITALIC", "UNDERLINE"}, token):
		return "" // a terminal's escape sequence
	default:
		if value, ok := e.scope.lookup(token); ok {
			return value
		}
		return e.markPartial()
	}
}

func (e justEvaluator) command(text string) string {
	return e.output(e.task, e.dir(), viaArgument(e.setting("shell"), text))
}

// justString returns the value of a string token.
func (r *reader) justString(token string) string {
	quoted := strings.TrimLeft(token, "xf")
	size := 1
	if strings.HasPrefix(quoted, "'''") || strings.HasPrefix(quoted, `"""`) {
		size = 3
	}
	if len(quoted) < 2*size {
		return r.markPartial()
	}
	text := quoted[size : len(quoted)-size]
	if quoted != token && strings.ContainsAny(text, "$~{") {
		return effect.Hole // expanded by a shell's rules, or formatted
	}
	if quoted[0] == '"' {
		text = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\"`, `"`, `\\`, `\`, "\\\n", "", `\u`, effect.Hole).Replace(text)
	}
	if size == 3 {
		text = strings.TrimSpace(text)
	}
	return text
}

func (e justEvaluator) function(name string, args []string) string {
	first := tokens(args).at(0)
	name = strings.TrimSuffix(strings.TrimSuffix(name, "_native"), "ectory")
	switch name {
	case "env", "env_var", "env_var_or_default":
		if _, set := e.Env[first]; !set && len(args) == 2 {
			return args[1]
		}
		return e.environment(first)
	case "shell":
		if len(args) > 1 {
			first = withArgs("set --", args[1:]) + "\n" + first
		}
		return e.command(first)
	case "justfile":
		return e.body.File
	case "justfile_dir":
		return path.Dir(e.body.File)
	case "source_dir", "module_dir":
		return path.Dir(e.module.file)
	case "invocation_dir":
		return e.Dir
	case "home_dir":
		return e.environment("HOME")
	case "just_executable":
		return "just"
	case "quote":
		return "'" + strings.ReplaceAll(first, "'", `'\''`) + "'"
	case "join":
		return strings.Join(args, "/")
	case "absolute_path":
		return join(e.dir(), first)
	case "require", "which":
		return first
	case "num_cpus":
		return "1" // any number would do
	}
	if !known(first) {
		return effect.Hole
	}
	switch name {
	case "parent_dir":
		return path.Dir(first)
	case "file_name":
		return path.Base(first)
	case "clean":
		return path.Clean(first)
	case "trim":
		return strings.TrimSpace(first)
	}
	return effect.Hole
}
