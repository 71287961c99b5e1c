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

func (w *way) assignment(node *syntax.Assign) assignment {
	a := assignment{name: node.Name.Value, value: w.assigned(node.Value), appends: node.Append, bare: node.Naked}
	if node.Index != nil {
		w.subscript(w.vars.get(a.name), node.Index)
		a.partly = true
		if _, ok := constant(node.Index); !ok && !w.vars.get(a.name).keyed {
			w.abort() // it may lie before the start
		}
	}
	if node.Array == nil {
		return a
	}
	a.list = []effect.Value{}
	for _, element := range node.Array.Elems {
		if element.Index != nil {
			w.subscript(w.vars.get(a.name), element.Index)
			a.list, a.partly = append(a.list, w.word(element.Value)), true
		} else {
			a.list = append(a.list, w.fields(element.Value)...)
		}
	}
	return a
}

// assigned expands the word of an assignment, where a tilde may follow a colon.
func (w *way) assigned(word *syntax.Word) effect.Value {
	if word == nil {
		return effect.Value{}
	}
	var pieces []piece
	for i, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			pieces = append(pieces, w.pieces(word.Parts[i:i+1], false)...)
			continue
		}
		pieces = append(pieces, w.pathList(lit.Value, i == 0, i == len(word.Parts)-1)...)
	}
	return w.joined(pieces)
}

func (w *way) assign(a assignment) {
	if !w.checkName(effect.Literal(a.name)) {
		return
	}
	w.checkSpecial(a)
	old := w.vars.get(a.name)
	if !w.budget.Spend(Item + Glance*len(old.list)) {
		return
	}
	if old.readOnly {
		w.abort()
		return
	}
	a.value.Splits = false
	v := variable{value: a.value, list: a.list, attributes: old.attributes, guessed: w.guessed}
	switch {
	case a.partly || old.keyed || len(a.list) > maxBraces:
		v.value, v.list = OpaqueOutput(slices.Concat(old.elements(), a.list, []effect.Value{a.value})...), nil
	case a.appends && a.list != nil:
		v.list, v.guessed = slices.Concat(old.elements(), a.list), v.guessed || old.guessed
	case a.appends:
		w.budget.Spend(len(old.value.Text) / Glance)
		v.value, v.guessed = w.bounded(old.scalar().Append(a.value)), v.guessed || old.guessed
	}
	if len(old.list) > 1 && v.list == nil && !a.partly { // only the first element is set
		v.value, v.list, v.guessed = effect.Value{}, slices.Concat([]effect.Value{v.value}, old.list[1:]), true
	}
	if old.integer {
		w.vars = w.vars.with(a.name, variable{value: number()}) // the expression may set it again
		w.evaluate(effect.Join(v.elements(), " "), 1)
		v.value, v.list = number(), nil
	}
	if old.recased {
		v.value, v.list = OpaqueOutput(v.elements()...), nil
	}
	v.unset, v.assigned, v.exported = false, true, old.exported || a.exports || w.options.allExport
	v.indexed = old.indexed || a.partly || a.list != nil
	if a.unsure {
		v = v.join(old)
	}
	w.vars = w.vars.with(a.name, v)
}

// checkName doubts what is not a plain name, since a subscript can run commands.
func (w *way) checkName(name effect.Value) bool {
	if !syntax.ValidName(name.Text) {
		w.report(effect.UnknownCode, "use a variable whose name cannot be worked out")
		return false
	}
	return true
}

// checkSpecial doubts the variables through which the shell runs other code.
func (w *way) checkSpecial(a assignment) {
	switch a.name {
	case "PS4":
		if !a.value.Known() || a.appends || a.list != nil || strings.ContainsAny(a.value.Text, "([`\\@!") {
			w.doubt("set a trace prompt that can run commands")
		}
	case "UID", "EUID", "PPID", "SHELLOPTS", "BASHOPTS", "BASH_VERSINFO": // read-only
		w.abort()
	case "RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS":
		w.evaluate(a.value, 1)
	case "BASH_CMDS", "BASH_ALIASES", "DIRSTACK", "BASH_ARGV0", "EXECIGNORE", "FUNCNEST", "POSIXLY_CORRECT", "BASH_COMPAT":
		w.doubt("set " + a.name + ", which changes how the shell works")
	}
}
