package secret

import (
	"slices"
	"strings"
)

var (
	// setters stand before a name and its value, with only blanks between them.
	setters = []string{"set", "setenv", "setx", "env", "config", "--global", "-x", "-gx", "-ux", "define"}
	// types stand between a name and its value in code.
	types = []string{"string", "str", "&str", "bytes", "any", "number", "int", "bool", "boolean", "text", "varchar"}
)

// valueOf returns the value that follows a name, in any of the ways in which the two are written.
func (f *finder) valueOf(name span) (value word, ok bool) {
	quote := f.quoteAt(name.end)
	at := f.skip(name.end+len(quote), "]")
	if f.has(at, "%5D") { // a bracket in a form's field
		at += len("%5D")
	}
	sep := f.skip(at, blanks)
	switch {
	case f.isAt(f.tagStart(name), "<") && f.isAt(at, "> "), quote != "" && f.has(at, ">"):
		return f.element(at)
	case f.has(at, "==") && looksMadeUp(f.of(f.word(at+2).span)): // HTTPie's query parameter
		return f.word(at + 2), true
	case f.previous == "s" && f.isAt(at, "/|#") && byteAt(f.text, name.start-1) == f.text[at]: // sed fills in a placeholder
		end := f.until(at+1, f.text[at:at+1]+"\n")
		return word{span: span{at + 1, end}}, looksMadeUp(f.text[at+1 : end])
	case f.has(sep, "=="), f.has(sep, "::"), f.has(sep, "://"), f.has(sep, ":?"), f.has(sep, ":+"), f.has(sep, "=~"):
		return value, false
	case f.has(sep, ":") && f.isAt(name.start-1, "/") && !f.isAt(name.start-2, blanks): // a path, and then a line or a tag
		return value, false
	case f.has(sep, "=>"), f.has(sep, ":="), f.has(sep, "?="), f.has(at, "+="), f.has(sep, ":-"), f.has(sep, "<-"):
		return f.assigned(name, sep+2)
	case f.isAt(sep, "=:"):
		return f.assigned(name, sep+1)
	case f.has(at, "("):
		return f.lastString(at + 1)
	case f.has(sep, "||"), f.has(sep, "??"), quote != "" && f.has(sep, ","): // a default, or define('PASSWORD', '…')
		value = f.word(f.skip(sep, blanks+"\r\n|?=,"))
		isList := f.has(sep, ",") && f.of(name) == strings.ToLower(f.of(name)) && !f.has(name.start, "-") && !looksMadeUp(f.of(value.span))
		return value, value.quote != "" && !isList && !f.isAt(f.skip(value.next, blanks), ":=") && signOf(f.of(value.span)) != sureSign
	case sep > at && quote == "":
		return f.beside(name, sep)
	}
	return value, false
}

// tagStart returns the place before a name, or before the XML namespace that it has.
func (f *finder) tagStart(name span) int {
	if f.isAt(name.start-1, ":") {
		return name.start - len(f.previous) - len("<:")
	}
	return name.start - 1
}

// lastString returns the second of two strings in brackets, or the only one, as in login("me", "…") and setPassword("…").
func (f *finder) lastString(at int) (value word, ok bool) {
	value = f.word(f.skip(at, blanks+"\r\n"))
	if second := f.word(f.skip(value.next, blanks+",")); second.quote != "" && f.has(value.next, ",") {
		value = second
	}
	return value, value.quote != "" && signOf(f.of(value.span)) != sureSign
}

// element returns the text of the XML element whose tag goes on at a place.
func (f *finder) element(at int) (value word, ok bool) {
	start := f.skip(min(f.until(at, ">")+1, len(f.text)), blanks+"\r\n")
	if f.has(start, "<![CDATA[") {
		start += len("<![CDATA[")
		return word{span: span{start, f.until(start, "]")}}, true
	}
	end := f.until(start, "<")
	return word{span: span{start, f.until(start, "<\r\n")}}, end > start && f.has(end, "</")
}

