package analyze

import (
	"slices"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// output is what a program prints, given its inputs and the output of the commands it runs.
func (a *analysis) output(cmd shell.Command, plan *catalog.Plan, inputs, printed []effect.Value) effect.Value {
	known, ok := a.outputByForm(cmd.Dir, plan, inputs)
	switch {
	case plan.Prints != nil:
		return withNewline(*plan.Prints)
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

func withNewline(v effect.Value) effect.Value { return v.Append(effect.Literal("\n")) }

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
		return input, input.OnlyNamesOrNumbers() && len(input.Text) <= 2 && !input.Known()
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
