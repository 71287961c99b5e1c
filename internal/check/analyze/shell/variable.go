package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// positional names the array that holds $1, $2 and so on.
const positional = "@"

type variable struct {
	value effect.Value
	list  []effect.Value // not nil for an array whose order is known
	attributes
	// guessed marks a value that stile worked out from the disk or assumed. It
	// is good for finding paths, but no branch is ruled out because of it.
	guessed bool
}

type attributes struct {
	unset    bool
	assigned bool // by the call
	exported bool
	readOnly bool
	integer  bool
	recased  bool // declare -l or -u
	indexed  bool // an array, even if its elements are not known
	keyed    bool // declare -A
}

// variables are never changed once a route holds them.
type variables struct {
	all *treap[variable]
	// passed are those of them that a program may receive.
	passed *treap[variable]
	zsh    bool
}

// environment returns a shell's first variables: the few whose values stile assumes, and those of env.
func (s *Shell) environment(dir string, env []effect.Var) variables {
	vars := variables{}.with("IFS", variable{value: effect.Literal(blanks)}).with("CDPATH", variable{guessed: true})
	for _, given := range [...]struct{ name, text string }{
		{"HOME", s.sys.Home}, {"USER", s.sys.User}, {"TMPDIR", s.sys.Temp}, {"PWD", dir},
		{"PATH", "/usr/bin"}, // stands for the user's own, which is trusted
	} {
		if given.text != "" {
			vars = vars.with(given.name, variable{value: effect.Literal(given.text), attributes: attributes{exported: true}, guessed: true})
		}
	}
	s.budget.Spend(CostItem * len(env))
	for _, v := range env {
		if !v.Exported {
			v.Value = joinValues(v.Value, effect.Opaque(effect.FromEnv))
		}
		if v.Name != "IFS" && v.Name != "PWD" {
			vars = vars.with(v.Name, variable{value: v.Value, attributes: attributes{assigned: true, exported: v.Exported}, guessed: true})
		}
	}
	return vars
}

func (vars variables) get(name string) variable {
	switch name { // the shell keeps setting these
	case "?", "#", "$", "-", "RANDOM", "SECONDS", "LINENO", "PPID", "UID", "EUID":
		return variable{value: anyNumber()}
	case "_":
		return variable{value: OpaqueOutput()}
	}
	special := bashSpecial
	if vars.zsh {
		special = vars.zshSpecial
	}
	if v, ok := special(name); ok {
		return v
	}
	if v := vars.all.get(name); v != nil {
		return *v
	}
	if name == "BASH_SOURCE" && !vars.zsh {
		return vars.get("0")
	}
	if secret.Named(name) {
		return variable{value: effect.Opaque(effect.FromEnv | effect.FromSecret)}
	}
	return variable{value: effect.Opaque(effect.FromEnv)}
}

// bashSpecial returns a variable that bash keeps itself.
func bashSpecial(name string) (variable, bool) {
	switch name {
	case "SRANDOM", "BASHPID", "EPOCHSECONDS", "PIPESTATUS":
		return variable{value: anyNumber()}, true
	case "BASH_REMATCH", "BASH_COMMAND", "BASH_EXECUTION_STRING", "BASH_ARGV", "BASH_LINENO", "BASH_SUBSHELL", "EPOCHREALTIME", "FUNCNAME", "DIRSTACK":
		return variable{value: OpaqueOutput()}, true
	}
	return variable{}, false
}

// stored returns the variable as it was set, or the zero value if neither the call nor stile has set it.
func (vars variables) stored(name string) variable {
	if v := vars.all.get(vars.holder(name)); v != nil {
		return *v
	}
	return variable{}
}

func (vars variables) with(name string, v variable) variables { return vars.set(name, &v) }

// restored returns vars with name as it is in earlier.
func (vars variables) restored(name string, earlier variables) variables {
	name = vars.holder(name)
	return vars.set(name, earlier.all.get(name))
}

