package shell

import (
	"cmp"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// numericEscapes spell a character by its number, which is a way to hide text.
const numericEscapes = "0123456789xuU"

func (ev *evaluation) echo(args []effect.Value) outcomes {
	var flags string
	for len(args) > 0 && isOption(args[0]) && strings.Trim(args[0].Text[1:], "neE") == "" {
		flags, args = flags+args[0].Text, args[1:]
	}
	if ev.zsh && len(args) > 0 && args[0].Text == "-" {
		args = args[1:]
	}
	text := effect.Join(args, " ")
	switch {
	case escapesAny(text.Text, numericEscapes):
		text = withEscapesRead(text)
	case strings.Contains(flags, "e") && !strings.Contains(flags, "E"):
		text = ev.format("%b", []effect.Value{text})
	case escapesAny(text.Text, `abceEfnrtv\`): // some shells read these without -e
		text = withEscapesRead(text)
	}
	if !strings.Contains(flags, "n") {
		text = text.Append(effect.Literal("\n"))
	}
	text.Splits = false
	return ev.prints(text)
}

// withEscapesRead stands for text whose backslashes have been read.
func withEscapesRead(text effect.Value) effect.Value {
	if escapesAny(text.Text, numericEscapes) {
		return OpaqueOutput(text, effect.Opaque(effect.FromDecoding))
	}
	return OpaqueOutput(text)
}

// mayStartWithOption reports whether a builtin's first operand may turn out to be an option with a value.
func mayStartWithOption(operands []effect.Value) bool {
	return len(operands) > 0 && strings.HasPrefix(operands[0].Text, effect.Hole) && !operands[0].OnlyNamesOrNumbers() &&
		(len(operands) > 1 || operands[0].Splits)
}

func (ev *evaluation) printf(args []effect.Value) outcomes {
	flags, operands := leadingOptions(args, "v")
	if len(operands) == 0 || !flags.only("v"+effect.Hole) {
		return mayFail(ev.route)
	}
	if ev.zsh {
		ev.evaluateFormatted(operands[0], operands[1:])
	}
	text := OpaqueOutput(operands...)
	switch first := operands[0]; {
	case flags.has(0), mayStartWithOption(operands):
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
		text, used := formatOnce(layout, args)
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

// read follows read and mapfile. A read may take any line of its input.
func (ev *evaluation) read(name string, args []effect.Value) outcomes {
	valued, fallback := "adinNptu", "REPLY"
	if name != "read" {
		valued, fallback = "dnOsuCc", "MAPFILE"
	}
	flags, names := leadingOptions(args, valued)
	if ev.zsh && name == "read" && !asBashRead(flags, names) {
		return ev.unmodelled("options of read")(args)
	}
	if !flags.only("adeinNprstuO") || flags['t'].Text == "0" {
		ev.report(effect.UnknownCode, "use "+name+" in a way that stile does not follow")
	}
	content, first := OpaqueOutput(), false
	if fd, ok := integer(flags['u']); ok || !flags.has('u') {
		if in := ev.streams.get(fd).input; in != nil {
			in.lineRead = cmp.Or(in.lineRead, ev.visit)
			content, first = *in.take(ev.node), in.lineRead == ev.visit
		}
	}
	if flags.has('a') {
		names = []effect.Value{flags['a']}
	} else if len(names) == 0 {
		names = []effect.Value{effect.Literal(fallback)}
	}
	ev.guessed = true
	line := OpaqueOutput(content)
	if len(names) == 1 && !flags.has('n') && !flags.has('N') && (content.Listing != nil || !flags.has('a') && name == "read" && !flags.has('d')) {
		line = ev.anyLine(content)
	}
	atEnd := *ev
	for _, target := range names {
		// At the end of the input the variable is emptied, or takes an unfinished line.
		atEnd.assign(assignment{name: target.Text, value: OpaqueOutput(content)})
		ev.assign(assignment{name: target.Text, value: line})
		if name != "read" || flags.has('a') {
			array := ev.vars.get(target.Text)
			array.indexed = true
			ev.vars = ev.vars.with(target.Text, array)
		}
	}
	if name != "read" {
		return rarelyFails(ev.route)
	}
	if flags.has('a') {
		return mayFail(ev.route)
	}
	if first && content.Known() && strings.HasSuffix(content.Text, "\n") && flags.only("r") {
		atEnd.route = ev.route
	}
	return outcomes{[]route{ev.route}, []route{atEnd.route}}
}

func (ev *evaluation) anyLine(content effect.Value) effect.Value {
	if strings.Contains(content.Text, `\`) || content.File != "" || !ev.budget.Spend(len(content.Text)) {
		return OpaqueOutput(content)
	}
	var lines []effect.Value
	trimmed := blanks + ev.separators().Text
	for line := range strings.Lines(content.Text) {
		line = strings.TrimSuffix(line, "\n")
		if line != strings.Trim(line, trimmed) && line != effect.Hole { // it may be trimmed
			return OpaqueOutput(content)
		}
		if len(lines) > maxCombinations { // too many to follow one by one
			lines[0] = joinValues(lines[0], content.With(line))
		} else {
			lines = append(lines, content.With(line))
		}
	}
	if len(lines) == 0 {
		return effect.Value{}
	}
	return ev.oneOf(lines...)
}

func (ev *evaluation) getopts(args []effect.Value) outcomes {
	if len(args) < 2 {
		return fails(ev.route)
	}
	params := ev.variable(positional).elements()
	if len(args) > 2 {
		params = args[2:]
	}
	ev.assign(assignment{name: args[1].Text, value: OpaqueOutput()})
	if len(params) == 0 && !ev.guessed {
		ev.assign(assignment{name: "OPTIND", value: effect.Literal("1")})
		return fails(ev.route)
	}
	ev.assign(assignment{name: "OPTIND", value: anyNumber()})
	ev.assign(assignment{name: "OPTARG", value: OpaqueOutput(params...)})
	return mayFail(ev.route)
}
