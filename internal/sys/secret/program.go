package secret

import (
	_ "embed" // for the table of programs
	"slices"
	"sort"
	"strings"
)

// programs says where each program takes a secret that no name gives away. The file describes its own format.
//
//go:embed programs.txt
var programs string

// linesOf returns the lines of the table from the first that is about a program, or else "".
func linesOf(program string) string {
	lineAt := func(at int) string { return programs[strings.LastIndexByte(programs[:at], '\n')+1:] }
	lines := lineAt(sort.Search(len(programs), func(at int) bool { return lineAt(at) >= program }))
	if !strings.HasPrefix(lines, program) || byteAt(lines, len(program)) != ' ' {
		return ""
	}
	return lines
}

// findInCommand finds the secrets that are given to a program, if a name is that of one.
func (f *finder) findInCommand(name span) {
	program := strings.TrimSuffix(f.of(name), ".exe")
	if name.end < len(f.text) && !f.isAt(name.end, wordEnds+`"'\()`) {
		return
	}
	if program == "tee" && isSecretFile(f.of(f.word(f.skip(name.end, blanks)).span)) {
		f.hideInput(name)
	}
	if isPrinter(program) {
		f.printers = append(f.printers, name.start)
		if _, end := f.arguments(name.end); f.has(end, ">") && isSecretFile(f.of(f.word(f.skip(end, "> ")).span)) {
			f.hidePrinted(name.start)
		}
	}
	var args []word
	for line := range strings.Lines(f.meaningOf(program).lines) {
		command, places, _ := strings.Cut(line, " => ")
		words := strings.Fields(command)
		if words[0] != program {
			break
		}
		if args == nil {
			args, _ = f.arguments(name.end)
		}
		if rest, ok := f.afterWords(args, words[1:]); ok {
			for place := range strings.FieldsSeq(places) {
				f.hideAt(place, name, rest)
			}
		}
	}
}

func isPrinter(program string) bool {
	return program == "echo" || program == "printf" || program == "yes" || program == "cat"
}

// isSecretFile reports whether a file is named as one that holds a secret and nothing else.
func isSecretFile(file string) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(file[strings.LastIndexByte(file, '/')+1:], "."), ".txt")
	return !strings.Contains(name, ".") && (signOf(name) == sureSign || strings.Contains(file, "secrets/"))
}

// arguments returns the words from a place to the end of their command, which may also be written as a list of strings
// or as the call of a function.
func (f *finder) arguments(at int) (args []word, end int) {
	const most = 256
	if quote := f.quoteAt(at); quote != "" && f.isAt(at+len(quote), ", ") {
		at += len(quote)
	}
	at = f.skip(at, "(")
	for len(args) < most {
		if at = f.skip(at, blanks+","); f.has(at, "[") && f.quoteAt(at+1) != "" {
			at++
		}
		w := f.word(at)
		if w.next == at || f.isAt(at, ")]#") {
			break
		}
		args, at = append(args, w), w.next
	}
	return args, at
}

// afterWords returns the arguments that follow the given words, if those all stand there in order.
// A word that starts with "!" must not stand there.
func (f *finder) afterWords(args []word, words []string) (rest []word, ok bool) {
	for _, wanted := range words {
		text, absent := strings.CutPrefix(wanted, "!")
		at := slices.IndexFunc(args, func(w word) bool { return strings.EqualFold(f.of(w.span), text) })
		if absent != (at < 0) {
			return nil, false
		}
		args = args[at+1:]
	}
	return args, true
}

// hideAt hides what stands at one of the places of a line of the table.
func (f *finder) hideAt(place string, program span, args []word) {
	if place == "stdin" {
		f.hideInput(program)
		return
	}
	place, vague := strings.CutSuffix(place, "?")
	name := strings.TrimRight(place, ":=%,/>+")
	separator := byteAt(place, len(name))
	var values []word
	if first := int(name[0] - '0'); len(name) == 1 {
		values = slices.DeleteFunc(slices.Clone(args), func(w word) bool {
			return f.has(w.start, "-") || separator != 0 && strings.IndexByte(f.of(w.span), separator) < 0
		})
		values = values[min(first-1, len(values)):]
	} else {
		values = f.valuesOf(name, separator == '+', args)
	}
	for _, value := range values {
		if separator != 0 && separator != '+' {
			value = f.after(value, separator)
		}
		if !vague || looksMadeUp(f.of(value.span)) {
			f.hide(value)
		}
	}
}

