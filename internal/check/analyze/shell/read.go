package shell

import (
	"cmp"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// read follows read and mapfile. A read may take any line of its input.
func (ev *evaluation) read(name string, args []effect.Value) outcomes {
	valued, fallback := "adinNptu", "REPLY"
	if name != "read" {
		valued, fallback = "dnOsuCc", "MAPFILE"
	}
	flags, names := leadingOptions(args, valued)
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
