package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// declClause follows export, declare, local and their kin.
func (ev *evaluation) declClause(clause *syntax.DeclClause) outcomes {
	words := []effect.Value{effect.Literal(clause.Variant.Value)}
	var flags string
	var all []assignment
	for _, node := range clause.Args {
		if node.Name == nil {
			fields := ev.fields(node.Value)
			words = append(words, fields...)
			flags, all = declarations(flags, all, fields)
			continue
		}
		if strings.Contains(flags, "A") { // its subscripts are keys from here on
			old := ev.vars.get(node.Name.Value)
			old.keyed = true
			ev.vars = ev.vars.with(node.Name.Value, old)
		}
		a := ev.assignment(node)
		if node.Value != nil && len(ev.braces(node.Value)) > 1 {
			a.value = OpaqueOutput(a.value) // it is assigned once for each word
		}
		all, words = append(all, a), append(words, effect.Literal(a.name))
		if !a.bare {
			words[len(words)-1].Text += "=" + a.value.String()
		}
	}
	ev.noteBuiltin(words)
	return ev.declare(clause.Variant.Value, flags, all)
}

// declarations adds expanded words to the flags and assignments of a declare.
func declarations(flags string, all []assignment, words []effect.Value) (string, []assignment) {
	const maxFlags = 64 // far more than declare has, so a full list is reported as unknown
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

func (ev *evaluation) declare(builtin, flags string, all []assignment) outcomes {
	has := func(letters string) bool { return strings.ContainsAny(flags, letters) }
	switch {
	case has("fF"):
		if ev.zsh && len(all) > 0 && flags != "-f" {
			ev.reportUnknown("declare a function or a float in a way that stile does not follow")
		}
		if builtin == "readonly" || has("r") {
			ev.reportUnknown("make a function read-only")
		}
		ev.declareFunctions(builtin == "export" || has("x"), all)
		return mayFail(ev.route)
	case len(all) == 0 && (builtin != "local" || ev.zsh):
		ev.report(effect.SecretPrint, "print the environment")
	case !ev.followsDeclare(builtin, flags, all):
		ev.reportUnknown("declare a variable in a way that stile does not follow")
	}
	for _, a := range all {
		if !ev.checkName(effect.Literal(a.name)) {
			continue
		}
		if has("p") && a.bare && (builtin != "export" || ev.zsh) {
			ev.printVariable(a.name)
			continue
		}
		if builtin == "local" && len(ev.calls) == 0 && !ev.zsh {
			return fails(ev.route)
		}
		ev.declareOne(builtin, flags, a)
	}
	return rarelyFails(ev.route)
}

func (ev *evaluation) printVariable(name string) {
	value := effect.Join(ev.variable(name).elements(), " ")
	ev.noteBuiltin([]effect.Value{effect.Literal("echo"), value})
	ev.printTo(1, OpaqueOutput(value))
}

func (ev *evaluation) declareOne(builtin, flags string, a assignment) {
	has := func(letters string) bool { return strings.ContainsAny(flags, letters) }
	if ev.zsh {
		a = ev.declareInZsh(builtin, flags, a)
	} else if len(ev.calls) > 0 && builtin != "export" && builtin != "readonly" && !has("g") {
		ev.makeLocal(a.name)
	}
	v := ev.vars.get(a.name)
	v.integer, v.recased, v.keyed = v.integer || has("i"), v.recased || has("luc"), v.keyed || has("A")
	v.indexed = v.indexed || has("a")
	v.exported = v.exported || builtin == "export" || has("x")
	ev.vars = ev.vars.with(a.name, v)
	if (v.indexed || v.keyed) && a.list == nil && strings.ContainsAny(a.value.Text, "("+effect.Hole) {
		ev.reportUnknown("declare an array from text, which can run commands")
	}
	if !a.bare {
		ev.assign(a)
	}
	if builtin == "readonly" || has("r") {
		v = ev.vars.get(a.name)
		v.readOnly = true
		ev.vars = ev.vars.with(a.name, v)
	}
}

func (ev *evaluation) followsDeclare(builtin, flags string, all []assignment) bool {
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
		hidden := ev.isLocal(a.name)
		if strings.Contains(flags, "p") && !a.bare || strings.Contains(flags, "g") && (hidden || len(ev.calls) > 1) {
			return false
		}
	}
	return strings.Trim(flags, known) == ""
}

func (ev *evaluation) declareFunctions(exports bool, all []assignment) {
	for _, a := range all {
		if exports {
			ev.report(effect.UnknownCode, "hand a function to other programs")
			ev.callWithUnknownArgs(a.name)
		}
	}
}

func (ev *evaluation) isLocal(name string) bool {
	return ev.vars.all.get(ev.shadowPrefix()+ev.vars.holder(name)) != nil
}

func (ev *evaluation) makeLocal(name string) {
	name = ev.vars.holder(name)
	outer := ev.vars.get(name)
	if !ev.isLocal(name) && !outer.readOnly {
		local := variable{attributes: attributes{unset: true, exported: outer.exported, keyed: outer.keyed}}
		ev.vars = ev.vars.with(ev.shadowPrefix()+name, outer).with(name, local)
	}
}

func (ev *evaluation) unset(args []effect.Value) outcomes {
	flags, names := leadingOptions(args, "")
	if !flags.only("f") && !flags.only("v") {
		ev.reportUnknown("use an option of unset that stile does not follow")
	}
	for _, name := range names {
		base, index, _ := strings.Cut(name.Text, "[")
		switch old := ev.vars.get(base); {
		case flags.has('f') || !flags.has('v') && ev.defined(base)[0] != nil:
			ev.setFunction(base, nil)
			if !flags.has('f') {
				ev.reportUnknown("unset what may be a variable or a function")
			}
		case index != "":
			ev.evaluate(name.With(index), 1)
			ev.assign(assignment{name: base, partly: true})
		case ev.checkName(name) && !old.readOnly:
			if ev.zsh {
				ev.checkZshSpecial(assignment{name: base})
			}
			// Programs are told of an unset only for the variables whose values stile assumes.
			gone := variable{attributes: attributes{unset: true, assigned: base == "PATH" || base == "HOME" || base == "TMPDIR"}}
			if len(ev.calls) > 0 && !ev.isLocal(base) {
				gone.unset, gone.value = false, OpaqueOutput(old.value) // a caller's local may have hidden another value
			}
			ev.vars = ev.vars.with(base, gone)
		}
	}
	return rarelyFails(ev.route)
}
