package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// exactIterations is how often a loop is followed before its routes are joined, so that they reach a
// fixed point. After three times as many, routes in different directories are joined too.
const exactIterations = 6

type loop struct {
	outer             *loop
	broken, continued []route
}

// iterate follows a loop's body once, and returns the routes that start the next iteration.
func (in interpreter) iterate(stmts []*syntax.Stmt, routes []route) []route {
	again := in.list(stmts, routes).all()
	again, in.loop.continued = slices.Concat(again, in.loop.continued), nil
	return merge(again)
}

// repeat calls iterate until it leads to no new state, and returns every state in which an iteration may begin.
func (in interpreter) repeat(routes []route, iterate func([]route) []route) []route {
	in.loops = true
	var seen []route
	for iterations := 0; len(routes) > 0 && !in.budget.Spent(); iterations++ {
		seen = append(seen, routes...)
		in.interrupt(routes)
		routes = iterate(routes)
		if len(routes) > 0 && iterations >= 3*exactIterations {
			routes = joinAll(slices.Concat(seen, routes))
		} else if len(routes) > 0 && iterations >= exactIterations {
			routes = joinByDir(slices.Concat(seen, routes))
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

// afterLoop gives the routes that leave a loop any status, and any number of copies of what its iterations print.
func afterLoop(left, begun []route) outcomes {
	e := outcomes{left, left}
	if i := slices.IndexFunc(begun, func(r route) bool { return !r.out.Known() }); i >= 0 {
		return e.each(func(r *route) { r.out = OpaqueOutput(r.out, begun[i].out) })
	}
	return e
}

func (in interpreter) whileClause(clause *syntax.WhileClause, routes []route) outcomes {
	in.loop = &loop{outer: in.loop}
	jobs := in.jobs
	var left []route
	begun := in.repeat(routes, func(routes []route) []route {
		cond := in.asCondition().list(clause.Cond, routes)
		if clause.Until {
			cond = cond.negated()
		}
		left = append(left, cond.failed...)
		return in.iterate(clause.Do, cond.ok)
	})
	left = merge(slices.Concat(left, in.loop.broken))
	in.checkEndless(clause, left, jobs)
	return afterLoop(left, begun)
}

func (in interpreter) checkEndless(clause syntax.Node, left []route, jobsBefore int) {
	if in.jobs > jobsBefore && !slices.ContainsFunc(left, func(r route) bool { return !r.unlikely }) {
		in.backend.Report(Site{Source: in.written(clause), Evaluation: 1, Visit: &Visit{Evaluations: 1}}, effect.Of(effect.RunHarmful, "start background jobs without end"))
	}
}

func (ev *evaluation) forClause(clause *syntax.ForClause) outcomes {
	ev.loop = &loop{outer: ev.loop}
	switch header := clause.Loop.(type) {
	case *syntax.WordIter:
		return ev.forWords(clause, header)
	case *syntax.CStyleLoop:
		jobs := ev.jobs
		ev.arithmetic(header.Init, header.Cond, header.Post)
		begun := ev.repeat([]route{ev.route}, func(routes []route) []route {
			return ev.eachEvaluation(header, ev.iterate(clause.Do, routes), func(ev *evaluation) outcomes {
				ev.arithmetic(header.Post, header.Cond)
				return succeeds(ev.route)
			}).ok
		})
		if header.Cond == nil {
			ev.checkEndless(clause, ev.loop.broken, jobs)
		}
		return afterLoop(merge(slices.Concat(begun, ev.loop.broken)), begun)
	}
	ev.reportUnknown("")
	return mayFail(ev.route)
}

func (ev *evaluation) forWords(clause *syntax.ForClause, header *syntax.WordIter) outcomes {
	items := ev.fields(header.Items...)
	if !header.InPos.IsValid() {
		items = ev.variable(positional).elements()
	}
	if len(items) == 0 && ev.guessed { // no body is ruled out by a guess
		items = []effect.Value{anyNumber()}
		items[0].Splits = true
	}
	if clause.Select {
		ev.assign(assignment{name: "REPLY", value: OpaqueOutput()})
		items = []effect.Value{OpaqueOutput(items...)}
		items[0].Splits = true
	}
	routes := []route{ev.route}
	for _, item := range items {
		if !ev.budget.Spend(CostItem) {
			break
		}
		iterate := func(routes []route) []route {
			routes = slices.Clone(routes)
			for i := range routes {
				step := *ev
				step.route = routes[i]
				step.assign(assignment{name: header.Name.Value, value: item})
				routes[i] = step.route
			}
			return ev.iterate(clause.Do, routes)
		}
		if item.Splits {
			begun := ev.repeat(routes, iterate)
			routes = afterLoop(merge(begun), begun).ok
		} else {
			routes = iterate(routes)
		}
	}
	routes = merge(slices.Concat(routes, ev.loop.broken))
	return outcomes{routes, routes}
}
