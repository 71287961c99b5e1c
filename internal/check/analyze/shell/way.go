package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// maxWays bounds the combinations of values for which one command is followed.
const maxWays = 16

// way is one route through one command, with one value picked for each
// expansion that has several.
type way struct {
	interpreter
	route
	entry    route // as it was before the command
	node     syntax.Node
	spelling string // of node
	visit    *Visit
	picks    *picks

	guessed     bool  // a guessed value has been expanded
	tentative   bool  // what is expanded from here on may be skipped, so may assign nothing
	substituted truth // whether the last $(…) succeeded
}

// picks counts through the combinations of values, like an odometer.
type picks struct {
	wheels []wheel
	used   int
	// printed keeps a substitution from being followed once for each combination.
	printed map[*syntax.CmdSubst]substitution
}

type substitution struct {
	from    route
	printed []printed
}

type wheel struct{ at, size int }

func (p *picks) advance() bool {
	p.used = 0
	for last := len(p.wheels) - 1; last >= 0; last-- {
		p.wheels[last].at++
		if p.wheels[last].at < p.wheels[last].size {
			p.wheels = p.wheels[:last+1]
			return true
		}
	}
	return false
}

// ways calls run for every way through a command.
func (in interpreter) ways(node syntax.Node, routes []route, run func(*way) ends) ends {
	var all ends
	visit, spelling := &Visit{}, in.written(node)
	for _, r := range routes {
		p := &picks{}
		for more := true; more; more = p.advance() {
			visit.Ways++
			w := &way{interpreter: in, route: r, entry: r, node: node, spelling: spelling, visit: visit, picks: p, substituted: yes}
			if !in.budget.Spend(Step + len(spelling)/Glance) {
				return all
			}
			if w.lost {
				w.lost = false
				w.report(effect.UnknownLimit, "run in one of more directories than the limit of 32 routes")
			}
			if e := run(w); visit.Ways == 1 {
				all = ends{slices.Clip(e.ok), slices.Clip(e.failed)}
			} else {
				all.add(e)
			}
		}
	}
	return all
}

// choose picks one of n alternatives, or reports that there are too many.
func (w *way) choose(n int) (int, bool) {
	if n == 1 {
		return 0, true
	}
	p, combinations := w.picks, n
	for _, wheel := range p.wheels[:p.used] {
		combinations *= wheel.size
	}
	if combinations > maxWays {
		return 0, false
	}
	if p.used == len(p.wheels) {
		p.wheels = append(p.wheels, wheel{size: n})
	}
	p.used++
	return min(p.wheels[p.used-1].at, n-1), true
}

// oneOf picks one of the values.
func (w *way) oneOf(values ...effect.Value) effect.Value {
	if i, ok := w.choose(len(values)); ok {
		return values[i]
	}
	return blur(values...)
}

func (w *way) site() Site {
	return Site{
		Source: w.spelling, Dir: w.dir, When: w.when, Facts: w.facts,
		Way: w.visit.Ways, Visit: w.visit, node: w.node, streams: w.streams, guessed: w.guessed,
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
	return unmarked(in.source[min(start, end):end]).String()
}

// bounded forgets a value that has grown too long.
func (w *way) bounded(v effect.Value) effect.Value {
	if len(v.Text) <= MaxText {
		return v
	}
	w.report(effect.UnknownLimit, "expand a value past the limit of 4 MB")
	return OpaqueOutput(v)
}

func (w *way) report(rule effect.Rule, detail string) {
	w.host.Report(w.site(), effect.Of(rule, detail))
}

// doubt reports a use of the shell that is not followed.
func (w *way) doubt(detail string) { w.report(effect.UnknownSyntax, detail) }
