package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

type function struct {
	body   *syntax.Stmt
	source string
}

// call is a function that has been entered and not left.
type call struct {
	function *function
	forks    int
}

// defined returns what a name may be: nil stands for no function.
func (r *route) defined(name string) []*function {
	if all := r.funcs.get(name); all != nil {
		return *all
	}
	return []*function{nil}
}

func (w *way) define(decl *syntax.FuncDecl) ends {
	if decl.Name == nil {
		w.doubt("")
		return mayFail(w.route)
	}
	f := &function{decl.Body, w.source}
	if old := w.defined(decl.Name.Value)[0]; old != nil && old.body == f.body {
		f = old // so that a definition in a loop settles
	}
	w.setFunction(decl.Name.Value, f)
	switch name := decl.Name.Value; name {
	case "export", "declare", "typeset", "local", "readonly", "nameref", "let", "exec":
		w.doubt("replace the builtin " + name)
		w.callBlind(name)
	case "command_not_found_handle", "command_not_found_handler":
		w.callBlind(name)
	}
	return succeeds(w.route)
}

func (w *way) setFunction(name string, f *function) {
	w.funcs = w.funcs.with(name, &[]*function{f})
}

// callBlind follows a function that something unseen may call.
func (w *way) callBlind(name string) {
	anything := OpaqueOutput()
	anything.Splits = true
	w.subshell([]route{w.route}, func(in interpreter, _ route) ends {
		blind := *w
		blind.interpreter = in
		return blind.invoke([]effect.Value{effect.Literal(name), anything})
	})
}

func (w *way) call(f *function, words []effect.Value) ends {
	if i := slices.IndexFunc(w.calls, func(c call) bool { return c.function == f }); i >= 0 {
		if w.forks > w.calls[i].forks {
			w.report(effect.Catastrophe, "start processes until the machine stalls")
		} else {
			w.report(effect.UnknownLimit, "call a function from itself, which may nest past any limit")
		}
		return mayFail(w.route)
	}
	in, before := w.interpreter, w.vars
	in.source, in.returns, in.loop = f.source, &ends{}, nil
	in.calls = append(slices.Clip(in.calls), call{f, in.forks})
	w.vars = w.vars.with(positional, variable{list: words[1:], guessed: w.guessed})
	return w.undoing(func() ends {
		e := in.stmt(f.body, []route{w.route})
		return e.plus(*in.returns)
	}, func(r *route) {
		r.vars = r.vars.restored(positional, before)
		prefix := in.shadowPrefix()
		r.vars.all.each(prefix, func(key string, outer *variable) bool {
			name, hidden := strings.CutPrefix(key, prefix)
			if hidden {
				r.vars = r.vars.set(name, outer).set(key, nil)
			}
			return hidden && in.budget.Spend(Item)
		})
	})
}

// shadowPrefix starts the names under which the current function keeps the
// variables that its locals hide.
func (in interpreter) shadowPrefix() string { return strconv.Itoa(len(in.calls)) + ":" }
