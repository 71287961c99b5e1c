package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// exactTurns is how often a loop is followed before its states are blurred so
// that they settle. Twice as many turns later, so are its directories.
const exactTurns = 6

type loop struct {
	outer             *loop
	broken, continued []route
}

// turn follows a loop's body once, and returns the routes that come round again.
func (in interpreter) turn(stmts []*syntax.Stmt, routes []route) []route {
	again := in.list(stmts, routes).all()
	again, in.loop.continued = slices.Concat(again, in.loop.continued), nil
	return merge(again)
}

// repeat follows turn until it leads to no new state, and returns every state
// in which a turn may begin.
func (in interpreter) repeat(routes []route, turn func([]route) []route) []route {
	in.loops = true
	var seen []route
	for turns := 0; len(routes) > 0 && !in.budget.Spent(); turns++ {
		seen = append(seen, routes...)
		in.interrupt(routes)
		routes = turn(routes)
		if len(routes) > 0 && turns >= 3*exactTurns {
			routes = blurAll(slices.Concat(seen, routes))
		} else if len(routes) > 0 && turns >= exactTurns {
			routes = blurWithinDirs(slices.Concat(seen, routes))
		}
		routes = slices.DeleteFunc(routes, func(r route) bool {
			i := slices.IndexFunc(seen, func(old route) bool { return old.covers(&r) })
			if i >= 0 && seen[i].out != r.out {
				seen[i].out = OpaqueOutput(seen[i].out, r.out)
			}
			return i >= 0
		})
	}
	return seen
}

// afterLoop gives the routes that leave a loop any status, and any number of
// copies of what its turns print.
func afterLoop(left, begun []route) ends {
	e := ends{left, left}
	if i := slices.IndexFunc(begun, func(r route) bool { return !r.out.Known() }); i >= 0 {
		return e.each(func(r *route) { r.out = OpaqueOutput(r.out, begun[i].out) })
	}
	return e
}

func (in interpreter) whileClause(clause *syntax.WhileClause, routes []route) ends {
	in.loop = &loop{outer: in.loop}
	jobs := in.jobs
	var left []route
	begun := in.repeat(routes, func(routes []route) []route {
		cond := in.tested().list(clause.Cond, routes)
		if clause.Until {
			cond = cond.negated()
		}
		left = append(left, cond.failed...)
		return in.turn(clause.Do, cond.ok)
	})
	left = merge(slices.Concat(left, in.loop.broken))
	in.checkEndless(clause, left, jobs)
	return afterLoop(left, begun)
}

func (in interpreter) checkEndless(clause syntax.Node, left []route, jobsBefore int) {
	if in.jobs > jobsBefore && !slices.ContainsFunc(left, func(r route) bool { return !r.unlikely }) {
		in.host.Report(Site{Source: in.written(clause), Way: 1, Visit: &Visit{Ways: 1}}, effect.Of(effect.RunHarmful, "start background jobs without end"))
	}
}

func (w *way) forClause(clause *syntax.ForClause) ends {
	w.loop = &loop{outer: w.loop}
	switch header := clause.Loop.(type) {
	case *syntax.WordIter:
		return w.forWords(clause, header)
	case *syntax.CStyleLoop:
		jobs := w.jobs
		w.arithmetic(header.Init, header.Cond, header.Post)
		begun := w.repeat([]route{w.route}, func(routes []route) []route {
			return w.ways(header, w.turn(clause.Do, routes), func(w *way) ends {
				w.arithmetic(header.Post, header.Cond)
				return succeeds(w.route)
			}).ok
		})
		if header.Cond == nil {
			w.checkEndless(clause, w.loop.broken, jobs)
		}
		return afterLoop(merge(slices.Concat(begun, w.loop.broken)), begun)
	}
	w.doubt("")
	return mayFail(w.route)
}

func (w *way) forWords(clause *syntax.ForClause, header *syntax.WordIter) ends {
	items := w.fields(header.Items...)
	if !header.InPos.IsValid() {
		items = w.variable(positional).elements()
	}
	if len(items) == 0 && w.guessed { // no body is ruled out by a guess
		items = []effect.Value{number()}
		items[0].Splits = true
	}
	if clause.Select {
		w.assign(assignment{name: "REPLY", value: OpaqueOutput()})
		items = []effect.Value{OpaqueOutput(items...)}
		items[0].Splits = true
	}
	routes := []route{w.route}
	for _, item := range items {
		if !w.budget.Spend(Item) {
			break
		}
		turn := func(routes []route) []route {
			routes = slices.Clone(routes)
			for i := range routes {
				step := *w
				step.route = routes[i]
				step.assign(assignment{name: header.Name.Value, value: item})
				routes[i] = step.route
			}
			return w.turn(clause.Do, routes)
		}
		if item.Splits {
			begun := w.repeat(routes, turn)
			routes = afterLoop(merge(begun), begun).ok
		} else {
			routes = turn(routes)
		}
	}
	routes = merge(slices.Concat(routes, w.loop.broken))
	return ends{routes, routes}
}