// assigned returns the value that starts at a place, after a name and its separator.
func (f *finder) assigned(name span, at int) (value word, ok bool) {
	start := f.skip(at, blanks)
	if f.has(at-1, "= ") && at-1 == name.end { // as in PASSWORD= make
		value = f.word(start)
		return value, value.quote != "" || looksMadeUp(f.of(value.span))
	}
	if f.isAt(start, "[(") && f.quoteAt(start+1) != "" {
		return f.lastString(start + 1)
	}
	if f.has(start, "`") && start > at { // a string of Go or JavaScript, unless it reads as a command
		end := f.until(start+1, "`\n")
		return word{span{start + 1, end}, "'", end}, looksMadeUp(f.text[start+1+strings.IndexByte(f.text[start+1:end], ' ')+1 : end])
	}
	value = f.word(start)
	text, lead := f.of(value.span), f.lineBefore(name.start)
	startsLine := strings.Trim(lead, margin+f.quoteAt(name.end)) == ""
	switch rest := (span{start, f.until(start, "\r\n")}); {
	case value.quote != "":
	case startsLine && strings.Trim(f.of(rest), "|>+- ") == "":
		f.hideLines(f.linesUnder(name.start), rest.start < rest.end)
		return value, false
	case slices.Contains(types, strings.ToLower(strings.TrimRight(text, ",):"))):
		return f.declared(value.next)
	case isCode(text), strings.HasPrefix(text, "{") && !strings.HasSuffix(text, "}"):
		return value, false
	case start > at && f.isAt(name.start-1, `"'`) && f.quoteAt(name.end) == "": // a header
		value.end = start + len(strings.TrimRight(f.text[start:f.until(start, lead[len(lead)-1:]+"\r\n")], `\`))
	case startsLine && start > at && !strings.ContainsAny(f.of(rest), "(`") && !strings.Contains(f.of(rest), "; "):
		value.end = start + len(strings.TrimRight(f.of(rest), ";"))
	case startsLine && !strings.ContainsAny(f.of(rest), " \t\"'\\"): // a line of an environment file
		value.end = rest.end
	}
	return value, value.end > value.start
}

// hideLines hides a value that is written under its name. Unless it is marked as text, it may be a map instead.
func (f *finder) hideLines(lines []span, isText bool) {
	for _, line := range lines {
		if isText || !strings.ContainsAny(f.of(line), ":(") {
			f.hide(word{span: line})
		}
	}
}

// declared returns the string that is assigned after a type.
func (f *finder) declared(at int) (value word, ok bool) {
	if at = f.skip(at, blanks); !f.has(at, "=") {
		return value, false
	}
	value = f.word(f.skip(at+1, blanks))
	return value, value.quote != ""
}

// isCode reports whether a word with no quotes is an expression that gives a value, and not the value.
func isCode(text string) bool {
	name := text[:runEnd(text, 0, "_.:")]
	called := strings.IndexByte("([", byteAt(text, len(name))) >= 0 && name != "" && !strings.ContainsAny(name, "0123456789")
	return called || text == "await" || text == "new" || strings.Contains(name, ".") && signOf(name[strings.LastIndexByte(name, '.'):]) != noSign
}

// beside returns the value that only blanks part from a name. Prose looks the same, so something else must tell.
func (f *finder) beside(name span, at int) (value word, ok bool) {
	value = f.word(at)
	text := f.of(value.span)
	switch {
	case text == "is":
		value = f.word(f.skip(value.next, blanks))
		return value, value.quote != "" || looksMadeUp(strings.TrimRight(f.of(value.span), ".,"))
	case slices.Contains(types, text):
		return f.declared(value.next)
	case text == "FOR": // SET PASSWORD FOR bob = '…'
		return f.declared(f.until(at, "=;\n"))
	case text == "" || text[0] == '-' && value.quote == "":
		return value, false
	case f.has(name.start, "-"), slices.Contains(setters, strings.ToLower(f.previous)), strings.HasSuffix(f.of(name), "_authToken"):
		return value, true
	case f.isAt(name.start-1, "/"), strings.HasSuffix(f.of(name), ".key"), strings.HasSuffix(text, ":"):
		return value, false // a file, and then where it goes
	case value.quote != "":
		return value, strings.EqualFold(f.of(name), "password") || looksMadeUp(text)
	}
	wholeLine := strings.Trim(f.lineBefore(name.start), margin) == "" && f.isAt(value.next, "\r\n")
	return value, wholeLine || looksMadeUp(text) && !strings.Contains(text, "=\"") && signOf(text) == noSign
}
