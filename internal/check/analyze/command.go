package analyze

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/secret"
)

// silentBuiltins do not print the values that they are given.
var silentBuiltins = []string{"test", "[", ":", "true", "export", "local", "declare", "typeset", "readonly"}

// NoteBuiltin implements [shell.Backend].
func (a *analysis) NoteBuiltin(cmd shell.Command) {
	defer a.restore(a.callChain)
	name := cmd.Words[0].Text
	a.enter(name, cmd.Words)
	a.report(cmd.Site, effect.RunKnown, "")
	from := shell.Origins(cmd.Words...)
	if from&effect.FromSecret != 0 && !slices.Contains(silentBuiltins, name) && (name != "eval" || from&effect.FromSetup == 0) {
		a.report(cmd.Site, effect.SecretPrint, "print a secret variable")
	}
}

// Run implements [shell.Backend].
func (a *analysis) Run(cmd shell.Command) (result shell.Result) {
	defer a.restore(a.callChain)
	program := cmd.Words[0]
	name, known := a.catalogName(cmd.Dir, program.Text)
	known = known && program.Known()
	if known {
		a.enter(name, slices.Concat([]effect.Value{effect.Literal(name)}, cmd.Words[1:]))
	} else {
		a.enter(path.Base(program.String()), cmd.Words)
	}
	found := a.collect(func() { result = a.runProgram(cmd, name, known) })
	a.keep(found)
	isUnknownCode := func(f *finding) bool { return f.Rule == effect.UnknownCode && len(f.Commands) == len(a.commands) }
	if slices.ContainsFunc(found, isUnknownCode) {
		a.reportNamed(cmd)
	}
	return result
}

// runProgram follows a program: by its catalog entry if known is set, and else as a script.
func (a *analysis) runProgram(cmd shell.Command, name string, known bool) shell.Result {
	switch program := cmd.Words[0]; {
	case !a.budget.Spend(commandCost(cmd)):
	case len(a.commands) > maxDepth:
		a.report(cmd.Site, effect.UnknownLimit, "run commands within commands past the limit of 32 levels")
	case !program.OnlyNamesOrNumbers() && program.From&^effect.FromEnv != 0:
		a.report(cmd.Site, effect.RunHidden, "run a command that is put together as it runs")
	case !program.Known():
		a.report(cmd.Site, effect.UnknownCode, "run a program whose name cannot be worked out")
	case !known:
		if name == "stile" {
			a.checkTampering(cmd)
		}
		return shell.Result{Output: a.execute(cmd)}
	default:
		if program.Text == name && a.hasUntrustedPath(cmd) {
			a.report(cmd.Site, effect.UnknownCode, "run whatever a changed PATH finds under the name "+name)
		}
		for _, file := range a.writtenPrograms(program.Text) {
			written := cmd
			written.Words = slices.Concat([]effect.Value{effect.Literal(file)}, cmd.Words[1:])
			a.execute(written)
		}
		name, args := frameworkCommand(name, cmd.Words[1:])
		plan := a.catalog.Explain(catalog.Command{Name: name, Args: args, Env: cmd.Env, Dir: cmd.Dir, Stdin: cmd.Stdin, OpenInput: a.openInput})
		if plan.LoadsCode || a.isInWorkspace(cmd) {
			a.reportChangeable(cmd.Site)
		}
		a.client = cmp.Or(a.client, clientOf(cmd, plan))
		a.reportHandedOn(cmd, plan)
		return a.follow(cmd, plan)
	}
	return shell.Result{Output: shell.OpaqueOutput(cmd.Words...)}
}

// commandCost is the cost of asking the catalog about a command, and of following its plan.
func commandCost(cmd shell.Command) int {
	cost := shell.CostStep + shell.CostItem*(len(cmd.Words)+len(cmd.Env))
	if cmd.Stdin != nil {
		cost += len(cmd.Stdin.Text)
	}
	return cost
}

