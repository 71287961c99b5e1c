// Package analyze turns a call into its effects.
//
// It joins what the other packages know: the shell finds the commands, the
// catalog says what each does, and this package resolves their paths, follows
// them into wrappers, scripts and tasks, and keeps track of what the call itself
// does to the disk on the way. It runs nothing and writes nothing.
package analyze

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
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
	// GuardsNames says that the settings close some paths even to listings. Only then
	// is it worth finding how far a walk or a glob goes, and which folders are entered.
	GuardsNames bool
	// Pages are what the browser of the call's MCP server was last known to show.
	Pages []effect.Page
}

// Call returns all that the call may do, in order. There is at least one effect.
func Call(call effect.Call, env Env) []effect.Effect {
	programs := catalog.New(env.System)
	if env.OnlyBuiltIn {
		programs.SkipUserFiles()
	}
	dialects := call.Shell.Dialects()
	if call.Op != effect.OpShell {
		dialects = dialects[:1]
	}
	var found []*finding
	for _, dialect := range dialects { // apart, so that no reading sees another's writes
		found = unite(found, readInDialect(&call, dialect, env, programs))
	}
	return effectsOf(found)
}

// readInDialect returns what a call does if its shell text is read in one dialect.
func readInDialect(call *effect.Call, dialect effect.Dialect, env Env, programs *catalog.Catalog) []*finding {
	a := newAnalysis(env, programs, &shell.Budget{})
	at := shell.Site{Dir: env.System.Abs("/", call.Dir)}
	a.tool(at, call, dialect)
	if a.shell.Unordered() && !a.budget.Spent() {
		again := newAnalysis(env, programs, &shell.Budget{})
		if a.disk.hoistWrites(&again.disk.overlay) {
			a = again
			a.tool(at, call, dialect)
		}
	}
	a.reportLimits()
	if len(a.found) == 0 {
		a.Report(at, effect.Of(effect.RunKnown, "do nothing"))
	}
	return a.found
}

// analysis is the state of one call, and the shell's [shell.Backend].
type analysis struct {
	Env
	budget  *shell.Budget
	shell   *shell.Shell
	catalog *catalog.Catalog
	disk    disk
	callChain
	found    []*finding
	seen     map[findingKey]*finding
	reported int // the findings so far, with those that were dropped
	// chainIDs numbers each chain of commands, so that findings are compared by an id and not by long texts.
	chainIDs                map[chainLink]int
	longSource, shortSource string // the last command that was shortened, and its short form
	// keepsUnknowns turns off dropUnknowns.
	keepsUnknowns bool
	// openInput says that the agent can go on to type into the command, unseen.
	openInput   bool
	pathFolders []string // see localPath
	// repointed says that the disk no longer tells which repository a forge's client would work on.
	repointed bool
	// staged says that an earlier step may have added a nested repository to the index.
	staged    bool
	gitStarts map[gitQuestion]bool
}

// callChain is the commands and scripts that lead from the call to the current command.
type callChain struct {
	via      []string
	commands []effect.Command
	client   *effect.Client
	chainID  int // equal for equal chains of commands
}

type chainLink struct {
	from    int
	command effect.Command
}

func newAnalysis(env Env, programs *catalog.Catalog, budget *shell.Budget) *analysis {
	a := &analysis{Env: env, catalog: programs, budget: budget, disk: newDisk(env.System, budget)}
	a.seen, a.chainIDs = map[findingKey]*finding{}, map[chainLink]int{}
	a.gitStarts = map[gitQuestion]bool{}
	a.shell = shell.New(a, env.System, budget)
	return a
}

// finding is an effect with the evaluations of its command that lead to it.
type finding struct {
	effect.Effect
	visit       *shell.Visit
	evaluations []int
	when        []string // the conditions that all those evaluations share
	previous    *finding // the previous finding with the same key
}

// findingKey is equal for an effect and its duplicate on another route.
type findingKey struct {
	visit   *shell.Visit
	chainID int
	path    string
}

