package shell

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

func (ev *evaluation) builtinOrProgram(words []effect.Value) outcomes {
	follow := ev.builtin(words[0].Text)
	if follow == nil {
		return ev.program(words)
	}
	ev.noteBuiltin(words)
	return follow(words[1:])
}

// builtin returns what follows the named builtin, or nil for a program.
func (ev *evaluation) builtin(name string) func(args []effect.Value) outcomes {
	if ev.zsh {
		if follow := ev.zshBuiltin(name); follow != nil {
			return follow
		}
	}
	switch name {
	case ":", "true":
		return func([]effect.Value) outcomes { return succeeds(ev.route) }
	case "false":
		return func([]effect.Value) outcomes { return fails(ev.route) }
	case "test", "[":
		return func(args []effect.Value) outcomes {
			if name == "[" {
				if len(args) == 0 || args[len(args)-1].Text != "]" {
					return mayFail(ev.route)
				}
				args = args[:len(args)-1]
			}
			return ev.testWords(args).outcomes(ev)
		}
	case "export", "declare", "typeset", "local", "readonly":
		return func(args []effect.Value) outcomes {
			flags, all := declarations("", nil, args)
			return ev.declare(name, flags, all)
		}
	case "break", "continue":
		return func(args []effect.Value) outcomes { return ev.breakOrContinue(name, args) }
	case "exit", "return":
		return func(args []effect.Value) outcomes { return ev.exitOrReturn(name, args) }
	case "command", "builtin", "exec":
		return func(args []effect.Value) outcomes { return ev.prefixed(name, args) }
	case "cd", "pushd":
		return func(args []effect.Value) outcomes { return ev.cd(name, args) }
	case "read", "mapfile", "readarray":
		return func(args []effect.Value) outcomes { return ev.read(name, args) }
	case "type", "dirs", "jobs", "wait", "disown", "umask", "ulimit", "times", "help", "unalias", "hash", "alias", "fg", "bg":
		return func(args []effect.Value) outcomes { return ev.query(name, args) }
	case "enable", "fc", "history", "bind", "complete", "compgen":
		return ev.unfollowed(name)
	}
	return ev.plainBuiltin(name)
}

func (ev *evaluation) unfollowed(name string) func([]effect.Value) outcomes {
	return func([]effect.Value) outcomes {
		ev.report(effect.UnknownCode, "use the builtin "+name+", which stile does not follow")
		return mayFail(ev.route)
	}
}

// plainBuiltin is builtin for those that need only their arguments.
func (ev *evaluation) plainBuiltin(name string) func(args []effect.Value) outcomes {
	switch name {
	case "echo":
		return ev.echo
	case "printf":
		return ev.printf
	case "pwd":
		return ev.pwd
	case "popd":
		return ev.popd
	case "set":
		return ev.set
	case "shopt":
		return ev.shopt
	case "shift":
		return ev.shift
	case "unset":
		return ev.unset
	case "getopts":
		return ev.getopts
	case "eval":
		return ev.eval
	case "source", ".":
		return ev.sourceFile
	case "trap":
		return ev.trap
	case "let":
		return func(args []effect.Value) outcomes {
			ev.evaluate(effect.Join(args, " "), 0)
			return mayFail(ev.route)
		}
	}
	return nil
}

// builtinFlags maps a builtin's option letters to their values.
type builtinFlags map[byte]effect.Value

func (g builtinFlags) has(letter byte) bool {
	_, ok := g[letter]
	return ok
}

// only reports whether no option but those listed is given.
func (g builtinFlags) only(letters string) bool {
	for letter := range g {
		if strings.IndexByte(letters, letter) < 0 {
			return false
		}
	}
	return true
}

func isOption(v effect.Value) bool { return len(v.Text) > 1 && v.Text[0] == '-' }

// leadingOptions separates a builtin's options from its operands. The letters in valued take a value.
func leadingOptions(args []effect.Value, valued string) (builtinFlags, []effect.Value) {
	flags := builtinFlags{}
	for len(args) > 0 && isOption(args[0]) {
		word := args[0]
		args = args[1:]
		if word.Text == "--" {
			break
		}
		for i := 1; i < len(word.Text); i++ {
			letter := word.Text[i]
			flags[letter] = effect.Value{}
			if strings.IndexByte(valued, letter) < 0 {
				continue
			}
			if i+1 < len(word.Text) {
				flags[letter] = word.With(word.Text[i+1:])
			} else if len(args) > 0 {
				flags[letter], args = args[0], args[1:]
			}
			break
		}
	}
	return flags, args
}

