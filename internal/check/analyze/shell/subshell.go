package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// body is what runs in a subshell.
type body func(interpreter, route) outcomes

// forked follows a new process to its end, with the traps that fire there.
func (in interpreter) forked(r route, run body) outcomes {
	in.exits, in.aborts, in.loop, r.traps = &outcomes{}, nil, nil, nil
	if in.returns != nil {
		in.returns = in.exits
	}
	e := run(in, r)
	if len(in.exits.ok)+len(in.exits.failed) > 0 {
		e = e.plus(*in.exits)
	}
	e = e.bounded()
	if !slices.ContainsFunc(e.ok, route.hasTraps) && !slices.ContainsFunc(e.failed, route.hasTraps) {
		return e
	}
	for _, last := range merge(e.all()) {
		in.runTraps(last, nil)
	}
	return e.each(func(r *route) {
		if r.hasTraps() { // they may print, and may change the status
			r.out = OpaqueOutput(r.out)
		}
	}).anyStatus()
}

// runTraps follows the traps of a route that have not yet fired, and those that they set.
func (in interpreter) runTraps(last route, fired []effect.Value) {
	for _, trap := range last.traps {
		if slices.Contains(fired, trap) {
			continue
		}
		in.exits = &outcomes{}
		e := in.text(Site{Source: trap.String(), Dir: last.dir, Evaluation: 1, Visit: &Visit{Evaluations: 1}}, trap, last)
		for _, after := range merge(e.plus(*in.exits).all()) {
			if len(after.traps) > len(last.traps) {
				in.runTraps(after, last.traps)
			}
		}
	}
}

func (r route) hasTraps() bool { return len(r.traps) > 0 }

// anyStatus forgets the exit status.
func (e outcomes) anyStatus() outcomes { return outcomes{e.all(), e.all()} }

// subshell keeps only the status and the output of what runs in it.
func (in interpreter) subshell(routes []route, run body) outcomes {
	var all outcomes
	for _, outer := range routes {
		all.add(in.forked(outer, run).each(func(r *route) {
			inner := *r
			*r = outer
			r.out, r.facts, r.unlikely = inner.out, inner.facts, inner.unlikely
		}))
		outer.unlikely = true // any process can be killed
		all.add(fails(outer))
	}
	return all
}

func (in interpreter) background(routes []route, run body) outcomes {
	in.jobs++
	in.forks++
	var after outcomes
	for _, r := range routes {
		for _, job := range in.subshell([]route{r}, run).all() {
			if job.out != r.out {
				r.out = OpaqueOutput(r.out, job.out)
			}
		}
		after.ok = append(after.ok, r)
	}
	return after
}

// printed is one thing that a captured command may print.
type printed struct {
	output     effect.Value
	maySucceed bool
}

func outputs(all []printed) []effect.Value {
	values := make([]effect.Value, len(all))
	for i, p := range all {
		values[i] = p.output
	}
	return values
}

// captured follows a subshell and returns everything it may print.
func (in interpreter) captured(r route, run body) []printed {
	in.capture = &sink{}
	r.out, r.unlikely = effect.Value{}, false
	r.streams = r.streams.with(1, stream{sink: in.capture})
	e := in.forked(r, run)
	rarelySucceeds := slices.ContainsFunc(e.ok, func(r route) bool { return r.unlikely })
	var all []printed
	for i, end := range e.all() {
		if end.unlikely {
			continue
		}
		if in.capture.leaked != 0 {
			end.out = OpaqueOutput(end.out, effect.Opaque(in.capture.leaked))
		}
		if !slices.ContainsFunc(all, func(p printed) bool { return same(p.output, end.out) }) {
			all = append(all, printed{end.out, i < len(e.ok) || rarelySucceeds})
		}
	}
	if len(all) == 0 {
		return []printed{{OpaqueOutput(), true}}
	}
	return all
}

