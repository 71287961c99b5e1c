package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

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
	return ev.joined(pieces)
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
		ev.evaluate(effect.Join(v.elements(), " "), 1)
		v.value, v.list = anyNumber(), nil
	}
	if old.recased {
		v.value, v.list = OpaqueOutput(v.elements()...), nil
	}
	v.unset, v.assigned, v.exported = false, true, old.exported || a.exports || ev.options.allExport
	v.indexed = old.indexed || a.partly || a.list != nil
	if a.unsure {
		v = v.join(old)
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
	switch a.name {
	case "PS4":
		if !a.value.Known() || a.appends || a.list != nil || strings.ContainsAny(a.value.Text, "([`\\@!") {
			ev.reportUnknown("set a trace prompt that can run commands")
		}
	case "UID", "EUID", "PPID", "SHELLOPTS", "BASHOPTS", "BASH_VERSINFO": // read-only
		ev.abort()
	case "RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS":
		ev.evaluate(a.value, 1)
	case "BASH_CMDS", "BASH_ALIASES", "DIRSTACK", "BASH_ARGV0", "EXECIGNORE", "FUNCNEST", "POSIXLY_CORRECT", "BASH_COMPAT":
		ev.reportUnknown("set " + a.name + ", which changes how the shell works")
	}
}