// Report implements [shell.Backend].
func (a *analysis) Report(at shell.Site, e effect.Effect) {
	e.Source, e.Via, e.Commands, e.Client = at.Source, a.via, a.commands, a.client
	if len(a.via) > 0 {
		e.Script = at.Script
	}
	if e.Rule == effect.UnknownLimit {
		e.Commands = nil // a rule that allows one command cannot speak for what went unseen
	}
	if e.Rule == "" {
		e.Source = a.shortenSource(e.Source)
	}
	key := findingKey{at.Visit, a.chainID, e.Path}
	for f := a.seen[key]; f != nil && a.budget.Spend(shell.CostLookup); f = f.previous {
		if sameEffect(&e, &f.Effect) {
			f.evaluations, f.Named = append(f.evaluations, at.Evaluation), f.Named || e.Named
			f.when = slices.DeleteFunc(f.when, func(condition string) bool { return !slices.Contains(at.When, condition) })
			return
		}
	}
	a.reported++
	if a.reported > maxEffects {
		a.budget.Spend(shell.MaxSteps * shell.CostStep)
	}
	if !a.budget.Spend(shell.CostItem + len(e.Path)) {
		return // the budget is spent, so the command may be only half expanded
	}

	if e.Kind == effect.Delete && e.Path != "" {
		a.disk.remove(e.Location(), e.Tree)
	}
	f := &finding{e, at.Visit, []int{at.Evaluation}, slices.Clone(at.When), a.seen[key]}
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

// shortenSource truncates a long command, which would otherwise be repeated in full with each of its
// files. A digest keeps it distinct from any other.
func (a *analysis) shortenSource(source string) string {
	const maxSource = 1 << 10
	if len(source) <= maxSource {
		return source
	}
	if source != a.longSource {
		digest := sha256.Sum256([]byte(source))
		a.longSource, a.shortSource = source, fmt.Sprintf("%s … (%x)", strings.ToValidUTF8(source[:maxSource], ""), digest[:16])
		a.budget.Spend(len(source) / shell.CostLookup)
	}
	return a.shortSource
}

func sameEffect(e, earlier *effect.Effect) bool {
	return e.Kind == earlier.Kind && e.Rule == earlier.Rule && e.Real == earlier.Real && e.Into == earlier.Into &&
		e.Detail == earlier.Detail && e.Needs == earlier.Needs && e.Changeable == earlier.Changeable && e.Source == earlier.Source &&
		e.Replaces == earlier.Replaces && e.Preserves == earlier.Preserves && e.Absent == earlier.Absent &&
		reflect.DeepEqual(e.Tree, earlier.Tree) && reflect.DeepEqual(e.Search, earlier.Search) && reflect.DeepEqual(e.Git, earlier.Git)
}

// reportLimits reports the limit that cut the whole analysis short, if one did. It bypasses Report,
// which accepts nothing once the budget is spent.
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

func effectsOf(found []*finding) []effect.Effect {
	effects := make([]effect.Effect, len(found))
	for i, f := range found {
		slices.Sort(f.evaluations)
		onSomeRoutes := f.visit != nil && len(slices.Compact(f.evaluations)) < f.visit.Evaluations
		f.Estimate = f.Path != "" && (f.Estimate || onSomeRoutes)
		if onSomeRoutes {
			f.When = strings.Join(f.when, " and ")
		}
		effects[i] = f.Effect
	}
	return effects
}

// restore puts back the call chain. Whatever extends the chain defers it.
func (a *analysis) restore(before callChain) { a.callChain = before }

// enter adds a command to the call chain.
func (a *analysis) enter(program string, words []effect.Value) {
	command := effect.Command{Program: program, Text: effect.Join(words, " ").String()}
	a.budget.Spend(shell.CostLookup*len(words) + len(command.Text))
	a.commands = append(slices.Clip(a.commands), command)
	a.extendChainID(command)
}

func (a *analysis) extendChainID(command effect.Command) {
	step := chainLink{a.chainID, command}
	if a.chainIDs[step] == 0 {
		a.chainIDs[step] = len(a.chainIDs) + 1
	}
	a.chainID = a.chainIDs[step]
}

// enterArguments records that the current command spells out the next one in its arguments, as sudo does.
func (a *analysis) enterArguments() {
	if n := len(a.commands); n > 0 {
		a.commands = slices.Clone(a.commands)
		a.commands[n-1].Wraps = true
		a.extendChainID(effect.Command{Wraps: true})
	}
}

// enterBody records that the next commands come from a script or task that the command at the site runs.
func (a *analysis) enterBody(at shell.Site) { a.via = append(slices.Clip(a.via), at.Source) }

func (a *analysis) inWorkspace(p string) bool {
	return slices.ContainsFunc(a.Workspace.Roots, func(root string) bool { return a.System.Within(p, root) })
}

// tool reports the effects of the call's operation.
func (a *analysis) tool(at shell.Site, call *effect.Call, dialect effect.Dialect) {
	name := effect.Literal(cmp.Or(a.System.Expand(call.Path), "."))
	if call.Does != nil {
		for _, file := range call.Uploads {
			a.useFile(at, catalog.File{Name: effect.Literal(a.System.Expand(file)), Kind: effect.Read})
		}
		a.Report(at, *call.Does)
		return
	}
	switch call.Op {
	case effect.OpShell:
		at.Source, a.openInput = call.Command, call.OpenInput
		if strings.Contains(call.Command, effect.Hole) {
			a.report(at, effect.UnknownSyntax, "run text that holds a NUL byte")
		}
		text := strings.ReplaceAll(call.Command, effect.Hole, "") // shells drop a NUL byte, or stop at it
		a.shell.Run(shell.Script{Command: shell.Command{Site: at}, Shell: call.Shell, Dialect: dialect, Text: effect.Literal(text)})
	case effect.OpPowerShell:
		a.report(at, effect.UnknownSyntax, "run PowerShell, which stile cannot read")
	case effect.OpFetch:
		a.follow(shell.Command{Site: at}, catalog.Fetch(call.URL))
	case effect.OpLookup:
		a.report(at, effect.NetFetch, "search the web")
	case effect.OpPlan:
		a.submitPlan(at, effect.Literal(call.Plan))
	case effect.OpPatch:
		a.applyPatch(at, effect.Literal(call.Patch))
	case effect.OpRead:
		a.useFile(at, catalog.File{Name: name, Kind: effect.Read})
	case effect.OpWrite, effect.OpEdit:
		a.useFile(at, catalog.File{Name: name, Kind: effect.Write})
	case effect.OpList:
		a.listFiles(at, name.Text, call.Glob)
	case effect.OpSearch:
		search := &effect.Search{Patterns: []string{call.Pattern}, AnyCase: true, Context: true} // each host has its own options for these
		a.useFile(at, catalog.File{Name: name, Kind: effect.Read, Tree: searchedTree(call.Glob), Search: search})
	default:
		a.otherTool(at, call)
	}
}

// searchedTree follows ripgrep, for which a glob overrides what git ignores.
func searchedTree(glob string) *effect.Tree {
	_, braced, _ := strings.Cut(glob, "{")
	switch {
	case glob == "" || strings.HasPrefix(glob, "!"):
		return &effect.Tree{SkipsIgnored: true}
	case strings.Contains(braced, "/"):
		return &effect.Tree{}
	}
	return &effect.Tree{Names: []string{path.Base(glob)}}
}
