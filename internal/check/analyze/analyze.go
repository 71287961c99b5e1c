// Package analyze turns a call into its effects.
//
// It joins what the other packages know: the shell finds the commands, the
// catalog says what each does, and this package resolves their paths, follows
// them into wrappers, scripts and tasks, and keeps track of what the call itself
// does to the disk on the way. It runs nothing and writes nothing.
package analyze

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// The limits, which docs/limits.md states.
const (
	maxDepth   = 32 // commands within commands
	maxEffects = 20_000
	maxEntries = 100_000 // names read from folders
	maxPath    = 8 << 10
)

// Env is where a call is made.
type Env struct {
	System    paths.System
	Workspace effect.Workspace
	// OnlyBuiltIn leaves the programs that the user describes unknown.
	OnlyBuiltIn bool
}

// Call returns all that the call may do, in order. There is at least one effect.
func Call(call effect.Call, env Env) []effect.Effect {
	a := newAnalysis(env, catalog.New(env.System), &shell.Budget{})
	if env.OnlyBuiltIn {
		a.catalog.LeaveOutUsers()
	}
	at := shell.Site{Dir: env.System.Abs("/", call.Dir)}
	a.tool(at, &call)
	if a.shell.Unordered() && !a.budget.Spent() {
		again := newAnalysis(env, a.catalog, &shell.Budget{})
		if a.disk.overtake(&again.disk.overlay) {
			a = again
			a.tool(at, &call)
		}
	}
	a.reportLimits()
	if len(a.found) == 0 {
		a.Report(at, effect.Of(effect.RunKnown, "do nothing"))
	}
	return a.effects()
}

// analysis is the state of one call, and the shell's [shell.Host].
type analysis struct {
	Env
	budget  *shell.Budget
	shell   *shell.Shell
	catalog *catalog.Catalog
	disk    disk
	trail
	found    []*finding
	seen     map[sameness]*finding
	reported int // findings, with those that were taken back
	// trails numbers each way inwards, so that an effect need not be compared by its long texts.
	trails                  map[trailStep]int
	longSource, shortSource string // the last that was abridged
	// strict keeps the name of a task from excusing anything.
	strict bool
	// openInput says that the agent can go on to type into the command, unseen.
	openInput bool
}

// trail is the way from the call to the command at hand.
type trail struct {
	via      []string
	commands []effect.Command
	number   int // the same for the same commands
}

type trailStep struct {
	from    int
	command effect.Command
}

func newAnalysis(env Env, programs *catalog.Catalog, budget *shell.Budget) *analysis {
	a := &analysis{Env: env, catalog: programs, budget: budget, disk: newDisk(env.System, budget)}
	a.seen, a.trails = map[sameness]*finding{}, map[trailStep]int{}
	a.shell = shell.New(a, env.System, budget)
	return a
}

// finding is an effect with the routes that lead to it.
type finding struct {
	effect.Effect
	visit *shell.Visit
	ways  []int
	when  []string // the conditions that all those ways share
	alike *finding // an earlier one of the same sameness
}

// sameness is shared by an effect and its repeat on another route.
type sameness struct {
	visit *shell.Visit
	trail int
	path  string
}

// Report implements [shell.Host].
func (a *analysis) Report(at shell.Site, e effect.Effect) {
	e.Source, e.Via, e.Commands = at.Source, a.via, a.commands
	if e.Rule == effect.UnknownLimit {
		e.Commands = nil // a rule that allows one command cannot speak for what went unseen
	}
	if e.Rule == "" {
		e.Source = a.abridged(e.Source)
	}
	key := sameness{at.Visit, a.number, e.Path}
	for f := a.seen[key]; f != nil && a.budget.Spend(shell.Glance); f = f.alike {
		if repeats(&e, &f.Effect) {
			f.ways = append(f.ways, at.Way)
			f.when = slices.DeleteFunc(f.when, func(condition string) bool { return !slices.Contains(at.When, condition) })
			return
		}
	}
	a.reported++
	if a.reported > maxEffects {
		a.budget.Spend(shell.MaxSteps * shell.Step)
	}
	if !a.budget.Spend(shell.Item + len(e.Path)) {
		return // and a half-expanded command is no evidence
	}

	if e.Kind == effect.Delete && e.Path != "" {
		a.disk.remove(e.Location(), e.Tree)
	}
	f := &finding{e, at.Visit, []int{at.Way}, slices.Clone(at.When), a.seen[key]}
	a.seen[key], a.found = f, append(a.found, f)
}