// follow reports all that a plan does.
func (a *analysis) follow(cmd shell.Command, plan *catalog.Plan) (result shell.Result) {
	anchorListings(plan, cmd.Dir)
	started := cmd.Dir
	for _, dir := range plan.Dirs {
		cmd.Dir = a.resolveDir(cmd.Dir, dir)
	}
	if a.GuardsNames && cmd.Dir != "" && (len(plan.Dirs) > 0 || plan.Git.Verb != "") {
		a.List(cmd.Site, effect.Literal(a.System.Join(cmd.Dir, plan.Git.Dir)))
	}
	a.repointed = a.repointed || plan.Repoints
	if out := plan.Prints; out != nil && out.From&effect.FromSecret != 0 && (cmd.Piped || cmd.Evaluated && out.From&effect.FromSetup != 0) {
		plan.Findings[0] = effect.Of(effect.RunKnown, "") // whatever takes the environment from it answers for showing it
	}
	grant := a.grantFor(cmd, plan.Scope)
	for i, e := range plan.Findings {
		if !grant.IsZero() && (i == 0 || e.Rule == effect.NetSend && e.Detail == catalog.SendsData) {
			e.Needs = grant
		}
		a.reportFinding(cmd.Site, e)
	}
	a.checkGitStarts(cmd, plan.Git)
	inputs := a.useFiles(cmd, plan)
	a.checkSecrets(cmd, plan, inputs)
	if plan.Transfer != nil {
		result.Facts = a.transfer(cmd.Site, plan.Transfer)
	}
	if plan.Saves {
		result.Facts = append(result.Facts, savedFact(cmd.Dir))
	}
	for _, text := range plan.Texts {
		a.text(cmd, text, plan.Unknown())
	}
	var printed []effect.Value
	for _, run := range plan.Runs {
		run.Grant = grant
		printed = append(printed, a.run(cmd, run))
	}
	if plan.Tasks != nil {
		a.tasks(cmd, plan.Tasks)
	}
	result.Output = a.output(cmd, plan, inputs, printed)
	if result.Output.Listing != nil && cmd.Dir != started {
		result.Output = shell.OpaqueOutput(result.Output) // its names are relative to another folder
	}
	return result
}

// anchorListings sets the directory of each listing that the plan makes.
func anchorListings(plan *catalog.Plan, dir string) {
	anchor := func(v effect.Value) {
		if v.Listing != nil {
			v.Listing.Dir = cmp.Or(v.Listing.Dir, dir)
		}
	}
	if plan.Prints != nil {
		anchor(*plan.Prints)
	}
	for _, f := range plan.Files {
		anchor(f.Name)
	}
	for _, run := range plan.Runs {
		for _, word := range run.Words {
			anchor(word)
		}
	}
}

// savedFact says that the changes in dir's repository are stashed or committed.
func savedFact(dir string) string {
	repo, _ := git.Find(dir)
	return "saved " + repo.Top
}

// reportFinding reports one of a plan's findings. If it acts on a directory, that is resolved first.
func (a *analysis) reportFinding(at shell.Site, e effect.Effect) {
	if e.Git == nil && e.Rule != effect.RunProject && e.Rule != effect.GitLocal {
		a.Report(at, e)
		return
	}
	e.Path = a.resolveDir(at.Dir, effect.Literal(cmp.Or(e.Path, ".")))
	switch {
	case e.Path == "" && e.Rule == effect.RunProject:
		e = effect.Of(effect.UnknownCode, "run the code of a folder that cannot be worked out")
	case e.Path == "":
		e.Git = nil
		a.report(at, effect.UnresolvedPath, "change a repository that cannot be worked out")
	case e.Rule == effect.RunProject:
		a.checkFetchedCode(at, e.Path)
	case e.Git != nil && len(at.Facts) > 0:
		e.Git.Saved = slices.Contains(at.Facts, savedFact(e.Path))
	}
	a.Report(at, e)
}

