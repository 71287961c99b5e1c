package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// The options that are followed, or that change nothing that is.
var (
	setOptions = []string{
		"errexit", "allexport", "noglob", "physical", "nounset", "pipefail", "xtrace", "verbose", "noclobber",
		"errtrace", "functrace", "monitor", "notify", "hashall", "nolog",
	}
	shoptOptions = []string{
		"nullglob", "dotglob", "nocaseglob", "nocasematch", "extglob", "globstar", "inherit_errexit", "checkwinsize",
		"huponexit",
	}
)

func (ev *evaluation) set(args []effect.Value) outcomes {
	if len(args) == 0 {
		ev.report(effect.SecretPrint, "print the environment")
		return mayFail(ev.route)
	}
	for len(args) > 0 && len(args[0].Text) > 1 && strings.ContainsAny(args[0].Text[:1], "-+") && args[0].Text != "--" {
		word := args[0].Text
		args = args[1:]
		for _, letter := range word[1:] {
			name := cmp.Or(optionLetters[letter], string(letter))
			if ev.zsh {
				name = zshOptionLetter(letter)
			}
			if letter == 'o' && len(args) > 0 {
				name, args = args[0].Text, args[1:]
			} else if letter == 'o' {
				continue // lists them
			}
			ev.setOption(setOptions, name, word[0] == '-')
		}
	}
	if len(args) > 1 || len(args) == 1 && args[0].Text != "-" {
		if args[0].Text == "--" || args[0].Text == "-" {
			args = args[1:]
		}
		ev.vars = ev.vars.with(positional, variable{list: args, guessed: ev.guessed})
	}
	return rarelyFails(ev.route)
}

// optionLetters are the short forms of the options of set.
var optionLetters = map[rune]string{
	'e': "errexit", 'a': "allexport", 'f': "noglob", 'P': "physical", 'u': "nounset", 'x': "xtrace", 'v': "verbose",
	'C': "noclobber", 'E': "errtrace", 'T': "functrace", 'm': "monitor", 'b': "notify", 'h': "hashall",
}

func (ev *evaluation) shopt(args []effect.Value) outcomes {
	flags, names := leadingOptions(args, "")
	if !flags.has('s') && !flags.has('u') && !flags.has(0) {
		ev.printTo(1, OpaqueOutput())
		return mayFail(ev.route)
	}
	known := shoptOptions
	if flags.has('o') {
		known = setOptions
	}
	if !flags.only("sqo") && !flags.only("uqo") {
		known = nil
	}
	for _, name := range names {
		ev.setOption(known, name.Text, !flags.has('u'))
	}
	return rarelyFails(ev.route)
}

func (ev *evaluation) setOption(known []string, name string, on bool) {
	if ev.zsh {
		known = zshOptions
		name, on = zshOption(name, on)
	}
	if !slices.Contains(known, name) {
		ev.reportUnknown("set the shell option " + effect.Literal(name).String() + ", which stile does not follow")
		return
	}
	ev.options.set(name, on)
}

func (o *options) set(name string, on bool) {
	switch name {
	case "extendedglob":
		o.extendedGlob = on
	case "shwordsplit":
		o.splitsWords = no
		if on {
			o.splitsWords = yes
		}
	case "errexit":
		o.errExit = on
	case "xtrace":
		o.traces = on
	case "allexport":
		o.allExport = on
	case "noglob":
		o.noGlob = on
	case "physical":
		o.physical = on
	case "nullglob":
		o.nullGlob = on
	case "dotglob":
		o.Hidden = on
	case "nocaseglob", "nocasematch":
		o.AnyCase = o.AnyCase || on
	}
}
