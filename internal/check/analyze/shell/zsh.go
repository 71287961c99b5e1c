package shell

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// zshStartOptions returns the options of a zsh with this command line.
func zshStartOptions(args effect.Shell) options {
	o := options{extendedGlob: true} // frameworks turn it on unseen
	for i := 1; i < len(args); i++ {
		if args[i-1] == "-o" {
			o.set(zshOption(args[i], true))
		}
	}
	return o
}

// inherited returns the options in force, with those that the user's start-up files may have turned on.
func (ev *evaluation) inherited() options {
	o := ev.options
	if !ev.zsh {
		return o
	}
	if ev.startup == nil {
		ev.startup = new(startupOptions(ev.backend.ZshStartup()))
	}
	o.Hidden, o.AnyCase = o.Hidden || ev.startup.Hidden, o.AnyCase || ev.startup.AnyCase
	o.nullGlob, o.splitsWords = o.nullGlob || ev.startup.nullGlob, max(o.splitsWords, min(ev.startup.splitsWords, maybe))
	return o
}

// startupOptions returns each option that some line of the text turns on.
func startupOptions(text string) (o options) {
	for line := range strings.Lines(text) {
		if line, _, _ = strings.Cut(line, "#"); !strings.Contains(line, "setopt") {
			continue
		}
		for word := range strings.FieldsSeq(strings.ReplaceAll(line, ";", " ")) {
			if name, on := zshOption(word, !strings.Contains(line, "unsetopt")); on {
				o.set(name, true)
			}
		}
	}
	return o
}

// zshOptions are those that are followed, or that change nothing that is. They are spelled as zshOption does.
var zshOptions = []string{
	"errexit", "allexport", "noglob", "physical", "nullglob", "dotglob", "nocaseglob", "shwordsplit", "extendedglob",
	"unset", "pipefail", "xtrace", "verbose", "clobber", "monitor", "notify", "rcs", "nomatch", "multios", "equals",
	"bareglobqual", "autopushd", "pushdsilent", "localoptions", "localtraps", "warncreateglobal",
}

// zshOption gives each option one spelling, which is bash's where that has the option too.
func zshOption(name string, on bool) (string, bool) {
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	if rest, ok := strings.CutPrefix(name, "no"); ok && name != "nomatch" && name != "notify" {
		name, on = rest, !on
	}
	switch name {
	case "glob", "caseglob":
		return "no" + name, !on
	case "globdots":
		return "dotglob", on
	case "chaselinks":
		return "physical", on
	}
	return name, on
}

// zshOptionLetter returns the option that a letter of set stands for in zsh.
func zshOptionLetter(letter rune) string {
	switch letter {
	case 'F':
		return "noglob"
	case 'f':
		return "norcs"
	case 'E':
		return "pushdsilent"
	case 'e', 'a', 'u', 'x', 'v', 'C', 'm':
		return optionLetters[letter]
	}
	return string(letter)
}

// zshBuiltin returns what follows a builtin that bash lacks, or runs in another way.
func (ev *evaluation) zshBuiltin(name string) func(args []effect.Value) outcomes {
	switch name {
	case "print":
		return ev.print
	case "read":
		return func(args []effect.Value) outcomes {
			if flags, _ := leadingOptions(args, "dtu"); flags.has('a') { // an error there
				return fails(ev.route)
			}
			return ev.read(name, args)
		}
	case "emulate":
		return ev.emulate
	case "repeat":
		return func(args []effect.Value) outcomes {
			ev.reportUnknown("repeat a command")
			return ev.prefixed("nocorrect", args[min(1, len(args)):]).plus(mayFail(ev.route))
		}
	case "noglob", "nocorrect", "-":
		return func(args []effect.Value) outcomes { return ev.prefixed(name, args) }
	case "chdir":
		return func(args []effect.Value) outcomes { return ev.cd("cd", args) }
	case "whence", "where", "rehash":
		return func(args []effect.Value) outcomes { return ev.query(name, args) }
	case "unfunction":
		return func(args []effect.Value) outcomes {
			return ev.unset(append([]effect.Value{effect.Literal("-f")}, args...))
		}
	case "setopt", "unsetopt":
		return func(args []effect.Value) outcomes {
			for i, option := range args {
				if option.Text != "-o" && option.Text != "+o" {
					ev.setOption(nil, option.Text, (name == "setopt") != (i > 0 && args[i-1].Text == "+o"))
				}
			}
			if len(args) == 0 {
				ev.printTo(1, OpaqueOutput())
			}
			return rarelyFails(ev.route)
		}
	case "mapfile", "readarray": // a text with these is meant for bash, so the reading of its arrays may be wrong
		return func(args []effect.Value) outcomes { return ev.unfollowed(name)(args).plus(ev.read(name, args)) }
	case "shopt", "help": // bash's own, so zsh looks for a program
		return func(args []effect.Value) outcomes {
			if ev.vars.stored("PATH").assigned {
				return ev.program(append([]effect.Value{effect.Literal(name)}, args...))
			}
			return fails(ev.route)
		}
	case "autoload", "bye", "coproc", "disable", "enable", "end", "fc", "float", "foreach", "functions", "getln", "integer", "logout", "private",
		"pushln", "r", "zargs", "zmodload", "sched", "suspend", "unhash", "vared", "zcompile", "zformat", "zle", "zmv", "zparseopts", "zregexparse", "zstyle":
		return ev.unmodelled(name)
	}
	return nil
}

