package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// declClause follows export, declare, local and their kin.
func (w *way) declClause(clause *syntax.DeclClause) ends {
	words := []effect.Value{effect.Literal(clause.Variant.Value)}
	var flags string
	var all []assignment
	for _, node := range clause.Args {
		if node.Name == nil {
			fields := w.fields(node.Value)
			words = append(words, fields...)
			flags, all = declarations(flags, all, fields)
			continue
		}
		if strings.Contains(flags, "A") { // its subscripts are keys from here on
			old := w.vars.get(node.Name.Value)
			old.keyed = true
			w.vars = w.vars.with(node.Name.Value, old)
		}
		a := w.assignment(node)
		if node.Value != nil && len(w.braces(node.Value)) > 1 {
			a.value = OpaqueOutput(a.value) // it is assigned once for each word
		}
		all, words = append(all, a), append(words, effect.Literal(a.name))
		if !a.bare {
			words[len(words)-1].Text += "=" + a.value.String()
		}
	}
	w.note(words)
	return w.declare(clause.Variant.Value, flags, all)
}

// declarations adds expanded words to the flags and assignments of a declare.
func declarations(flags string, all []assignment, words []effect.Value) (string, []assignment) {
	const maxFlags = 64 // far more than it has, so some are doubted
	for _, word := range words {
		if isOption(word) || strings.HasPrefix(word.Text, "+") {
			for _, letter := range word.Text {
				if !strings.ContainsRune(flags, letter) && len(flags) < maxFlags {
					flags += string(letter)
				}
			}
			continue
		}
		name, value, assigned := strings.Cut(word.Text, "=")
		name, appends := strings.CutSuffix(name, "+")
		if word.Splits {
			name = effect.Hole
		}
		all = append(all, assignment{name: name, value: word.With(value), appends: appends, bare: !assigned})
	}
	return flags, all
}

func (w *way) declare(builtin, flags string, all []assignment) ends {
	has := func(letters string) bool { return strings.ContainsAny(flags, letters) }
	switch {
	case has("fF"):
		if builtin == "readonly" || has("r") {
			w.doubt("make a function read-only")
		}
		w.declareFunctions(builtin == "export" || has("x"), all)
		return mayFail(w.route)
	case len(all) == 0 && builtin != "local":
		w.report(effect.SecretPrint, "print the environment")
	case !w.followsDeclare(builtin, flags, all):
		w.doubt("declare a variable in a way that stile does not follow")
	}
	for _, a := range all {
		if !w.checkName(effect.Literal(a.name)) {
			continue
		}
		if has("p") && a.bare && builtin != "export" {
			w.note([]effect.Value{effect.Literal("echo"), effect.Join(w.variable(a.name).elements(), " ")})
			continue
		}
		if builtin == "local" && len(w.calls) == 0 {
			return fails(w.route)
		}
		w.declareOne(builtin, flags, a)
	}
	return rarelyFails(w.route)
}

func (w *way) declareOne(builtin, flags string, a assignment) {
	has := func(letters string) bool { return strings.ContainsAny(flags, letters) }
	if len(w.calls) > 0 && builtin != "export" && builtin != "readonly" && !has("g") {
		w.makeLocal(a.name)
	}
	v := w.vars.get(a.name)
	v.integer, v.recased, v.keyed = v.integer || has("i"), v.recased || has("luc"), v.keyed || has("A")
	v.indexed = v.indexed || has("a")
	v.exported = v.exported || builtin == "export" || has("x")
	w.vars = w.vars.with(a.name, v)
	if (v.indexed || v.keyed) && a.list == nil && strings.ContainsAny(a.value.Text, "("+effect.Hole) {
		w.doubt("declare an array from text, which can run commands")
	}
	if !a.bare {
		w.assign(a)
	}
	if builtin == "readonly" || has("r") {
		v = w.vars.get(a.name)
		v.readOnly = true
		w.vars = w.vars.with(a.name, v)
	}
}

func (w *way) followsDeclare(builtin, flags string, all []assignment) bool {
	known := "-aAgilprtux"
	switch builtin {
	case "nameref":
		return false
	case "export":
		known = "-np"
	case "readonly":
		known = "-aAp"
	}
	for _, a := range all {
		hidden := w.isLocal(a.name)
		if strings.Contains(flags, "p") && !a.bare || strings.Contains(flags, "g") && (hidden || len(w.calls) > 1) {
			return false
		}
	}
	return strings.Trim(flags, known) == ""
}

func (w *way) declareFunctions(exports bool, all []assignment) {
	for _, a := range all {
		if exports {
			w.report(effect.UnknownCode, "hand a function to other programs")
			w.callBlind(a.name)
		}
	}
}

func (w *way) isLocal(name string) bool { return w.vars.all.get(w.shadowPrefix()+name) != nil }

func (w *way) makeLocal(name string) {
	outer := w.vars.get(name)
	if !w.isLocal(name) && !outer.readOnly {
		local := variable{attributes: attributes{unset: true, exported: outer.exported, keyed: outer.keyed}}
		w.vars = w.vars.with(w.shadowPrefix()+name, outer).with(name, local)
	}
}

func (w *way) unset(args []effect.Value) ends {
	flags, names := leadingOptions(args, "")
	if !flags.only("f") && !flags.only("v") {
		w.doubt("use an option of unset that stile does not follow")
	}
	for _, name := range names {
		base, index, _ := strings.Cut(name.Text, "[")
		switch old := w.vars.get(base); {
		case flags.has('f') || !flags.has('v') && w.defined(base)[0] != nil:
			w.setFunction(base, nil)
			if !flags.has('f') {
				w.doubt("unset what may be a variable or a function")
			}
		case index != "":
			w.evaluate(name.With(index), 1)
			w.assign(assignment{name: base, partly: true})
		case w.checkName(name) && !old.readOnly:
			// A program must be told only of the loss of what stile takes as given.
			gone := variable{attributes: attributes{unset: true, assigned: base == "PATH" || base == "HOME" || base == "TMPDIR"}}
			if len(w.calls) > 0 && !w.isLocal(base) {
				gone.unset, gone.value = false, OpaqueOutput(old.value) // a caller's local may have hidden another value
			}
			w.vars = w.vars.with(base, gone)
		}
	}
	return rarelyFails(w.route)
}
