package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/stile/stile/internal/effect"
)

// numericEscapes spell a character by its number, which is a way to hide text.
const numericEscapes = "0123456789xuU"

func (ev *evaluation) echo(args []effect.Value) outcomes {
	var flags string
	for len(args) > 0 && isOption(args[0]) && strings.Trim(args[0].Text[1:], "neE") == "" {
		flags, args = flags+args[0].Text, args[1:]
	}
	text := effect.Join(args, " ")
	switch {
	case escapesAny(text.Text, numericEscapes):
		text = OpaqueOutput(text, effect.Opaque(effect.FromDecoding))
	case strings.Contains(flags, "e") && !strings.Contains(flags, "E"):
		text = ev.format("%b", []effect.Value{text})
	case escapesAny(text.Text, `abcefnrtv\`): // some shells read these without -e
		text = OpaqueOutput(text)
	}
	if !strings.Contains(flags, "n") {
		text = text.Append(effect.Literal("\n"))
	}
	text.Splits = false
	return ev.prints(text)
}

func (ev *evaluation) printf(args []effect.Value) outcomes {
	flags, operands := leadingOptions(args, "v")
	if len(operands) == 0 || !flags.only("v"+effect.Hole) {
		return mayFail(ev.route)
	}
	text := OpaqueOutput(operands...)
	switch first := operands[0]; {
	case flags.has(0), strings.HasPrefix(first.Text, effect.Hole) && !first.OnlyNamesOrNumbers() && (len(operands) > 1 || first.Splits):
		ev.report(effect.UnknownCode, "run printf with what may be an option")
	case storesCount(first.Text):
		ev.reportUnknown("set a variable with printf's %n")
	case first.Known():
		text = ev.format(first.Text, operands[1:])
	}
	if !flags.has('v') {
		return ev.prints(text)
	}
	ev.assign(assignment{name: flags['v'].Text, value: text})
	return rarelyFails(ev.route)
}

// storesCount reports whether a layout has %n, with or without a width.
func storesCount(layout string) bool {
	_, verbs, _ := strings.Cut(strings.ReplaceAll(layout, "%%", ""), "%")
	for verb := range strings.SplitSeq(verbs, "%") {
		if strings.HasPrefix(strings.TrimLeft(verb, "#'-+ .*0123456789hjlLtz"), "n") {
			return true
		}
	}
	return false
}

// format is printf, for the plain uses on which all shells agree.
func (ev *evaluation) format(layout string, values []effect.Value) effect.Value {
	all := effect.Join(values, " ")
	escaped := layout
	if strings.Contains(layout, "%b") {
		escaped += " " + all.Text
	}
	onlyText := !strings.Contains(strings.NewReplacer("%s", "", "%b", "", "%%", "").Replace(layout), "%")
	switch {
	case escapesAny(escaped, numericEscapes):
		return OpaqueOutput(all, effect.Opaque(effect.FromDecoding))
	case !onlyText || escapesAny(escaped, `c'"?`) || !all.Known() && strings.Contains(layout, "%b"):
		return OpaqueOutput(all)
	}
	args := make([]string, len(values))
	for i, v := range values {
		args[i] = encodeHoles(v)
	}
	var b strings.Builder
	for b.Len() <= MaxText && ev.budget.Spend(CostItem+len(layout)) {
		text, used, err := expand.Format(&expand.Config{}, layout, args)
		if err != nil {
			return OpaqueOutput(all)
		}
		b.WriteString(text)
		args = args[used:]
		if used == 0 || len(args) == 0 {
			break
		}
	}
	text := decodeHoles(b.String())
	if !text.Known() {
		text.Listing = all.Listing
	}
	ev.budget.Spend(len(text.Text))
	return ev.bounded(text)
}