// collect returns the findings that follow makes, and leaves them out of the
// result. The caller hands those that stand to keep.
func (a *analysis) collect(follow func()) []*finding {
	outer := a.found
	defer func() { a.found = outer }()
	a.found = nil
	follow()
	return a.found
}

func (a *analysis) keep(found []*finding) { a.found = append(a.found, found...) }

// abridged keeps a command that names thousands of files from being repeated in
// full with each. The digest still tells it from any other.
func (a *analysis) abridged(source string) string {
	const maxSource = 1 << 10
	if len(source) <= maxSource {
		return source
	}
	if source != a.longSource {
		digest := sha256.Sum256([]byte(source))
		a.longSource, a.shortSource = source, fmt.Sprintf("%s … (%x)", strings.ToValidUTF8(source[:maxSource], ""), digest[:16])
		a.budget.Spend(len(source) / shell.Glance)
	}
	return a.shortSource
}

func repeats(e, earlier *effect.Effect) bool {
	return e.Kind == earlier.Kind && e.Rule == earlier.Rule && e.Real == earlier.Real && e.Into == earlier.Into &&
		e.Detail == earlier.Detail && e.Source == earlier.Source &&
		e.Replaces == earlier.Replaces && e.Preserves == earlier.Preserves && e.Absent == earlier.Absent &&
		reflect.DeepEqual(e.Tree, earlier.Tree) && reflect.DeepEqual(e.Search, earlier.Search) && reflect.DeepEqual(e.Git, earlier.Git)
}

// reportLimits reports the limit that cut the whole analysis short, if one did.
// It comes last, so that nothing takes it back.
func (a *analysis) reportLimits() {
	limit := a.disk.limit
	switch {
	case a.reported > maxEffects:
		limit = "do more than the limit of 20,000 effects"
	case a.budget.Spent():
		limit = "take more to follow than the limit of 30,000 steps"
	}
	if limit != "" {
		a.found = append(a.found, &finding{Effect: effect.Of(effect.UnknownLimit, limit)})
	}
}

func (a *analysis) report(at shell.Site, rule effect.Rule, detail string) {
	a.Report(at, effect.Of(rule, detail))
}

func (a *analysis) effects() []effect.Effect {
	effects := make([]effect.Effect, len(a.found))
	for i, f := range a.found {
		slices.Sort(f.ways)
		someWays := f.visit != nil && len(slices.Compact(f.ways)) < f.visit.Ways
		f.Estimate = f.Path != "" && (f.Estimate || someWays)
		if someWays {
			f.When = strings.Join(f.when, " and ")
		}
		effects[i] = f.Effect
	}
	return effects
}

// restore is deferred with the trail as it was before a step inwards.
func (a *analysis) restore(before trail) { a.trail = before }

// enter puts a command on the trail.
func (a *analysis) enter(program string, words []effect.Value) {
	command := effect.Command{Program: program, Text: effect.Join(words, " ").String()}
	a.budget.Spend(shell.Glance*len(words) + len(command.Text))
	a.commands = append(slices.Clip(a.commands), command)
	a.renumber(command)
}

func (a *analysis) renumber(command effect.Command) {
	step := trailStep{a.number, command}
	if a.trails[step] == 0 {
		a.trails[step] = len(a.trails) + 1
	}
	a.number = a.trails[step]
}

// enterArguments marks what follows as spelled out by the command at hand.
func (a *analysis) enterArguments() {
	if n := len(a.commands); n > 0 {
		a.commands = slices.Clone(a.commands)
		a.commands[n-1].Wraps = true
		a.renumber(effect.Command{Wraps: true})
	}
}

// enterBody marks what follows as read from a script or task that at runs.
func (a *analysis) enterBody(at shell.Site) { a.via = append(slices.Clip(a.via), at.Source) }

func (a *analysis) inWorkspace(p string) bool {
	return slices.ContainsFunc(a.Workspace.Roots, func(root string) bool { return a.System.Within(p, root) })
}