// prefixed follows the command after command, builtin, exec or one of zsh's modifiers, such as noglob.
func (ev *evaluation) prefixed(name string, args []effect.Value) outcomes {
	flags, words := leadingOptions(args, "a")
	ev.nesting++
	switch {
	case ev.nesting > maxNesting:
		ev.report(effect.UnknownLimit, string(errTooDeep))
		return mayFail(ev.route)
	case !ev.budget.Spend(CostLookup * len(words)):
		return outcomes{}
	case len(words) == 0 && name == "exec":
		ev.reportUnknown("keep redirections open in a way that stile does not follow")
		return mayFail(ev.route)
	case len(words) == 0:
		return mayFail(ev.route)
	case (flags.has('v') || flags.has('V')) && !flags.has(0):
		ev.printTo(1, OpaqueOutput())
		return mayFail(ev.route)
	case name == "builtin" && !flags.only(""), name == "command" && !flags.only("p"), !flags.only("pcl"):
		ev.reportUnknown("use an option of " + name + " that stile does not follow")
	}
	switch before := ev.route; {
	case name == "command" && ev.zsh && ev.builtin(words[0].Text) != nil: // only a program of that name can run
		if ev.vars.stored("PATH").assigned {
			return ev.program(words)
		}
		return ev.builtinOrProgram(words).plus(mayFail(before))
	case name == "command", name == "builtin":
		return ev.builtinOrProgram(words)
	case name != "exec":
		return ev.invoke(words)
	case ev.zsh:
		ev.exits.add(ev.invoke(words))
	default:
		ev.exits.add(ev.program(words))
	}
	ev.unlikely = true
	return fails(ev.route) // an interactive shell outlives a failed exec
}

// query follows a builtin that only reports, or changes nothing that matters here.
func (ev *evaluation) query(name string, args []effect.Value) outcomes {
	flags, operands := leadingOptions(args, "")
	output := OpaqueOutput()
	switch {
	case ev.zsh && (name == "dirs" && len(operands) > 0 || name == "hash" && strings.ContainsAny(effect.Join(args, "").Text, "="+effect.Hole)):
		return ev.unmodelled(name)(args)
	case name == "jobs" && flags.has('x'), (name == "hash" || name == "wait") && flags.has('p'), name == "dirs" && flags.has('c'):
		ev.report(effect.UnknownCode, "use "+name+" in a way that stile does not follow")
	case name == "jobs" && flags.has('p'):
		output = effect.Opaque(effect.FromJob)
	case name == "alias":
		for _, operand := range operands {
			if _, text, defines := strings.Cut(operand.Text, "="); defines || !operand.Known() {
				ev.reportUnknown("define an alias, which changes what later commands mean")
				ev.followAside(operand.With(text))
			}
		}
	}
	ev.printTo(1, output)
	return mayFail(ev.route)
}

// followAside looks for hazards in text that may run at some later time.
func (ev *evaluation) followAside(text effect.Value) {
	if text.Text != "" {
		ev.subshell([]route{ev.route}, func(in interpreter, r route) outcomes { return in.text(ev.site(), text, r) })
	}
}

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
	self := "BASH_SOURCE"
	if ev.zsh {
		self = "0"
	}
	ev.vars = ev.vars.with(self, variable{value: args[0], guessed: true})
	if len(args) > 1 {
		ev.vars = ev.vars.with(positional, variable{list: args[1:], guessed: ev.guessed})
	}
	return ev.load(cmd, ev.backend.Read(ev.site(), args[0]), in).each(func(r *route) {
		r.vars = r.vars.restored(self, before)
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

func (ev *evaluation) shift(args []effect.Value) outcomes {
	n, known := 1, true
	if len(args) > 0 {
		n, known = decimal(args[0].Text)
	}
	if ev.zsh && slices.ContainsFunc(args, func(v effect.Value) bool { return strings.Trim(v.Text, digits+effect.Hole) != "" }) {
		ev.reportUnknown("shift an array")
	}
	ev.evaluateOperands(args...)
	if len(args) > 1 {
		ev.abort()
		known = false
	}
	params := ev.variable(positional)
	all := params.elements()
	switch {
	case !known || slices.ContainsFunc(all[:max(0, min(n, len(all)))], func(v effect.Value) bool { return v.Splits }):
		rest := effect.Opaque(origin(joinValues(all...)) | effect.FromPlain)
		if len(all) == 1 && all[0].Splits {
			rest = all[0]
		}
		rest.Splits = true
		ev.vars = ev.vars.with(positional, variable{list: []effect.Value{rest}})
		return mayFail(ev.route)
	case n > len(all):
		return mayFail(ev.route)
	}
	ev.vars = ev.vars.with(positional, variable{list: all[n:], guessed: ev.guessed})
	return rarelyFails(ev.route)
}
