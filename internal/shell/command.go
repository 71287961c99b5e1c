package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// simple follows assignments, words and redirections.
func (w *way) simple(cmd *syntax.CallExpr, redirects []*syntax.Redirect) ends {
	words := w.fields(cmd.Args...)
	if len(words) == 0 {
		for _, a := range cmd.Assigns {
			w.assign(w.assignment(a))
		}
		return w.withRedirects(redirects, func() ends {
			if w.substituted == yes {
				return rarelyFails(w.route)
			}
			return w.substituted.ends(w)
		})
	}
	if words[0].Text == "exec" && len(words) == 1 {
		w.redirect(redirects)
		return rarelyFails(w.route)
	}
	return w.withRedirects(redirects, func() ends {
		before := w.vars
		for _, a := range cmd.Assigns {
			temporary := w.assignment(a)
			temporary.exports = true
			w.assign(temporary)
		}
		return w.invoke(words).each(func(r *route) {
			for _, a := range cmd.Assigns {
				r.vars = r.vars.restored(a.Name.Value, before)
			}
		})
	})
}

// invoke follows a function, a builtin or a program.
func (w *way) invoke(words []effect.Value) ends {
	var all ends
	for _, f := range w.defined(words[0].Text) {
		each := *w
		if f == nil {
			all = all.plus(each.builtinOrProgram(words))
		} else {
			all = all.plus(each.call(f, words))
		}
	}
	return all
}

func (w *way) command(words []effect.Value) Command {
	return Command{Site: w.site(), Words: words, Env: w.vars.passedOn()}
}

func (w *way) program(words []effect.Value) ends {
	cmd := w.command(words)
	cmd.Stdin = w.streams[0].input.take(w.node)
	result := w.host.Run(cmd)
	if w.streams[2].sink != nil {
		w.printTo(2, garble()) // its complaints
	}
	w.printTo(1, result.Output)
	e := mayFail(w.route)
	if result.Output.Text != "" && result.Output.Known() {
		e = rarelyFails(w.route)
	}
	e.ok[0].facts = union(w.facts, result.Proves)
	return e
}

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
	if all, ok := r.funcs[name]; ok {
		return all
	}
	return []*function{nil}
}

func (w *way) define(decl *syntax.FuncDecl) ends {
	f := &function{decl.Body, w.source}
	if old := w.defined(decl.Name.Value)[0]; old != nil && old.body == f.body {
		f = old // so that a definition in a loop settles
	}
	w.setFunction(decl.Name.Value, f)
	if strings.HasPrefix(decl.Name.Value, "command_not_found_handle") {
		w.callBlind(decl.Name.Value)
	}
	return succeeds(w.route)
}

func (w *way) setFunction(name string, f *function) {
	funcs := map[string][]*function{}
	maps.Copy(funcs, w.funcs)
	funcs[name] = []*function{f}
	w.funcs = funcs
}

// callBlind follows a function that something unseen may call.
func (w *way) callBlind(name string) {
	anything := garble()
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
			w.report(effect.UnknownLimit, "call a function from itself")
		}
		return mayFail(w.route)
	}
	in, before := w.interpreter, w.vars
	in.source, in.returns, in.loop = f.source, &ends{}, nil
	in.calls = append(slices.Clip(in.calls), call{f, in.forks})
	w.vars = w.vars.with(positional, variable{list: words[1:], guessed: w.guessed})
	e := in.stmt(f.body, []route{w.route})
	return e.plus(*in.returns).each(func(r *route) {
		r.vars = r.vars.restored(positional, before)
		for key, outer := range r.vars {
			if name, ok := strings.CutPrefix(key, in.shadowPrefix()); ok {
				r.vars = r.vars.with(name, outer).restored(key, nil)
			}
		}
	})
}

// shadowPrefix starts the names under which the current function keeps the
// variables that its locals hide.
func (in interpreter) shadowPrefix() string { return strconv.Itoa(len(in.calls)) + ":" }
