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

func (ev *evaluation) define(decl *syntax.FuncDecl) outcomes {
	if decl.Name == nil {
		ev.reportUnknown("")
		return mayFail(ev.route)
	}
	f := &function{decl.Body, ev.source}
	if old := ev.defined(decl.Name.Value)[0]; old != nil && old.body == f.body {
		f = old // so that a loop with a definition reaches a fixed point
	}
	ev.setFunction(decl.Name.Value, f)
	switch name := decl.Name.Value; name {
	case "export", "declare", "typeset", "local", "readonly", "nameref", "let", "exec":
		ev.reportUnknown("replace the builtin " + name)
		ev.callWithUnknownArgs(name)
	case "command_not_found_handle", "command_not_found_handler":
		ev.callWithUnknownArgs(name)
	}
	return succeeds(ev.route)
}

func (ev *evaluation) setFunction(name string, f *function) {
	ev.funcs = ev.funcs.with(name, &[]*function{f})
}

// callWithUnknownArgs follows a function that code which stile does not see may call.
func (ev *evaluation) callWithUnknownArgs(name string) {
	anything := OpaqueOutput()
	anything.Splits = true
	ev.subshell([]route{ev.route}, func(in interpreter, _ route) outcomes {
		caller := *ev
		caller.interpreter = in
		return caller.invoke([]effect.Value{effect.Literal(name), anything})
	})
}

func (ev *evaluation) call(f *function, words []effect.Value) outcomes {
	if i := slices.IndexFunc(ev.calls, func(c call) bool { return c.function == f }); i >= 0 {
		if ev.forks > ev.calls[i].forks {
			ev.report(effect.Catastrophe, "start processes until the machine stalls")
		} else {
			ev.report(effect.UnknownLimit, "call a function from itself, which may nest past any limit")
		}
		return mayFail(ev.route)
	}
	in, before := ev.interpreter, ev.vars
	in.source, in.returns, in.loop = f.source, &outcomes{}, nil
	in.calls = append(slices.Clip(in.calls), call{f, in.forks})
	ev.vars = ev.vars.with(positional, variable{list: words[1:], guessed: ev.guessed})
	return ev.withCleanup(func() outcomes {
		e := in.stmt(f.body, []route{ev.route})
		return e.plus(*in.returns)
	}, func(r *route) {
		r.vars = r.vars.restored(positional, before)
		prefix := in.shadowPrefix()
		r.vars.all.each(prefix, func(key string, outer *variable) bool {
			name, hidden := strings.CutPrefix(key, prefix)
			if hidden {
				r.vars = r.vars.set(name, outer).set(key, nil)
			}
			return hidden && in.budget.Spend(CostItem)
		})
	})
}

// shadowPrefix starts the names under which the current function keeps the
// variables that its locals hide.
func (in interpreter) shadowPrefix() string { return strconv.Itoa(len(in.calls)) + ":" }
