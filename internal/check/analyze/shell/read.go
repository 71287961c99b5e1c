package shell

import (
	"cmp"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// read follows read and mapfile. A read may take any line of its input.
func (w *way) read(name string, args []effect.Value) ends {
	valued, fallback := "adinNptu", "REPLY"
	if name != "read" {
		valued, fallback = "dnOsuCc", "MAPFILE"
	}
	flags, names := leadingOptions(args, valued)
	if !flags.only("adeinNprstuO") || flags['t'].Text == "0" {
		w.report(effect.UnknownCode, "use "+name+" in a way that stile does not follow")
	}
	content, first := OpaqueOutput(), false
	if fd, ok := count(flags['u']); ok || !flags.has('u') {
		if in := w.streams.get(fd).input; in != nil {
			in.lineRead = cmp.Or(in.lineRead, w.visit)
			content, first = *in.take(w.node), in.lineRead == w.visit
		}
	}
	if flags.has('a') {
		names = []effect.Value{flags['a']}
	} else if len(names) == 0 {
		names = []effect.Value{effect.Literal(fallback)}
	}
	w.guessed = true
	line := OpaqueOutput(content)
	if len(names) == 1 && !flags.has('n') && !flags.has('N') && (content.Among != nil || !flags.has('a') && name == "read" && !flags.has('d')) {
		line = w.anyLine(content)
	}
	atEnd := *w
	for _, target := range names {
		// At the end of the input the variable is emptied, or takes an unfinished line.
		atEnd.assign(assignment{name: target.Text, value: OpaqueOutput(content)})
		w.assign(assignment{name: target.Text, value: line})
		if name != "read" || flags.has('a') {
			array := w.vars.get(target.Text)
			array.indexed = true
			w.vars = w.vars.with(target.Text, array)
		}
	}
	if name != "read" {
		return rarelyFails(w.route)
	}
	if flags.has('a') {
		return mayFail(w.route)
	}
	if first && content.Known() && strings.HasSuffix(content.Text, "\n") && flags.only("r") {
		atEnd.route = w.route
	}
	return ends{[]route{w.route}, []route{atEnd.route}}
}

func (w *way) anyLine(content effect.Value) effect.Value {
	if strings.Contains(content.Text, `\`) || content.File != "" || !w.budget.Spend(len(content.Text)) {
		return OpaqueOutput(content)
	}
	var lines []effect.Value
	trimmed := blanks + w.separators().Text
	for line := range strings.Lines(content.Text) {
		line = strings.TrimSuffix(line, "\n")
		if line != strings.Trim(line, trimmed) && line != effect.Hole { // it may be trimmed
			return OpaqueOutput(content)
		}
		if len(lines) > maxWays { // they will be blurred in the end
			lines[0] = blur(lines[0], content.With(line))
		} else {
			lines = append(lines, content.With(line))
		}
	}
	if len(lines) == 0 {
		return effect.Value{}
	}
	return w.oneOf(lines...)
}

func (w *way) getopts(args []effect.Value) ends {
	if len(args) < 2 {
		return fails(w.route)
	}
	params := w.variable(positional).elements()
	if len(args) > 2 {
		params = args[2:]
	}
	w.assign(assignment{name: args[1].Text, value: OpaqueOutput()})
	if len(params) == 0 && !w.guessed {
		w.assign(assignment{name: "OPTIND", value: effect.Literal("1")})
		return fails(w.route)
	}
	w.assign(assignment{name: "OPTIND", value: number()})
	w.assign(assignment{name: "OPTARG", value: OpaqueOutput(params...)})
	return mayFail(w.route)
}
