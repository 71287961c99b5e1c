package shell

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

func (w *way) eval(args []effect.Value) ends {
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	return w.load(w.command(append([]effect.Value{effect.Literal("eval")}, args...)), effect.Join(args, " "), w.interpreter)
}

// include is source.
func (w *way) include(args []effect.Value) ends {
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return fails(w.route)
	}
	cmd := w.command(append([]effect.Value{effect.Literal("source")}, args...))
	in, before := w.interpreter, w.vars
	in.returns = &ends{}
	w.vars = w.vars.with("BASH_SOURCE", variable{value: args[0], guessed: true})
	if len(args) > 1 {
		w.vars = w.vars.with(positional, variable{list: args[1:], guessed: w.guessed})
	}
	return w.load(cmd, w.host.Read(w.site(), args[0]), in).each(func(r *route) {
		r.vars = r.vars.restored("BASH_SOURCE", before)
		if len(args) > 1 {
			r.vars = r.vars.restored(positional, before)
		}
	})
}

// load follows text in the current shell.
func (w *way) load(cmd Command, text effect.Value, in interpreter) ends {
	var all ends
	w.host.Load(cmd, text, func(text effect.Value) { all = all.plus(in.text(cmd.Site, text, w.route)) })
	if in.returns != w.returns {
		all = all.plus(*in.returns)
	}
	// What runs may not be what was read, so nothing after it is ruled out.
	if len(all.all()) == 0 {
		return mayFail(w.route)
	}
	return all.unsure()
}

func (w *way) trap(args []effect.Value) ends {
	flags, operands := leadingOptions(args, "")
	if len(operands) == 1 && operands[0].Splits {
		operands = append(operands, operands[0])
	}
	if len(flags) > 0 || len(operands) < 2 || operands[0].Text == "" || operands[0].Text == "-" {
		return mayFail(w.route)
	}
	text := operands[0]
	w.budget.Spend(Item * len(w.traps))
	w.traps = union(w.traps, []effect.Value{text})
	for _, signal := range operands[1:] {
		switch strings.ToUpper(signal.Text) {
		case "EXIT", "0":
			continue
		case "DEBUG", "RETURN", effect.Hole:
			w.doubt("set a trap that runs between other commands")
		}
		// It may fire at any time, so follow it now as well as at the end.
		w.forked(w.route, func(in interpreter, r route) ends {
			resumed := in.text(w.site(), text, r)
			if slices.ContainsFunc(resumed.all(), func(after route) bool { return !after.equal(&r) }) {
				w.doubt("set a trap that changes the directory or a variable")
			}
			return resumed
		})
	}
	return rarelyFails(w.route)
}