// set takes nil to remove the name.
func (vars variables) set(name string, v *variable) variables {
	if holder := vars.holder(name); holder != name {
		if v != nil && strings.HasSuffix(name, "path") {
			v = v.asSearchPath()
		}
		name = holder
	}
	vars.all = vars.all.with(name, v)
	if v != nil && v.assigned && (v.exported || mayBeExported(name)) && syntax.ValidName(name) {
		vars.passed = vars.passed.with(name, v)
	} else if vars.passed.get(name) != nil {
		vars.passed = vars.passed.with(name, nil)
	}
	return vars
}

// mayBeExported reports whether a name is in the style of the environment, and so may already be there.
func mayBeExported(name string) bool {
	return name == strings.ToUpper(name) || strings.HasSuffix(name, "_proxy") || strings.HasPrefix(name, "npm_config_")
}

// passedOn returns the variables set by the call that a program may receive.
func (vars variables) passedOn() (env []effect.Var) {
	vars.passed.each("", func(name string, v *variable) bool {
		env = append(env, effect.Var{Name: name, Value: v.scalar(), Exported: v.exported})
		return true
	})
	return env
}

func (vars variables) equal(other variables) bool { return vars.all.equal(other.all, variable.equal) }

// join returns variables that may be either.
func (vars variables) join(other variables) variables {
	joined := vars
	vars.all.eachDifference(other.all, func(name string, _, _ *variable) bool {
		joined = joined.with(name, vars.get(name).join(other.get(name)))
		return true
	})
	return joined
}

// size is the cost of reading the whole variable.
func (v variable) size() int {
	size := len(v.value.Text)
	for _, element := range v.list {
		size += CostLookup + len(element.Text)
	}
	return size
}

func (v variable) scalar() effect.Value {
	value, _ := v.at(0)
	return value
}

// at returns an array's element, and false if it certainly has none there.
func (v variable) at(i int) (effect.Value, bool) {
	if v.list == nil {
		if i > 0 && v.value.Known() {
			return effect.Value{}, false
		}
		if i > 0 {
			return orEmpty(v.value), true
		}
		return v.value, !v.unset
	}
	for j, element := range v.list {
		if element.Splits || j == i {
			if element.Splits {
				element = orEmpty(joinValues(v.list[j:]...))
			}
			element.Splits = false
			return element, true
		}
	}
	return effect.Value{}, false
}

func (v variable) elements() []effect.Value {
	if v.list != nil || v.unset {
		return v.list
	}
	v.value.Splits = !v.value.Known()
	return []effect.Value{v.value}
}

func (v variable) equal(other variable) bool {
	return v.attributes == other.attributes && v.guessed == other.guessed && same(v.value, other.value) &&
		(v.list == nil) == (other.list == nil) && slices.EqualFunc(v.list, other.list, same)
}

// join returns a variable that may be either.
func (v variable) join(other variable) variable {
	if v.equal(other) {
		return v
	}
	value := joinValues(slices.Concat([]effect.Value{v.scalar(), other.scalar()}, v.list, other.list)...)
	if v.list != nil || other.list != nil || v.unset != other.unset || v.readOnly != other.readOnly {
		value = effect.Opaque(origin(value) | effect.FromEnv)
	}
	value.Splits = false
	return variable{value: value, guessed: true, attributes: attributes{
		unset: v.unset && other.unset, assigned: v.assigned || other.assigned, exported: v.exported || other.exported,
		integer: v.integer || other.integer, recased: v.recased || other.recased || v.readOnly || other.readOnly,
		indexed: v.indexed || other.indexed, keyed: v.keyed || other.keyed,
	}}
}

type assignment struct {
	name  string
	value effect.Value
	list  []effect.Value // not nil for name=(…)

	appends bool
	exports bool
	partly  bool // sets some elements of an array
	unsure  bool // may leave the variable as it was
	bare    bool // only names the variable, as in export name
}

func (ev *evaluation) assignment(node *syntax.Assign) assignment {
	a := assignment{name: node.Name.Value, value: ev.assigned(node.Value), appends: node.Append, bare: node.Naked}
	if node.Index != nil {
		ev.subscript(ev.vars.get(a.name), node.Index)
		a.partly = true
		if _, ok := constant(node.Index); !ok && !ev.vars.get(a.name).keyed {
			ev.abort() // it may lie before the start
		}
	}
	if node.Array == nil {
		return a
	}
	a.list = []effect.Value{}
	for _, element := range node.Array.Elems {
		if element.Index != nil {
			ev.subscript(ev.vars.get(a.name), element.Index)
			a.list, a.partly = append(a.list, ev.word(element.Value)), true
		} else {
			a.list = append(a.list, ev.fields(element.Value)...)
		}
	}
	return a
}

