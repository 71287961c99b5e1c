package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// maxRoutes is how many routes are kept apart before they are joined.
const maxRoutes = 32

// route is the state of the shell after one sequence of successes and failures.
// Its trees and slices are shared between routes, and replaced to change them.
type route struct {
	dir     string // as cd sees it; "" if unknown
	stack   []string
	vars    variables
	funcs   *treap[[]*function] // several after a join, with nil for "not defined"
	traps   []effect.Value
	options options
	streams streams

	// Routes that differ only in the fields below count as equal.
	when  []string
	facts []string
	out   effect.Value // printed so far into the innermost substitution or pipe
	// unlikely marks the failure of a step that has no reason to fail. What
	// follows it is analysed, but its output is not used unless it prints more.
	unlikely bool
	// tooManyDirs marks a route that was joined from more directories than maxRoutes.
	tooManyDirs bool
}

type options struct {
	GlobOptions
	errExit, allExport, noGlob, nullGlob, physical, traces bool
	// Only zsh has these two. Patterns are also read without extendedGlob where it is set.
	extendedGlob bool
	splitsWords  truth
}

// outcomes are the routes that leave a command, by its exit status.
type outcomes struct{ ok, failed []route }

func succeeds(r route) outcomes { return outcomes{ok: []route{r}} }
func fails(r route) outcomes    { return outcomes{failed: []route{r}} }

func mayFail(r route) outcomes {
	both := []route{r, r}
	return outcomes{both[:1:1], both[1:]}
}

func rarelyFails(r route) outcomes {
	e := mayFail(r)
	e.failed[0].unlikely = true
	return e
}

func (e outcomes) all() []route { return slices.Concat(e.ok, e.failed) }

func (e outcomes) plus(other outcomes) outcomes {
	return outcomes{slices.Concat(e.ok, other.ok), slices.Concat(e.failed, other.failed)}
}

// add collects the routes that jump to one place.
func (e *outcomes) add(other outcomes) {
	e.ok, e.failed = append(e.ok, other.ok...), append(e.failed, other.failed...)
}

// bounded merges the routes if there are many, since nested commands double them at each level.
func (e outcomes) bounded() outcomes {
	if len(e.ok)+len(e.failed) <= 2*maxRoutes {
		return e
	}
	return outcomes{merge(e.ok), merge(e.failed)}
}

func (e outcomes) negated() outcomes { return outcomes{e.failed, e.ok} }

// each returns the outcomes with every route changed.
func (e outcomes) each(change func(*route)) outcomes {
	e = e.plus(outcomes{})
	for _, routes := range [...][]route{e.ok, e.failed} {
		for i := range routes {
			change(&routes[i])
		}
	}
	return e
}

func (r *route) equal(other *route) bool {
	return r.dir == other.dir && r.options == other.options && slices.Equal(r.stack, other.stack) &&
		slices.Equal(r.traps, other.traps) && slices.Equal(r.streams, other.streams) &&
		r.vars.equal(other.vars) && r.funcs.equal(other.funcs, slices.Equal)
}

// covers reports whether following other would find nothing that following r has not.
func (r *route) covers(other *route) bool {
	return r.equal(other) && (other.unlikely || !r.unlikely) && len(intersect(r.facts, other.facts)) == len(r.facts)
}

// merge folds equal routes into one, and joins the rest if there are still too many.
func merge(routes []route) []route {
	if len(routes) < 2 {
		return routes
	}
	if half := len(routes) / 2; half > 2*maxRoutes { // each route is compared with all that are kept
		routes = slices.Concat(merge(routes[:half]), merge(routes[half:]))
	}
	routes = fold(routes, (*route).equal, (*route).mergeEqual)
	if len(routes) > maxRoutes {
		routes = joinByDir(routes)
	}
	if len(routes) > maxRoutes {
		routes = joinAll(routes)
		for i := range routes {
			routes[i].tooManyDirs = routes[i].dir == ""
		}
	}
	return routes
}

func joinByDir(routes []route) []route {
	return fold(routes, func(a, b *route) bool { return a.dir == b.dir && a.options == b.options }, (*route).join)
}

func joinAll(routes []route) []route {
	return fold(routes, func(a, b *route) bool { return a.options == b.options }, (*route).join)
}

func fold(routes []route, alike func(a, b *route) bool, combine func(into, other *route)) []route {
	var folded []route
next:
	for i := range routes {
		for j := range folded {
			if alike(&folded[j], &routes[i]) {
				combine(&folded[j], &routes[i])
				continue next
			}
		}
		folded = append(folded, routes[i])
	}
	return folded
}

// mergeEqual folds an equal route into r, keeping the conditions and facts that hold on both.
func (r *route) mergeEqual(other *route) {
	r.when, r.facts = intersect(r.when, other.when), intersect(r.facts, other.facts)
	r.tooManyDirs = r.tooManyDirs || other.tooManyDirs
	switch {
	case r.unlikely == other.unlikely:
		r.out = joinValues(r.out, other.out)
	case r.unlikely:
		r.out, r.unlikely = other.out, false
	}
}

// join makes r stand for both routes.
func (r *route) join(other *route) {
	r.mergeEqual(other)
	if r.dir != other.dir {
		r.dir = ""
	}
	if !slices.Equal(r.stack, other.stack) {
		r.stack = make([]string, min(max(len(r.stack), len(other.stack)), maxRoutes))
	}
	r.traps = union(r.traps, other.traps)
	r.streams, r.vars = r.streams.join(other.streams), r.vars.join(other.vars)
	r.funcs.eachDifference(other.funcs, func(name string, _, _ *[]*function) bool {
		r.funcs = r.funcs.with(name, new(union(r.defined(name), other.defined(name))))
		return true
	})
}