// checkSecrets reports a secret variable that is passed to a program, which may show it in any
// message. A wrapper's arguments are checked in the command that it runs.
func (a *analysis) checkSecrets(cmd shell.Command, plan *catalog.Plan, inputs []effect.Value) {
	from, fed := shell.Origins(cmd.Words...), shell.Origins(inputs...)
	if cmd.Stdin != nil {
		fed |= cmd.Stdin.From
	}
	if !keepsValuesUnseen(cmd, plan) {
		from |= fed
	}
	for _, v := range cmd.Env {
		if v.Value.From&effect.FromSecret != 0 && !secret.Named(v.Name) && len(plan.Runs) == 0 && mentions(cmd.Words, v.Name) {
			from |= effect.FromSecret // a secret, copied to a variable with a harmless name
		}
	}
	switch {
	case from&effect.FromSecret == 0, hasRule(plan, effect.NetSend):
	case plan.Client:
		a.report(cmd.Site, effect.NetSend, "hand a secret variable to a service")
	case cmd.Stdin != nil && cmd.Stdin.Assignments:
		a.report(cmd.Site, effect.SecretPrint, "print values from the environment")
	case len(plan.Runs) == 0, from&fed&effect.FromSecret != 0:
		a.report(cmd.Site, effect.SecretPrint, "hand a secret variable to a program that may print it")
	}
}

// keepsValuesUnseen reports whether a filter of the environment shows no values, or only pipes whole lines on.
func keepsValuesUnseen(cmd shell.Command, plan *catalog.Plan) bool {
	return cmd.Stdin != nil && cmd.Stdin.Assignments && len(plan.Files)+len(plan.Runs) == 0 && len(plan.Findings) == 1 &&
		(plan.DropsValues || plan.Output == catalog.Plain || plan.Output == catalog.Lines && cmd.Piped)
}

// mentions reports whether a name stands on its own in one of the words.
func mentions(words []effect.Value, name string) bool {
	return slices.Contains(strings.FieldsFunc(effect.Join(words, " ").Text, func(c rune) bool {
		return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
	}), name)
}

func hasRule(plan *catalog.Plan, rules ...effect.Rule) bool {
	return slices.ContainsFunc(plan.Findings, func(e effect.Effect) bool { return slices.Contains(rules, e.Rule) })
}

// useFiles reports the plan's files, and returns the program's inputs.
func (a *analysis) useFiles(cmd shell.Command, plan *catalog.Plan) (inputs []effect.Value) {
	for _, f := range plan.Files {
		if f.Kind == effect.Read {
			inputs = append(inputs, a.read(cmd.Site, f))
		}
	}
	if cmd.Stdin != nil && (len(inputs) == 0 || slices.Contains(cmd.Words, effect.Literal("-"))) {
		inputs = append(inputs, *cmd.Stdin)
	}
	written := opaqueResult(cmd, plan, inputs)
	for _, f := range plan.Files {
		switch {
		case f.Kind == effect.Write && plan.Output == catalog.Copy && len(inputs) == 1:
			a.write(cmd.Site, f)(inputs[0])
		case f.Kind == effect.Write:
			f.Built = !f.Intact && hasRule(plan, effect.RunProject)
			a.write(cmd.Site, f)(written)
		case f.Kind != effect.Read:
			a.useFile(cmd.Site, f)
		}
	}
	return inputs
}

// output is what a program prints, given its inputs and the output of the commands it runs.
func (a *analysis) output(cmd shell.Command, plan *catalog.Plan, inputs, printed []effect.Value) effect.Value {
	known, ok := a.outputByForm(cmd.Dir, plan, inputs)
	switch {
	case plan.Prints != nil:
		return withNewline(*plan.Prints)
	case plan.DropsValues && keepsValuesUnseen(cmd, plan):
		return shell.OpaqueOutput()
	case len(printed) == 1 && len(plan.Findings) == 1 && plan.Findings[0].Rule == effect.RunKnown && len(plan.Files) == 0:
		return printed[0] // a plain wrapper
	case ok && len(printed) == 0:
		return known
	}
	return opaqueResult(cmd, plan, slices.Concat(inputs, printed))
}

