package shell

import (
	"slices"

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
		return w.keepRedirects(cmd.Assigns, redirects)
	}
	return w.withRedirects(redirects, func() ends { return w.withAssignments(cmd.Assigns, words) })
}

// keepRedirects is exec with no command.
func (w *way) keepRedirects(assigns []*syntax.Assign, redirects []*syntax.Redirect) ends {
	var e ends
	if unopened := w.route; w.redirect(redirects) {
		e = fails(unopened)
	}
	e.add(succeeds(w.route))
	for _, a := range assigns { // they last only in a POSIX shell
		w.assign(w.assignment(a))
		e.add(succeeds(w.route))
	}
	return e
}

// keepsAssignments are the builtins after which the assignments before them last,
// in bash or in a POSIX shell.
var keepsAssignments = []string{
	":", ".", "source", "eval", "export", "readonly", "declare", "typeset", "local", "set", "shift", "trap", "unset",
}

// withAssignments follows a command with variables set for it alone.
func (w *way) withAssignments(assigns []*syntax.Assign, words []effect.Value) ends {
	if len(assigns) == 0 {
		return w.invoke(words)
	}
	before := w.vars
	for _, a := range assigns {
		temporary := w.assignment(a)
		temporary.exports = true
		w.assign(temporary)
	}
	during := w.vars
	mayLast := slices.Contains(keepsAssignments, words[0].Text)
	var kept ends
	e := w.undoing(func() ends {
		kept = w.invoke(words)
		return kept
	}, func(r *route) {
		for _, a := range assigns {
			name := a.Name.Value
			mayLast = mayLast || !r.vars.stored(name).equal(during.stored(name))
			r.vars = r.vars.restored(name, before)
		}
	})
	if mayLast {
		return e.plus(kept)
	}
	return e
}

// invoke follows a function, a builtin or a program.
func (w *way) invoke(words []effect.Value) ends {
	if w.budget.Spent() {
		return ends{}
	}
	if w.funcs.get(words[0].Text) == nil {
		each := *w
		return each.builtinOrProgram(words)
	}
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
	env := w.vars.passedOn()
	for _, v := range env {
		w.budget.Spend(Item + len(v.Value.Text))
	}
	return Command{Site: w.site(), Words: words, Env: env}
}

func (w *way) note(words []effect.Value) { w.host.Note(Command{Site: w.site(), Words: words}) }

func (w *way) program(words []effect.Value) ends {
	cmd := w.command(words)
	cmd.Stdin = w.streams.get(0).input.take(w.node)
	result := w.host.Run(cmd)
	if w.streams.get(2).sink != nil {
		w.printTo(2, OpaqueOutput()) // its complaints
	}
	e := w.prints(result.Output)
	if result.Output.Text == "" || !result.Output.Known() {
		e.failed[0] = w.route
	}
	e.ok[0].facts = latest(w.facts, result.Proves...)
	return e
}
