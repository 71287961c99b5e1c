package shell

import (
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
	case "enable", "fc", "history", "bind", "complete", "compgen", "setopt", "unsetopt", "emulate", "autoload", "zmodload":
		return func([]effect.Value) outcomes {
			ev.report(effect.UnknownCode, "use the builtin "+name+", which stile does not follow")
			return mayFail(ev.route)
		}
	}
	return ev.plainBuiltin(name)
}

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

// prefixed follows the command after command, builtin or exec.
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
	if name != "exec" {
		return ev.builtinOrProgram(words)
	}
	ev.exits.add(ev.program(words))
	ev.unlikely = true
	return fails(ev.route) // an interactive shell outlives a failed exec
}

// query follows a builtin that only reports, or changes nothing that matters here.
func (ev *evaluation) query(name string, args []effect.Value) outcomes {
	flags, operands := leadingOptions(args, "")
	output := OpaqueOutput()
	switch {
	case name == "jobs" && flags.has('x'), (name == "hash" || name == "wait") && flags.has('p'), name == "dirs" && flags.has('c'):
		ev.report(effect.UnknownCode, "use "+name+" in a way that stile does not follow")
	case name == "jobs" && flags.has('p'):
		output = effect.Opaque(effect.FromJob)
	case name == "alias":
		for _, operand := range operands {
			if _, text, defines := strings.Cut(operand.Text, "="); defines || !operand.Known() {
				ev.reportUnknown("define an alias, which changes what later commands mean")
				ev.subshell([]route{ev.route}, func(in interpreter, r route) outcomes { return in.text(ev.site(), operand.With(text), r) })
			}
		}
	}
	ev.printTo(1, output)
	return mayFail(ev.route)
}
