package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// interpreter is the context of a command. It is copied on the way in, so a
// change to it lasts for one construct.
type interpreter struct {
	*Shell
	zsh            bool
	source         string
	exits          *outcomes // where exit leads
	returns        *outcomes // where return leads; nil outside a function or sourced file
	aborts         *[]route  // where a failed expansion leads; nil in a subshell
	loop           *loop
	capture        *sink // the substitution or pipe whose text is route.out
	ignoresErrExit bool  // set -e does not apply here
	inAgentList    bool  // the agent may run the text inside a list, so set -e may not apply
	nesting        int
	calls          []call
	forks          int // enclosing pipelines and background jobs
	// The innermost stages of a pipeline that read from a pipe, and that write to one.
	pipedIn, pipedOut syntax.Node
}

func (in interpreter) list(stmts []*syntax.Stmt, routes []route) outcomes {
	e := outcomes{ok: routes}
	for _, stmt := range stmts {
		e = in.stmt(stmt, e.all())
	}
	return e
}

func (in interpreter) stmt(s *syntax.Stmt, routes []route) outcomes {
	routes = merge(routes)
	in.nesting++
	switch {
	case len(routes) == 0, in.budget.Spent():
		return outcomes{}
	case in.nesting > maxNesting:
		return in.eachEvaluation(s, routes, func(ev *evaluation) outcomes {
			ev.report(effect.UnknownLimit, string(errTooDeep))
			return mayFail(ev.route)
		})
	case s.Background, s.Disown:
		return in.background(routes, func(in interpreter, r route) outcomes { return in.redirected(s, []route{r}) })
	case s.Negated:
		return in.asCondition().redirected(s, routes).bounded().negated()
	}
	e := in.redirected(s, routes).bounded()
	if in.ignoresErrExit || !stopsOnError(s.Cmd) {
		return e
	}
	in.interrupt(e.failed)
	if !slices.ContainsFunc(e.failed, func(r route) bool { return r.options.errExit }) {
		return e
	}
	failed := e.failed
	e.failed = nil
	for _, r := range failed {
		if r.options.errExit {
			in.exits.add(fails(r))
		}
		if !r.options.errExit || in.inAgentList {
			e.failed = append(e.failed, r)
		}
	}
	return e
}

// asCondition returns the context of a command whose status is tested, so that set -e does not apply.
func (in interpreter) asCondition() interpreter {
	in.ignoresErrExit = true
	return in
}

func stopsOnError(cmd syntax.Command) bool {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr, *syntax.Subshell, *syntax.DeclClause:
		return true
	case *syntax.BinaryCmd:
		return isPipe(cmd)
	}
	return false
}

func (in interpreter) redirected(s *syntax.Stmt, routes []route) outcomes {
	switch cmd := s.Cmd.(type) {
	case nil:
		return in.eachEvaluation(s, routes, func(ev *evaluation) outcomes { return ev.bareRedirects(s.Redirs) })
	case *syntax.CallExpr:
		return in.eachEvaluation(s, routes, func(ev *evaluation) outcomes { return ev.simple(cmd, s.Redirs) })
	}
	if len(s.Redirs) == 0 {
		return in.compound(s.Cmd, routes)
	}
	return in.eachEvaluation(s, routes, func(ev *evaluation) outcomes {
		return ev.withRedirects(s.Redirs, func() outcomes { return in.compound(s.Cmd, []route{ev.route}) })
	})
}

func (in interpreter) compound(cmd syntax.Command, routes []route) outcomes {
	switch cmd := cmd.(type) {
	case *syntax.Block:
		return in.list(cmd.Stmts, routes)
	case *syntax.Subshell:
		return in.subshell(routes, func(in interpreter, r route) outcomes { return in.list(cmd.Stmts, []route{r}) })
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			return in.pipeline(chain(cmd), routes)
		}
		return in.andOr(chain(cmd), routes)
	case *syntax.IfClause:
		return in.ifClause(cmd, routes)
	case *syntax.WhileClause:
		return in.whileClause(cmd, routes)
	case *syntax.TimeClause:
		if cmd.Stmt == nil {
			return outcomes{ok: routes}
		}
		e := in.stmt(cmd.Stmt, routes)
		if in.zsh { // which times some commands in a subshell
			e = e.plus(outcomes{routes, routes})
		}
		return e
	}
	return in.eachEvaluation(cmd, routes, func(ev *evaluation) outcomes { return ev.clause(cmd) })
}