// opaqueResult is a program's output where nothing but its origins is known.
func opaqueResult(cmd shell.Command, plan *catalog.Plan, inputs []effect.Value) effect.Value {
	text := shell.OpaqueOutput(cmd.Words...)
	text.From |= shell.Origins(inputs...)
	if plan.Client || hasRule(plan, effect.NetFetch, effect.RemoteRead) {
		text.From |= effect.FromNetwork
	}
	if plan.Output == catalog.Decoded {
		text.From |= effect.FromDecoding
	}
	return text
}

func withNewline(v effect.Value) effect.Value {
	line := v.Append(effect.Literal("\n"))
	line.Assignments = v.Assignments
	return line
}

// outputByForm returns a program's output if the plan's output form says something about it.
func (a *analysis) outputByForm(dir string, plan *catalog.Plan, inputs []effect.Value) (effect.Value, bool) {
	var input effect.Value
	if len(inputs) == 1 {
		input = inputs[0]
	}
	switch plan.Output {
	case catalog.Copy:
		return input, len(inputs) == 1
	case catalog.Lines:
		if input.Listing != nil && plan.Selects != nil {
			narrowed := *input.Listing
			narrowed.Tree.Names, input.Listing = plan.Selects, &narrowed
		}
		return input, input.Assignments || input.OnlyNamesOrNumbers() && len(input.Text) <= 2 && !input.Known()
	case catalog.Part:
		return withNewline(effect.Opaque(effect.FromPlain)), input.From == effect.FromPlain && len(input.Text) <= 2
	case catalog.Plain:
		return withNewline(effect.Opaque(effect.FromPlain)), true
	case catalog.Flags:
		return withNewline(effect.Opaque(effect.FromPlain).With("-I" + effect.Hole)), true
	case catalog.Names, catalog.Entries:
		listing := a.listing(dir, plan)
		return withNewline(effect.Value{Text: effect.Hole, From: effect.FromListing, Listing: listing}), listing != nil
	case catalog.Absolute:
		if len(plan.Files) == 1 {
			resolved := a.resolveDir(dir, plan.Files[0].Name)
			return withNewline(effect.Literal(resolved)), resolved != ""
		}
	case catalog.Toplevel:
		if dir != "" {
			repo, ok := git.Find(a.disk.real(dir))
			return withNewline(effect.Literal(repo.Top)), ok
		}
	}
	return effect.Value{}, false
}

// listing returns the names that a program prints of its operands, or nil if they are unknown.
func (a *analysis) listing(dir string, plan *catalog.Plan) *effect.Listing {
	if dir == "" || len(plan.Files) == 0 {
		return nil
	}
	listing := &effect.Listing{Tree: plan.Reach, Dir: dir}
	for _, f := range plan.Files {
		operand := a.System.Join(dir, f.Name.Text)
		switch inner := f.Name.Listing; {
		case inner != nil && f.Name.Text == effect.Hole && len(plan.Files) == 1 && plan.Output == catalog.Names && f.Tree == nil:
			return inner
		case !f.Name.Known():
			return nil
		case plan.Output == catalog.Names:
			listing.Roots = append(listing.Roots, operand)
		case a.disk.isDir(operand): // the bare names that it prints are later resolved against dir
			listing.Roots = append(listing.Roots, dir)
		case a.disk.isFile(operand) || f.Name.Pattern != "" && !a.mayExist(operand):
			listing.Roots = append(listing.Roots, operand)
		default:
			listing.Roots = append(listing.Roots, operand, dir)
		}
	}
	return listing
}