// valuesOf returns the values of a flag: attached to it, or next to it, also where it ends a cluster.
func (f *finder) valuesOf(flag string, onlyAttached bool, args []word) (values []word) {
	for i, arg := range args {
		text, short := f.of(arg.span), len(flag) == len("-p")
		endsCluster := short && len(text) <= len("-fsSLu") && text != "" && text[0] == '-' && runEnd(text, 1, "") == len(text) && text[len(text)-1] == flag[1]
		switch rest, ok := strings.CutPrefix(text, flag); {
		case ok && rest != "" && (short || strings.IndexByte("=:", rest[0]) >= 0):
			arg.start = f.skip(arg.start+len(flag), "=:")
			if quote := f.quoteAt(arg.start); quote != "" && strings.HasSuffix(text, quote) {
				arg = f.word(arg.start)
			}
			values = append(values, arg)
		case (text == flag || endsCluster) && !onlyAttached && i+1 < len(args) && (!f.has(args[i+1].start, "-") || args[i+1].quote != ""):
			values = append(values, args[i+1])
		}
	}
	return values
}

// hideInput hides the text that is piped or redirected into a program.
func (f *finder) hideInput(program span) {
	const farthest = 4 // commands that print
	for _, printer := range f.printers[max(len(f.printers)-farthest, 0):] {
		if f.isPipedTo(printer, program.start) {
			f.hidePrinted(printer)
		}
	}
	_, end := f.arguments(program.end)
	f.hideRedirected(end)
}

// isPipedTo reports whether the command at one place, alone or in a group, is in a pipeline that leads to another place.
func (f *finder) isPipedTo(from, to int) (piped bool) {
	for at := from; at < to; {
		_, end := f.arguments(at)
		next := f.skip(end, wordEnds+")")
		switch operator := f.text[end:next]; {
		case end >= to:
			return piped
		case next == at, strings.Contains(operator, "||"):
			return false
		case strings.Contains(operator, "|"):
			piped = true
		case strings.ContainsAny(operator, "<>"), f.has(next, "}"):
		case piped || !isPrinter(f.text[next:runEnd(f.text, next, "")]):
			return false
		}
		at = next
	}
	return piped
}

// hidePrinted hides what the command at a place prints, if it is echo or one of its kin.
func (f *finder) hidePrinted(at int) {
	nameEnd := runEnd(f.text, at, "")
	if !isPrinter(f.text[at:nameEnd]) {
		return
	}
	args, end := f.arguments(nameEnd)
	f.hideRedirected(end)
	for i, arg := range args {
		text := f.of(arg.span)
		isFormat := i == 0 && len(args) > 1 && strings.Contains(text, "%s")
		if isOption := len(text) <= len("-ne") && strings.HasPrefix(text, "-"); !isOption && !isFormat && !f.has(at, "cat") {
			f.hide(arg)
		}
	}
}

// hideRedirected hides the here-string, the here-document or the echo that the redirections at a place feed in.
func (f *finder) hideRedirected(at int) {
	at = f.until(at, "<;|\n")
	switch {
	case f.has(at, "<<<"):
		f.hide(f.word(f.skip(at, "< ")))
	case f.has(at, "<<"):
		delimiter := f.of(f.word(f.skip(at, `<- \`)).span)
		for start := f.until(at, "\n") + 1; start < len(f.text); start = f.until(start, "\n") + 1 {
			line := span{f.skip(start, "\t"), f.until(start, "\r\n")}
			if line.start > line.end || strings.TrimRight(f.of(line), `"')`) == delimiter {
				break
			}
			f.hide(word{span: line})
		}
	case f.has(at, "<"):
		f.hidePrinted(f.skip(at, "<( "))
	}
}