// assigned expands the word of an assignment, where a tilde may follow a colon.
func (ev *evaluation) assigned(word *syntax.Word) effect.Value {
	if word == nil {
		return effect.Value{}
	}
	var pieces []piece
	for i, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			pieces = append(pieces, ev.pieces(word.Parts[i:i+1], false)...)
			continue
		}
		pieces = append(pieces, ev.pathList(lit.Value, i == 0, i == len(word.Parts)-1)...)
	}
	return ev.joined(ev.zshFilenames(pieces))
}

func (ev *evaluation) assign(a assignment) {
	if !ev.checkName(effect.Literal(a.name)) {
		return
	}
	ev.checkSpecial(a)
	old := ev.vars.get(a.name)
	if !ev.budget.Spend(CostItem + CostLookup*len(old.list)) {
		return
	}
	if old.readOnly {
		ev.abort()
		return
	}
	a.value.Splits = false
	before := old
	if ev.zsh {
		a, old = zshAssignment(a, old)
	}
	v := variable{value: a.value, list: a.list, attributes: old.attributes, guessed: ev.guessed}
	switch {
	case a.partly || old.keyed || len(a.list) > maxBraces:
		v.value, v.list = OpaqueOutput(slices.Concat(old.elements(), a.list, []effect.Value{a.value})...), nil
	case a.appends && a.list != nil:
		v.list, v.guessed = slices.Concat(old.elements(), a.list), v.guessed || old.guessed
	case a.appends:
		ev.budget.Spend(len(old.value.Text) / CostLookup)
		v.value, v.guessed = ev.bounded(old.scalar().Append(a.value)), v.guessed || old.guessed
	}
	if len(old.list) > 1 && v.list == nil && !a.partly { // only the first element is set
		v.value, v.list, v.guessed = effect.Value{}, slices.Concat([]effect.Value{v.value}, old.list[1:]), true
	}
	if old.integer {
		ev.vars = ev.vars.with(a.name, variable{value: anyNumber()}) // the expression may set it again
		text := effect.Join(v.elements(), " ")
		ev.evaluate(text, 1)
		v.value, v.list = anyNumber(), nil
		if ev.zsh { // see setNumber
			v.value = joinValues(v.value, text)
		}
	}
	if old.recased {
		v.value, v.list = OpaqueOutput(v.elements()...), nil
	}
	v.unset, v.assigned, v.exported = false, true, old.exported || a.exports || ev.options.allExport
	v.indexed = old.indexed || a.partly || a.list != nil
	if a.unsure {
		v = v.join(before)
	}
	ev.vars = ev.vars.with(a.name, v)
}

// checkName reports whether name is a plain variable name. Anything else is a finding, since a
// subscript can run commands.
func (ev *evaluation) checkName(name effect.Value) bool {
	if !syntax.ValidName(name.Text) {
		ev.report(effect.UnknownCode, "use a variable whose name cannot be worked out")
		return false
	}
	return true
}

// checkSpecial reports an assignment to a variable through which the shell runs other code.
func (ev *evaluation) checkSpecial(a assignment) {
	if ev.zsh {
		ev.checkZshSpecial(a)
	}
	switch ev.vars.holder(a.name) {
	case "PS4":
		if !a.value.Known() || a.appends || a.list != nil || strings.ContainsAny(a.value.Text, "([`\\@!") {
			ev.reportUnknown("set a trace prompt that can run commands")
		}
	case "UID", "EUID", "PPID", "SHELLOPTS", "BASHOPTS", "BASH_VERSINFO": // read-only
		ev.evaluateOperands(a.value)
		ev.abort()
	case "RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS":
		ev.evaluate(a.value, 1)
	case "BASH_CMDS", "BASH_ALIASES", "DIRSTACK", "BASH_ARGV0", "EXECIGNORE", "FUNCNEST", "POSIXLY_CORRECT", "BASH_COMPAT":
		ev.reportUnknown("set " + a.name + ", which changes how the shell works")
	}
}
