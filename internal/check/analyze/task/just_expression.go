package task

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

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
