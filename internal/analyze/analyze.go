// Package analyze turns a call into its effects.
//
// It joins what the other packages know: the shell finds the commands, the
// catalog says what each does, and this package resolves their paths, follows
// them into wrappers, scripts and tasks, and keeps track of what the call itself
// does to the disk on the way. It runs nothing and writes nothing.
package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/catalog"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/shell"
)

// The bounds on one call. Beyond them it is unknown.
const (
	maxDepth   = 32 // commands within commands
	maxEffects = 10_000
	maxEntries = 100_000 // names read from folders
)

// Ground is where a call is made.
type Ground struct {
	System    paths.System
	Workspace effect.Workspace
	// OnlyBuiltIn leaves the programs that the user describes unknown.
	OnlyBuiltIn bool
}

// Call returns all that the call may do, in order. There is at least one effect.
func Call(call effect.Call, ground Ground) []effect.Effect {
	a := newAnalysis(ground, catalog.New(ground.System))
	if ground.OnlyBuiltIn {
		a.catalog.LeaveOutUsers()
	}
	at := shell.Site{Dir: ground.System.Abs("/", call.Dir)}
	a.tool(at, &call)
	if overtaking := a.disk.overtaking(); a.shell.Unordered() && len(overtaking.grafts)+len(overtaking.versions) > 0 {
		a = newAnalysis(ground, a.catalog)
		a.disk = overtaking
		a.tool(at, &call)
	}
	if len(a.found) == 0 {
		a.Report(at, effect.Of(effect.RunKnown, "do nothing"))
	}
	return a.effects()
}

// analysis is the state of one call, and the shell's [shell.Host].
type analysis struct {
	Ground
	shell   *shell.Shell
	catalog *catalog.Catalog
	disk    disk
	trail
	found []*finding
	seen  map[sameness]*finding
	// strict keeps the name of a task from excusing anything.
	strict bool
	// openInput says that the agent can go on to type into the command, unseen.
	openInput bool
}

// trail is the way from the call to the command at hand.
type trail struct {
	via      []string
	commands []effect.Command
}

func newAnalysis(ground Ground, programs *catalog.Catalog) *analysis {
	a := &analysis{Ground: ground, catalog: programs, disk: newDisk(ground.System), seen: map[sameness]*finding{}}
	a.shell = shell.New(a, ground.System)
	return a
}

// finding is an effect with the routes that lead to it.
type finding struct {
	effect.Effect
	visit *shell.Visit
	ways  []int
	when  []string // the conditions that all those ways share
}

// sameness tells an effect that another route repeats from a new one.
type sameness struct {
	visit *shell.Visit
	what  string
}

// Report implements [shell.Host].
func (a *analysis) Report(at shell.Site, e effect.Effect) {
	e.Source, e.Via, e.Commands = at.Source, a.via, a.commands
	key := sameness{at.Visit, identity(&e)}
	if f := a.seen[key]; f != nil {
		f.ways = append(f.ways, at.Way)
		f.when = slices.DeleteFunc(f.when, func(condition string) bool { return !slices.Contains(at.When, condition) })
		return
	}
	if len(a.seen) >= maxEffects {
		if len(a.seen) > maxEffects {
			return
		}
		e = effect.Of(effect.UnknownLimit, "")
	}
	a.seen[key] = &finding{e, at.Visit, []int{at.Way}, slices.Clone(at.When)}
	a.found = append(a.found, a.seen[key])
}

func identity(e *effect.Effect) string {
	return fmt.Sprintln(e.Kind, e.Rule, e.Path, e.Real, e.Into, e.Detail, e.Source, e.Replaces, e.Rewrites, e.Absent, e.Commands, e.Tree, e.Search, e.Git)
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
	a.commands = append(slices.Clip(a.commands), effect.Command{Program: program, Text: effect.Join(words, " ").String()})
}

// enterArguments marks what follows as spelled out by the command at hand.
func (a *analysis) enterArguments() {
	if n := len(a.commands); n > 0 {
		a.commands = slices.Clone(a.commands)
		a.commands[n-1].Wraps = true
	}
}

// enterBody marks what follows as read from a script or task that at runs.
func (a *analysis) enterBody(at shell.Site) { a.via = append(slices.Clip(a.via), at.Source) }

func (a *analysis) inWorkspace(p string) bool {
	return slices.ContainsFunc(a.Workspace.Roots, func(root string) bool { return a.System.Within(p, root) })
}

// among reports whether text matches a pattern in a list parted by white space.
func among(text, patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if effect.Wildcard(pattern, text) {
			return true
		}
	}
	return false
}
