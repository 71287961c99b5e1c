package shell

import "github.com/stile/stile/internal/effect"

// abort notes that an expansion may fail here. Bash then drops the rest of the
// line and goes on with the next, or ends the process if it is a subshell.
func (w *way) abort() {
	if !w.budget.Spend(Step) {
		return
	}
	w.exits.add(fails(w.route))
	if w.aborts != nil {
		*w.aborts = append(*w.aborts, w.route)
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

// undoing follows run, and applies undo to every route that leaves it: at its
// end, or by return, break, continue or an abort.
func (in interpreter) undoing(run func() ends, undo func(*route)) ends {
	var landings []*[]route
	if in.returns != nil && in.returns != in.exits {
		landings = append(landings, &in.returns.ok, &in.returns.failed)
	}
	if in.aborts != nil {
		landings = append(landings, in.aborts)
	}
	for l := in.loop; l != nil; l = l.outer {
		landings = append(landings, &l.broken, &l.continued)
	}
	earlier := make([]int, len(landings))
	for i, landed := range landings {
		earlier[i] = len(*landed)
	}
	e := run()
	for i, landed := range landings {
		for j := earlier[i]; j < len(*landed); j++ {
			undo(&(*landed)[j])
		}
	}
	return e.each(undo)
}

// finish is exit and return.
func (w *way) finish(name string, args []effect.Value) ends {
	target := w.exits
	if name == "return" {
		target = w.returns
	}
	if target == nil { // an error, after which bash carries on
		return mayFail(w.route)
	}
	e := mayFail(w.route)
	if len(args) == 1 {
		if status, ok := decimal(args[0].Text); ok {
			e = w.certainly(status%256 == 0).ends(w)
		}
	}
	target.add(e)
	return w.refused(args)
}

// refused returns the route on which a jump does not take its operands.
func (w *way) refused(args []effect.Value) ends {
	if len(args) == 0 || len(args) == 1 && args[0].Tame() && !isOption(args[0]) {
		return ends{}
	}
	w.abort()
	return mayFail(w.route)
}

// leave is break and continue.
func (w *way) leave(name string, args []effect.Value) ends {
	if w.loop == nil {
		return mayFail(w.route)
	}
	levels, exact := 1, true
	if len(args) > 0 {
		levels, exact = count(args[0])
	}
	for l, level := w.loop, 1; l != nil; l, level = l.outer, level+1 {
		switch {
		case exact && level < levels && l.outer != nil:
			continue
		case name == "break" || !exact || levels < 1:
			l.broken = append(l.broken, w.route)
		}
		if name == "continue" {
			l.continued = append(l.continued, w.route)
		}
		if exact && levels >= 1 {
			break
		}
	}
	return w.refused(args)
}
