package shell

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

func (ev *evaluation) eval(args []effect.Value) outcomes {
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	return ev.load(ev.command(append([]effect.Value{effect.Literal("eval")}, args...)), effect.Join(args, " "), ev.interpreter)
}

// sourceFile follows source and ".".
func (ev *evaluation) sourceFile(args []effect.Value) outcomes {
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return fails(ev.route)
	}
	cmd := ev.command(append([]effect.Value{effect.Literal("source")}, args...))
	in, before := ev.interpreter, ev.vars
	in.returns = &outcomes{}
	ev.vars = ev.vars.with("BASH_SOURCE", variable{value: args[0], guessed: true})
	if len(args) > 1 {
		ev.vars = ev.vars.with(positional, variable{list: args[1:], guessed: ev.guessed})
	}
	return ev.load(cmd, ev.backend.Read(ev.site(), args[0]), in).each(func(r *route) {
		r.vars = r.vars.restored("BASH_SOURCE", before)
		if len(args) > 1 {
			r.vars = r.vars.restored(positional, before)
		}
	})
}

// load follows text in the current shell.
func (ev *evaluation) load(cmd Command, text effect.Value, in interpreter) outcomes {
	var all outcomes
	ev.backend.Load(cmd, text, func(text effect.Value) { all = all.plus(in.text(cmd.Site, text, ev.route)) })
	if in.returns != ev.returns {
		all = all.plus(*in.returns)
	}
	// What runs may not be what was read, so nothing after it is ruled out.
	if len(all.all()) == 0 {
		return mayFail(ev.route)
	}
	return all.anyStatus()
}

func (ev *evaluation) trap(args []effect.Value) outcomes {
	flags, operands := leadingOptions(args, "")
	if len(operands) == 1 && operands[0].Splits {
		operands = append(operands, operands[0])
	}
	if len(flags) > 0 || len(operands) < 2 || operands[0].Text == "" || operands[0].Text == "-" {
		return mayFail(ev.route)
	}
	text := operands[0]
	ev.budget.Spend(CostItem * len(ev.traps))
	ev.traps = union(ev.traps, []effect.Value{text})
	for _, signal := range operands[1:] {
		switch strings.ToUpper(signal.Text) {
		case "EXIT", "0":
			continue
		case "DEBUG", "RETURN", effect.Hole:
			ev.reportUnknown("set a trap that runs between other commands")
		}
		// It may fire at any time, so follow it now as well as at the end.
		ev.forked(ev.route, func(in interpreter, r route) outcomes {
			resumed := in.text(ev.site(), text, r)
			if slices.ContainsFunc(resumed.all(), func(after route) bool { return !after.equal(&r) }) {
				ev.reportUnknown("set a trap that changes the directory or a variable")
			}
			return resumed
		})
	}
	return rarelyFails(ev.route)
}
