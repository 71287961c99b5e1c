package shell

import (
	"strings"

	"github.com/stile/stile/internal/effect"
)

func (w *way) builtinOrProgram(words []effect.Value) ends {
	follow := w.builtin(words[0].Text)
	if follow == nil {
		return w.program(words)
	}
	w.note(words)
	return follow(words[1:])
}

// builtin returns what follows the named builtin, or nil for a program.
func (w *way) builtin(name string) func(args []effect.Value) ends {
	switch name {
	case ":", "true":
		return func([]effect.Value) ends { return succeeds(w.route) }
	case "false":
		return func([]effect.Value) ends { return fails(w.route) }
	case "test", "[":
		return func(args []effect.Value) ends {
			if name == "[" {
				if len(args) == 0 || args[len(args)-1].Text != "]" {
					return mayFail(w.route)
				}
				args = args[:len(args)-1]
			}
			return w.testWords(args).ends(w)
		}
	case "export", "declare", "typeset", "local", "readonly":
		return func(args []effect.Value) ends {
			flags, all := declarations("", nil, args)
			return w.declare(name, flags, all)
		}
	case "break", "continue":
		return func(args []effect.Value) ends { return w.leave(name, args) }
	case "exit", "return":
		return func(args []effect.Value) ends { return w.finish(name, args) }
	case "command", "builtin", "exec":
		return func(args []effect.Value) ends { return w.prefixed(name, args) }
	case "cd", "pushd":
		return func(args []effect.Value) ends { return w.cd(name, args) }
	case "read", "mapfile", "readarray":
		return func(args []effect.Value) ends { return w.read(name, args) }
	case "type", "dirs", "jobs", "wait", "disown", "umask", "ulimit", "times", "help", "unalias", "hash", "alias", "fg", "bg":
		return func(args []effect.Value) ends { return w.query(name, args) }
	case "enable", "fc", "history", "bind", "complete", "compgen", "setopt", "unsetopt", "emulate", "autoload", "zmodload":
		return func([]effect.Value) ends {
			w.report(effect.UnknownCode, "use the builtin "+name+", which stile does not follow")
			return mayFail(w.route)
		}
	}
	return w.plainBuiltin(name)
}

func (w *way) plainBuiltin(name string) func(args []effect.Value) ends {
	switch name {
	case "echo":
		return w.echo
	case "printf":
		return w.printf
	case "pwd":
		return w.pwd
	case "popd":
		return w.popd
	case "set":
		return w.set
	case "shopt":
		return w.shopt
	case "shift":
		return w.shift
	case "unset":
		return w.unset
	case "getopts":
		return w.getopts
	case "eval":
		return w.eval
	case "source", ".":
		return w.include
	case "trap":
		return w.trap
	case "let":
		return func(args []effect.Value) ends {
			w.evaluate(effect.Join(args, " "), 0)
			return mayFail(w.route)
		}
	}
	return nil
}

// given maps a builtin's option letters to their values.
type given map[byte]effect.Value

func (g given) has(letter byte) bool {
	_, ok := g[letter]
	return ok
}

// only reports whether no option but those listed is given.
func (g given) only(letters string) bool {
	for letter := range g {
		if strings.IndexByte(letters, letter) < 0 {
			return false
		}
	}
	return true
}

func isOption(v effect.Value) bool { return len(v.Text) > 1 && v.Text[0] == '-' }

// leadingOptions parts a builtin's options from its operands. The letters in
// valued take a value.
func leadingOptions(args []effect.Value, valued string) (given, []effect.Value) {
	flags := given{}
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
func (w *way) prefixed(name string, args []effect.Value) ends {
	flags, words := leadingOptions(args, "a")
	w.nesting++
	switch {
	case w.nesting > maxNesting:
		w.report(effect.UnknownLimit, string(errTooDeep))
		return mayFail(w.route)
	case !w.budget.Spend(Glance * len(words)):
		return ends{}
	case len(words) == 0 && name == "exec":
		w.doubt("keep redirections open in a way that stile does not follow")
		return mayFail(w.route)
	case len(words) == 0:
		return mayFail(w.route)
	case (flags.has('v') || flags.has('V')) && !flags.has(0):
		w.printTo(1, OpaqueOutput())
		return mayFail(w.route)
	case name == "builtin" && !flags.only(""), name == "command" && !flags.only("p"), !flags.only("pcl"):
		w.doubt("use an option of " + name + " that stile does not follow")
	}
	if name != "exec" {
		return w.builtinOrProgram(words)
	}
	w.exits.add(w.program(words))
	w.unlikely = true
	return fails(w.route) // an interactive shell outlives a failed exec
}

// query follows a builtin that only reports, or changes nothing that matters here.
func (w *way) query(name string, args []effect.Value) ends {
	flags, operands := leadingOptions(args, "")
	output := OpaqueOutput()
	switch {
	case name == "jobs" && flags.has('x'), (name == "hash" || name == "wait") && flags.has('p'), name == "dirs" && flags.has('c'):
		w.report(effect.UnknownCode, "use "+name+" in a way that stile does not follow")
	case name == "jobs" && flags.has('p'):
		output = effect.Opaque(effect.FromJob)
	case name == "alias":
		for _, operand := range operands {
			if _, text, defines := strings.Cut(operand.Text, "="); defines || !operand.Known() {
				w.doubt("define an alias, which changes what later commands mean")
				w.subshell([]route{w.route}, func(in interpreter, r route) ends { return in.text(w.site(), operand.With(text), r) })
			}
		}
	}
	w.printTo(1, output)
	return mayFail(w.route)
}