// clause follows a compound command that expands words of its own.
func (ev *evaluation) clause(cmd syntax.Command) outcomes {
	switch cmd := cmd.(type) {
	case *syntax.ForClause:
		return ev.forClause(cmd)
	case *syntax.CaseClause:
		return ev.caseClause(cmd)
	case *syntax.DeclClause:
		return ev.declClause(cmd)
	case *syntax.FuncDecl:
		return ev.define(cmd)
	case *syntax.TestClause:
		return ev.test(cmd.X).outcomes(ev)
	case *syntax.ArithmCmd:
		ev.arithmetic(cmd.X)
	case *syntax.LetClause:
		ev.arithmetic(cmd.Exprs...)
	case *syntax.CoprocClause:
		ev.reportUnknown("start a coprocess, whose input stile cannot follow")
		return ev.background([]route{ev.route}, func(in interpreter, r route) outcomes { return in.stmt(cmd.Stmt, []route{r}) })
	default:
		ev.reportUnknown("")
	}
	return mayFail(ev.route)
}

// chain returns the links of a pipeline, or of a list of && and ||, in order. The
// parser nests each in the next, but a long chain is not a deep one.
func chain(last *syntax.BinaryCmd) []*syntax.BinaryCmd {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(link) != isPipe(last) || left.Negated || left.Background || left.Disown || len(left.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		links = append(links, link)
	}
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

func (in interpreter) andOr(links []*syntax.BinaryCmd, routes []route) outcomes {
	e := in.asCondition().stmt(links[0].X, routes)
	for i, link := range links {
		next := in
		if i < len(links)-1 {
			next = in.asCondition()
		}
		if link.Op == syntax.AndStmt {
			e = next.stmt(link.Y, e.ok).plus(outcomes{failed: merge(e.failed)}).bounded()
		} else {
			e = outcomes{ok: merge(e.ok)}.plus(next.stmt(link.Y, e.failed)).bounded()
		}
	}
	return e
}

func (in interpreter) ifClause(clause *syntax.IfClause, routes []route) outcomes {
	if len(clause.Cond) == 0 { // else
		return in.list(clause.Then, routes)
	}
	cond := in.asCondition().list(clause.Cond, routes)
	then := in.list(clause.Then, cond.ok)
	if clause.Else == nil {
		return then.plus(outcomes{ok: cond.failed})
	}
	return then.plus(in.ifClause(clause.Else, cond.failed)).bounded()
}

func (ev *evaluation) caseClause(clause *syntax.CaseClause) outcomes {
	subject := ev.word(clause.Word)
	var done outcomes
	var falling []route
	unmatched, before := []route{ev.route}, ev.vars
	for _, item := range clause.Items {
		matched := no
		for _, pattern := range item.Patterns {
			matched = max(matched, ev.matches(subject, pattern))
		}
		if matched != no {
			falling = slices.Concat(falling, unmatched)
		}
		if matched == yes {
			unmatched = nil
		}
		e := ev.list(item.Stmts, falling)
		falling = nil
		switch item.Op {
		case syntax.Break:
			done.add(e)
		case syntax.Fallthrough:
			falling = merge(e.all())
		default:
			unmatched = merge(slices.Concat(unmatched, e.all()))
		}
	}
	if !before.equal(ev.vars) {
		ev.reportUnknown("set a variable inside a pattern")
	}
	rest := slices.Concat(falling, unmatched)
	if len(clause.Items) > 0 && clause.Items[len(clause.Items)-1].Op != syntax.Break {
		done = done.plus(outcomes{failed: rest})
	}
	return done.plus(outcomes{ok: rest})
}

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
		at := Site{Source: in.written(clause), Evaluation: 1, Visit: &Visit{Evaluations: 1}}
		in.backend.Report(at, effect.Of(effect.RunHarmful, "start background jobs without end"))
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
		ev.show(items...)
		ev.assign(assignment{name: "REPLY", value: OpaqueOutput()})
		items = []effect.Value{anyWords(items...)}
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