func intersect(a, b []string) []string {
	if slices.Equal(a, b) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return !slices.Contains(b, s) })
}

// appendRecent adds to a route's conditions or facts. It drops the oldest past a limit, which is safe.
func appendRecent(known []string, more ...string) []string {
	const maxKept = 32
	known = union(known, more[max(0, len(more)-maxKept):])
	return known[max(0, len(known)-maxKept):]
}

func union[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}

// maxCombinations bounds the combinations of values for which one command is followed.
const maxCombinations = 16

// evaluation is one pass through one command: on one route, with one value chosen for each expansion
// that has several.
type evaluation struct {
	interpreter
	route
	entry       route // as it was before the command
	node        syntax.Node
	sourceText  string // of node
	visit       *Visit
	combination *combination

	guessed     bool  // a guessed value has been expanded
	conditional bool  // what is expanded from here on may be skipped, so may assign nothing
	substituted truth // whether the last $(…) succeeded
	attached    []int // the descriptors that the command has redirected
}

// combination is the value chosen for each expansion. It counts through all of them like an odometer.
type combination struct {
	choices []choice
	used    int
	// printed keeps a substitution from being followed once for each combination.
	printed map[*syntax.CmdSubst]substitution
}

type substitution struct {
	from    route
	printed []printed
}

type choice struct{ at, size int }

func (p *combination) advance() bool {
	p.used = 0
	for last := len(p.choices) - 1; last >= 0; last-- {
		p.choices[last].at++
		if p.choices[last].at < p.choices[last].size {
			p.choices = p.choices[:last+1]
			return true
		}
	}
	return false
}

// eachEvaluation calls run for each route and each combination of values.
func (in interpreter) eachEvaluation(node syntax.Node, routes []route, run func(*evaluation) outcomes) outcomes {
	var all outcomes
	visit, sourceText := &Visit{}, in.written(node)
	for _, r := range routes {
		p := &combination{}
		for more := true; more; more = p.advance() {
			visit.Evaluations++
			ev := &evaluation{interpreter: in, route: r, entry: r, node: node, sourceText: sourceText, visit: visit, combination: p, substituted: yes}
			if !in.budget.Spend(CostStep + len(sourceText)/CostLookup) {
				return all
			}
			if ev.tooManyDirs {
				ev.tooManyDirs = false
				ev.report(effect.UnknownLimit, "run in one of more directories than the limit of 32 routes")
			}
			if e := run(ev); visit.Evaluations == 1 {
				all = outcomes{slices.Clip(e.ok), slices.Clip(e.failed)}
			} else {
				all.add(e)
			}
		}
	}
	return all
}

// choose picks one of n alternatives, or reports that there are too many.
func (ev *evaluation) choose(n int) (int, bool) {
	if n == 1 {
		return 0, true
	}
	p, combinations := ev.combination, n
	for _, choice := range p.choices[:p.used] {
		combinations *= choice.size
	}
	if combinations > maxCombinations {
		return 0, false
	}
	if p.used == len(p.choices) {
		p.choices = append(p.choices, choice{size: n})
	}
	p.used++
	return min(p.choices[p.used-1].at, n-1), true
}

// holds picks one answer to what may be so.
func (ev *evaluation) holds(t truth) bool {
	if t != maybe {
		return t == yes
	}
	i, ok := ev.choose(2)
	if !ok {
		ev.reportUnknown("use many words whose meaning depends on the shell's options")
	}
	return i == 1
}

// oneOf picks one of the values.
func (ev *evaluation) oneOf(values ...effect.Value) effect.Value {
	if i, ok := ev.choose(len(values)); ok {
		return values[i]
	}
	return joinValues(values...)
}

func (ev *evaluation) site() Site {
	captured := ev.streams.get(1).sink == ev.capture
	return Site{
		Piped: captured && ev.capture.isPipe, Evaluated: captured && ev.capture.isCode,
		Source: ev.sourceText, Script: ev.source, Dir: ev.dir, When: ev.when, Facts: ev.facts,
		Evaluation: ev.visit.Evaluations, Visit: ev.visit, node: ev.node, streams: ev.streams, guessed: ev.guessed,
	}
}

// written returns a node's text, without here-documents or a closing semicolon.
func (in interpreter) written(node syntax.Node) string {
	start, end := node.Pos().Offset(), node.End().Offset()
	if s, ok := node.(*syntax.Stmt); ok {
		end = start
		if s.Cmd != nil {
			end = s.Cmd.End().Offset()
		}
		for _, redirect := range s.Redirs {
			end = max(end, redirect.Word.End().Offset())
		}
	}
	end = min(end, uint(len(in.source)))
	return decodeHoles(in.source[min(start, end):end]).String()
}

// bounded forgets a value that has grown too long.
func (ev *evaluation) bounded(v effect.Value) effect.Value {
	if len(v.Text) <= MaxText {
		return v
	}
	ev.report(effect.UnknownLimit, "expand a value past the limit of 4 MB")
	return OpaqueOutput(v)
}

func (ev *evaluation) report(rule effect.Rule, detail string) {
	ev.backend.Report(ev.site(), effect.Of(rule, detail))
}

// show reports a secret among values that the shell itself prints, in a message, a menu or a trace.
func (ev *evaluation) show(values ...effect.Value) {
	if Origins(values...)&effect.FromSecret != 0 {
		ev.report(effect.SecretPrint, "print a secret variable")
	}
}

// reportUnknown reports a use of the shell that is not followed.
func (ev *evaluation) reportUnknown(detail string) { ev.report(effect.UnknownSyntax, detail) }
