package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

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

// oneOf picks one of the values.
func (ev *evaluation) oneOf(values ...effect.Value) effect.Value {
	if i, ok := ev.choose(len(values)); ok {
		return values[i]
	}
	return joinValues(values...)
}

func (ev *evaluation) site() Site {
	return Site{
		Source: ev.sourceText, Dir: ev.dir, When: ev.when, Facts: ev.facts,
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

// reportUnknown reports a use of the shell that is not followed.
func (ev *evaluation) reportUnknown(detail string) { ev.report(effect.UnknownSyntax, detail) }