func (in interpreter) pipeline(links []*syntax.BinaryCmd, routes []route) outcomes {
	in.forks++
	stages := func(in interpreter, r route) outcomes {
		stage := links[0].X
		for _, link := range links {
			r.streams = r.streams.with(0, stream{input: &input{content: in.piped(stage, link, r)}})
			stage, in.pipedIn = link.Y, link.Y
		}
		return in.stmt(stage, []route{r})
	}
	var all outcomes
	for _, outer := range routes {
		var e outcomes
		if in.zsh { // the last stage runs in the shell itself
			e = in.withCleanup(func() outcomes { return stages(in, outer) }, func(r *route) { r.streams = r.streams.with(0, outer.streams.get(0)) })
		} else {
			e = in.subshell([]route{outer}, stages)
		}
		// With pipefail, an earlier stage can fail the whole.
		all.add(e)
		all.add(outcomes{failed: e.ok})
	}
	return all
}

// piped returns what a stage writes into the link after it.
func (in interpreter) piped(stage *syntax.Stmt, link *syntax.BinaryCmd, r route) effect.Value {
	in.pipedOut = stage
	return joinValues(outputs(in.captured(r, func(in interpreter, r route) outcomes {
		in.capture.isPipe = in.startsProgram(link.Y, r)
		if link.Op == syntax.PipeAll {
			r.streams = r.streams.with(2, r.streams.get(1))
		}
		return in.stmt(stage, []route{r})
	}))...)
}

// startsProgram reports whether a stage hands its input straight to a program.
func (in interpreter) startsProgram(stage *syntax.Stmt, r route) bool {
	call, ok := stage.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || slices.ContainsFunc(stage.Redirs, func(to *syntax.Redirect) bool { return to.Op != syntax.RdrOut }) {
		return false
	}
	name := call.Args[0].Lit()
	return syntax.ValidName(name) && r.funcs.get(name) == nil && (&evaluation{interpreter: in}).builtin(name) == nil
}

// substitute returns the value of $(…).
func (ev *evaluation) substitute(node *syntax.CmdSubst) effect.Value {
	done, ok := ev.combination.printed[node]
	all := done.printed
	if !ok || !done.from.equal(&ev.route) {
		in, r := ev.interpreter, ev.route
		// Only zsh keeps set -e here, and not in every place.
		r.options.errExit, in.inAgentList = r.options.errExit && ev.zsh, in.inAgentList || ev.zsh
		all = in.captured(r, func(in interpreter, r route) outcomes {
			in.capture.isCode = strings.HasPrefix(ev.sourceText, "eval ")
			return in.list(node.Stmts, []route{r})
		})
		if ev.combination.printed == nil {
			ev.combination.printed = map[*syntax.CmdSubst]substitution{}
		}
		ev.combination.printed[node] = substitution{ev.route, all}
	}
	ev.guessed = true
	output := joinValues(outputs(all)...)
	ev.substituted = maybe
	if i, ok := ev.choose(len(all)); ok {
		output = all[i].output
		if !all[i].maySucceed {
			ev.substituted = no
		}
	}
	output.Text = strings.TrimRight(output.Text, "\n")
	ev.budget.Spend(len(output.Text))
	return output
}

// processFile follows <(…), =(…) or >(…), and returns the name that stands for it.
func (ev *evaluation) processFile(node *syntax.ProcSubst) effect.Value {
	in, r := ev.interpreter, ev.route
	in.forks++
	run := func(in interpreter, r route) outcomes { return in.list(node.Stmts, []route{r}) }
	if node.Op == syntax.CmdOut {
		r.streams = r.streams.with(0, stream{input: &input{content: OpaqueOutput()}})
		ev.out = in.background([]route{r}, run).ok[0].out
		return ev.openFreeDescriptor(stream{})
	}
	return ev.openFreeDescriptor(stream{input: &input{content: joinValues(outputs(in.captured(r, run))...)}})
}
