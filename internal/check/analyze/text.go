package analyze

import (
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/lang"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// text follows a script in another language. What is not understood falls under the rule unknown.
func (a *analysis) text(cmd shell.Command, t catalog.Text, unknown effect.Rule) {
	text := t.Value
	switch {
	case !t.InFile:
	case text.Text == "-" && cmd.Stdin != nil:
		text = *cmd.Stdin
	case t.Language == catalog.Code && a.disk.isDir(a.resolveDir(cmd.Dir, text)): // a package, as in `node .`
		a.List(cmd.Site, text)
		text = effect.Opaque(a.disk.origin(a.resolveDir(cmd.Dir, text)))
	default:
		text = a.Read(cmd.Site, text)
	}
	switch t.Language {
	case catalog.Proposal:
		a.submitPlan(cmd.Site, text)
		return
	case catalog.Code:
		a.report(cmd.Site, unknown, "run code that stile cannot read")
	}
	texts := []effect.Value{text}
	if text.File != "" {
		texts = a.textsOf(cmd.Site, text.File, unknown)
	}
	for _, text := range texts {
		switch {
		case !a.budget.Spend(shell.CostLookup * len(text.Text)):
			return
		case t.Language == catalog.ApplyPatch:
			a.applyPatch(cmd.Site, text)
			continue
		case text.FetchedOrDecoded() && t.Language == catalog.Code:
			a.report(cmd.Site, effect.RunHidden, "")
		case !text.OnlyNamesOrNumbers() || text.From&effect.FromListing != 0:
			a.report(cmd.Site, unknown, "run "+string(t.Language)+" text that cannot be worked out")
		}
		for _, reading := range readings(t.Language, text.Text) {
			a.applyReading(cmd, reading, t.InFile && t.Value.Text != "-")
		}
	}
}

// submitPlan reports a plan, with its text if that is known for certain.
func (a *analysis) submitPlan(at shell.Site, text effect.Value) {
	if text.File != "" {
		if texts, exact := a.disk.contents(a.disk.real(text.File)); exact && len(texts) == 1 {
			text = texts[0]
		}
	}
	submission := effect.Of(effect.PlanSubmit, "")
	if text.Known() {
		submission.Plan = text.Text
	}
	a.Report(at, submission)
}

// readers read the languages whose text is one program.
var readers = map[catalog.Language]func(string) lang.Reading{
	catalog.Code: lang.Code, catalog.Sed: lang.Sed, catalog.Awk: lang.Awk, catalog.JQ: lang.JQ,
	catalog.SQL: lang.SQL, catalog.Mongo: lang.Mongo, catalog.GraphQL: lang.GraphQL, catalog.Patch: lang.Patch,
}

func readings(language catalog.Language, text string) (all []lang.Reading) {
	if language != catalog.Redis {
		return []lang.Reading{readers[language](text)}
	}
	for command := range strings.Lines(text) {
		all = append(all, lang.Redis(strings.Fields(command)))
	}
	return all
}

func (a *analysis) applyReading(cmd shell.Command, reading lang.Reading, inFile bool) {
	value := effect.Opaque(effect.FromOutput).With
	for _, e := range reading.Findings {
		e.InFile = inFile
		a.Report(cmd.Site, e)
	}
	for _, name := range reading.Reads {
		a.Read(cmd.Site, value(name))
	}
	for _, name := range reading.Writes {
		a.Write(cmd.Site, value(name), false)(shell.OpaqueOutput())
	}
	for _, name := range reading.Appends {
		a.Write(cmd.Site, value(name), true)(shell.OpaqueOutput())
	}
	for _, name := range reading.Removes {
		a.useFile(cmd.Site, catalog.File{Name: value(name), Kind: effect.Delete, Tree: &effect.Tree{}})
	}
	cmd.Words, cmd.Stdin = nil, new(shell.OpaqueOutput())
	for _, text := range reading.Shell {
		a.report(cmd.Site, effect.UnknownCode, "run shell commands from inside another language")
		a.script(cmd, nil, value(text))
	}
}
