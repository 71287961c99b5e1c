package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// simple follows assignments, words and redirections.
func (ev *evaluation) simple(cmd *syntax.CallExpr, redirects []*syntax.Redirect) outcomes {
	words := ev.fields(cmd.Args...)
	if len(words) == 0 {
		for _, a := range cmd.Assigns {
			ev.assign(ev.assignment(a))
		}
		return ev.withRedirects(redirects, func() outcomes {
			if ev.substituted == yes {
				return rarelyFails(ev.route)
			}
			return ev.substituted.outcomes(ev)
		})
	}
	if words[0].Text == "exec" && len(words) == 1 {
		return ev.keepRedirects(cmd.Assigns, redirects)
	}
	return ev.withRedirects(redirects, func() outcomes { return ev.withAssignments(cmd.Assigns, words) })
}

// keepRedirects is exec with no command.
func (ev *evaluation) keepRedirects(assigns []*syntax.Assign, redirects []*syntax.Redirect) outcomes {
	var e outcomes
	if unopened := ev.route; ev.redirect(redirects) {
		e = fails(unopened)
	}
	e.add(succeeds(ev.route))
	for _, a := range assigns { // they last only in a POSIX shell
		ev.assign(ev.assignment(a))
		e.add(succeeds(ev.route))
	}
	return e
}

// keepsAssignments are the builtins after which the assignments before them last,
// in bash or in a POSIX shell.
var keepsAssignments = []string{
	":", ".", "source", "eval", "export", "readonly", "declare", "typeset", "local", "set", "shift", "trap", "unset",
}

// withAssignments follows a command with variables set for it alone.
func (ev *evaluation) withAssignments(assigns []*syntax.Assign, words []effect.Value) outcomes {
	if len(assigns) == 0 {
		return ev.invoke(words)
	}
	before := ev.vars
	for _, a := range assigns {
		temporary := ev.assignment(a)
		temporary.exports = true
		ev.assign(temporary)
	}
	during := ev.vars
	mayLast := slices.Contains(keepsAssignments, words[0].Text)
	var kept outcomes
	e := ev.withCleanup(func() outcomes {
		kept = ev.invoke(words)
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
func (ev *evaluation) invoke(words []effect.Value) outcomes {
	if ev.budget.Spent() {
		return outcomes{}
	}
	if ev.funcs.get(words[0].Text) == nil {
		each := *ev
		return each.builtinOrProgram(words)
	}
	var all outcomes
	for _, f := range ev.defined(words[0].Text) {
		each := *ev
		if f == nil {
			all = all.plus(each.builtinOrProgram(words))
		} else {
			all = all.plus(each.call(f, words))
		}
	}
	return all
}

func (ev *evaluation) command(words []effect.Value) Command {
	env := ev.vars.passedOn()
	for _, v := range env {
		ev.budget.Spend(CostItem + len(v.Value.Text))
	}
	return Command{Site: ev.site(), Words: words, Env: env}
}

func (ev *evaluation) noteBuiltin(words []effect.Value) {
	ev.backend.NoteBuiltin(Command{Site: ev.site(), Words: words})
}

func (ev *evaluation) program(words []effect.Value) outcomes {
	cmd := ev.command(words)
	cmd.Stdin = ev.streams.get(0).input.take(ev.node)
	result := ev.backend.Run(cmd)
	if ev.streams.get(2).sink != nil {
		ev.printTo(2, OpaqueOutput()) // its complaints
	}
	e := ev.prints(result.Output)
	if result.Output.Text == "" || !result.Output.Known() {
		e.failed[0] = ev.route
	}
	e.ok[0].facts = appendRecent(ev.facts, result.Facts...)
	return e
}