// unmodelled is unfollowed for a builtin that may change what later commands mean, which no sandbox makes up for.
func (ev *evaluation) unmodelled(name string) func([]effect.Value) outcomes {
	return func([]effect.Value) outcomes {
		ev.reportUnknown("use zsh's " + name + ", which stile does not follow")
		return mayFail(ev.route)
	}
}

func (ev *evaluation) print(args []effect.Value) outcomes {
	flags, words := leadingOptions(args, "u")
	ended := len(words) < len(args) && args[len(args)-len(words)-1].Text == "--"
	if !ended && len(words) > 0 && words[0].Text == "-" {
		ended, words = true, words[1:]
	}
	fd, known := integer(flags['u'])
	if !flags.only("rnlu") || flags.has('u') && !known || !ended && mayStartWithOption(words) {
		ev.reportUnknown("use print in a way that stile does not follow")
	}
	text := effect.Join(words, " ")
	if flags.has('l') {
		text = effect.Join(words, "\n")
	}
	if !flags.has('r') && strings.Contains(text.Text, `\`) {
		text = withEscapesRead(text)
	}
	if !flags.has('n') {
		text = text.Append(effect.Literal("\n"))
	}
	text.Splits = false
	if flags.has('u') {
		ev.printTo(fd, text)
		return mayFail(ev.route)
	}
	return ev.prints(text)
}

// asBashRead turns the flags of zsh's read into bash's, and reports whether they all have a counterpart.
func asBashRead(flags builtinFlags, names []effect.Value) bool {
	if flags.has('A') && len(names) == 1 {
		flags['a'] = names[0]
		delete(flags, 'A')
	}
	prompts := strings.Contains(effect.Join(names, "").Text, "?")
	return flags.only("adrstu") && (!flags.has('t') || isNumber(flags['t'].Text)) && !prompts
}

// emulate follows the usual first line of a script, which undoes the user's options.
func (ev *evaluation) emulate(args []effect.Value) outcomes {
	flags, operands := leadingOptions(args, "")
	if !flags.only("LR") || len(operands) != 1 || operands[0].Text != "zsh" {
		if i := slices.Index(args, effect.Literal("-c")); i >= 0 {
			ev.followAside(effect.Join(args[i+1:], " "))
		}
		return ev.unmodelled("emulate")(args)
	}
	ev.options = options{}
	return rarelyFails(ev.route)
}

// evaluateOperands follows the operands of a builtin that zsh takes for arithmetic.
func (ev *evaluation) evaluateOperands(operands ...effect.Value) {
	for i := 0; ev.zsh && i < len(operands); i++ {
		ev.evaluate(operands[i], 0)
	}
}

// evaluateFormatted follows the values that printf formats as numbers.
func (ev *evaluation) evaluateFormatted(layout effect.Value, values []effect.Value) {
	var numeric []bool
	ordered := layout.OnlyNamesOrNumbers()
	for _, verb := range strings.Split(strings.ReplaceAll(layout.Text, "%%", ""), "%")[1:] {
		letter := strings.TrimLeft(verb, digits+"#'-+ .*$"+effect.Hole)
		width := strings.TrimSuffix(verb, letter)
		numeric = append(numeric, slices.Repeat([]bool{true}, strings.Count(width, "*"))...)
		numeric = append(numeric, strings.IndexAny(letter, "sbqc") != 0)
		ordered = ordered && !strings.Contains(width, "$")
	}
	if layout.OnlyNamesOrNumbers() && !slices.Contains(numeric, true) {
		return
	}
	for i, v := range values {
		if ordered = ordered && !v.Splits; !ordered || numeric[i%len(numeric)] {
			ev.evaluateOperands(v)
		}
	}
}

// leaveFunction adds what zsh may do at a function's end: fire its traps, and put the options back.
func (ev *evaluation) leaveFunction(e outcomes) outcomes {
	if !ev.zsh {
		return e
	}
	for _, r := range merge(e.all()) {
		if r.options != ev.options {
			r.options = ev.options
			e = e.plus(mayFail(r))
		}
	}
	for _, r := range merge(e.all()) {
		for _, trap := range r.traps {
			if !slices.Contains(ev.traps, trap) {
				e = e.plus(ev.text(ev.site(), trap, r).anyStatus())
			}
		}
	}
	return e
}

// attach points a descriptor at a stream. If the command has redirected it before, zsh uses both.
func (ev *evaluation) attach(fd int, open stream) {
	if earlier := ev.streams.get(fd); ev.zsh && !open.closed && slices.Contains(ev.attached, fd) {
		if earlier.input != nil && open.input != nil {
			open.input = &input{content: OpaqueOutput(earlier.input.content, open.input.content)}
		}
		open.sink = earlier.join(open).sink
	}
	ev.streams, ev.attached = ev.streams.with(fd, open), union(ev.attached, []int{fd})
}
