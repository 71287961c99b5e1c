package shell

import "github.com/stile/stile/internal/effect"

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
	target := ev.exits
	if name == "return" {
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
	if ev.loop == nil {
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
