package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// simple follows assignments, words and redirections.
func (ev *evaluation) simple(cmd *syntax.CallExpr, redirects []*syntax.Redirect) outcomes {
	noGlob := ev.options.noGlob
	ev.options.noGlob = noGlob || ev.zsh && len(cmd.Args) > 0 && cmd.Args[0].Lit() == "noglob"
	words := ev.fields(cmd.Args...)
	ev.options.noGlob = noGlob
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
	mayLast := slices.Contains(keepsAssignments, words[0].Text) ||
		ev.zsh && slices.Contains([]string{"nocorrect", "noglob", "builtin", "command", "-"}, words[len(words)-1].Text) // no command follows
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
	f, names := &function{decl.Body, ev.source}, decl.Names
	if decl.Name != nil {
		names = []*syntax.Lit{decl.Name}
	}
	if len(names) == 0 { // zsh runs it at once
		return ev.call(f, []effect.Value{effect.Literal("(anon)")})
	}
	for _, name := range names {
		ev.defineOne(name.Value, f)
	}
	return succeeds(ev.route)
}

func (ev *evaluation) defineOne(name string, f *function) {
	if old := ev.defined(name)[0]; old != nil && old.body == f.body {
		f = old // so that a loop with a definition reaches a fixed point
	}
	ev.setFunction(name, f)
	switch {
	case slices.Contains([]string{"export", "declare", "typeset", "local", "readonly", "nameref", "let", "exec", "noglob", "nocorrect"}, name):
		ev.reportUnknown("replace the builtin " + name)
	case ev.zsh && (isZshHook(name) || strings.ContainsAny(name, `\*?[{~=$`)): // zsh expands the name
		ev.reportUnknown("define " + name + ", which the shell may call between other commands")
	case name != "command_not_found_handle" && name != "command_not_found_handler":
		return
	}
	ev.callWithUnknownArgs(name)
}

func (ev *evaluation) setFunction(name string, f *function) {
	ev.funcs = ev.funcs.with(name, &[]*function{f})
}

// callWithUnknownArgs follows a function that code which stile does not see may call.
func (ev *evaluation) callWithUnknownArgs(name string) {
	ev.subshell([]route{ev.route}, func(in interpreter, _ route) outcomes {
		caller := *ev
		caller.interpreter = in
		return caller.invoke([]effect.Value{effect.Literal(name), anyWords()})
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
	in.source, in.returns = f.source, &outcomes{}
	if ev.zsh { // where break also ends the caller's loop
		ev.vars = ev.vars.with("0", variable{value: words[0], guessed: true})
	} else {
		in.loop = nil
	}
	in.calls = append(slices.Clip(in.calls), call{f, in.forks})
	ev.vars = ev.vars.with(positional, variable{list: words[1:], guessed: ev.guessed})
	return ev.leaveFunction(ev.withCleanup(func() outcomes {
		e := in.stmt(f.body, []route{ev.route})
		return e.plus(*in.returns)
	}, func(r *route) {
		r.vars = r.vars.restored(positional, before).restored("0", before)
		prefix := in.shadowPrefix()
		r.vars.all.each(prefix, func(key string, outer *variable) bool {
			name, hidden := strings.CutPrefix(key, prefix)
			if hidden {
				r.vars = r.vars.set(name, outer).set(key, nil)
			}
			return hidden && in.budget.Spend(CostItem)
		})
	}))
}

// shadowPrefix starts the names under which the current function keeps the
// variables that its locals hide.
func (in interpreter) shadowPrefix() string { return strconv.Itoa(len(in.calls)) + ":" }

// abort notes that an expansion may fail here. Bash then drops the rest of the
// line and goes on with the next, or ends the process if it is a subshell.
func (ev *evaluation) abort() {
	if !ev.budget.Spend(CostStep) {
		return
	}
	ev.exits.add(fails(ev.route))
	if ev.aborts != nil {
		*ev.aborts = append(*ev.aborts, ev.route)
	}
}

// interrupt notes that a signal or an error may end these routes, which matters
// to those with a trap.
func (in interpreter) interrupt(routes []route) {
	for _, r := range routes {
		if r.hasTraps() && !r.unlikely {
			r.unlikely = true
			in.exits.add(fails(r))
		}
	}
}

// withCleanup follows run, and applies undo to every route that leaves it: at its end, or by return,
// break, continue or an abort.
func (in interpreter) withCleanup(run func() outcomes, undo func(*route)) outcomes {
	var jumpTargets []*[]route
	if in.returns != nil && in.returns != in.exits {
		jumpTargets = append(jumpTargets, &in.returns.ok, &in.returns.failed)
	}
	if in.aborts != nil {
		jumpTargets = append(jumpTargets, in.aborts)
	}
	for l := in.loop; l != nil; l = l.outer {
		jumpTargets = append(jumpTargets, &l.broken, &l.continued)
	}
	earlier := make([]int, len(jumpTargets))
	for i, arrived := range jumpTargets {
		earlier[i] = len(*arrived)
	}
	e := run()
	for i, arrived := range jumpTargets {
		for j := earlier[i]; j < len(*arrived); j++ {
			undo(&(*arrived)[j])
		}
	}
	return e.each(undo)
}

// exitOrReturn follows those two builtins.
func (ev *evaluation) exitOrReturn(name string, args []effect.Value) outcomes {
	ev.evaluateOperands(args...)
	target := ev.exits
	if name == "return" && (ev.returns != nil || !ev.zsh) {
		target = ev.returns
	}
	if target == nil { // an error, after which bash carries on
		return mayFail(ev.route)
	}
	e := mayFail(ev.route)
	if len(args) == 1 {
		if status, ok := decimal(args[0].Text); ok {
			e = ev.truthOf(status%256 == 0).outcomes(ev)
		}
	}
	target.add(e)
	return ev.badOperands(args)
}

// badOperands returns the routes on which exit, return, break or continue rejects its operands and does not jump.
func (ev *evaluation) badOperands(args []effect.Value) outcomes {
	if len(args) == 0 || len(args) == 1 && args[0].OnlyNamesOrNumbers() && !isOption(args[0]) {
		return outcomes{}
	}
	ev.abort()
	return mayFail(ev.route)
}

// breakOrContinue follows those two builtins.
func (ev *evaluation) breakOrContinue(name string, args []effect.Value) outcomes {
	ev.evaluateOperands(args...)
	if ev.loop == nil {
		if ev.zsh {
			ev.abort()
		}
		return mayFail(ev.route)
	}
	levels, exact := 1, true
	if len(args) > 0 {
		levels, exact = integer(args[0])
	}
	for l, level := ev.loop, 1; l != nil; l, level = l.outer, level+1 {
		switch {
		case exact && level < levels && l.outer != nil:
			continue
		case name == "break" || !exact || levels < 1:
			l.broken = append(l.broken, ev.route)
		}
		if name == "continue" {
			l.continued = append(l.continued, ev.route)
		}
		if exact && levels >= 1 {
			break
		}
	}
	return ev.badOperands(args)
}
