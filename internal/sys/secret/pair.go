package secret

import (
	"slices"
	"strings"
	"unicode"
)

// A sign is how surely a name tells that the value beside it is secret.
type sign uint8

const (
	noSign sign = iota
	// vagueSign needs a value that looks made up.
	vagueSign
	sureSign
)

var (
	// vagueWords end names that stand beside secrets, and beside much else.
	vagueWords = []string{
		"SIG", "SIGNATURE", "SESSIONID", "SID", "OTP", "PRIVATE", "SK", "LICENSE", "LOGIN", "BASIC", "PASSWORDS", "TOKENS",
		"SEED", "SAS", "APPID", "AUTHENTICATION",
	}
	// innerWords are vague wherever in a name they stand, as in DB_PASS_PROD.
	innerWords = []string{"PASS", "PW", "PWD", "SESSION"}
	// sourceWords end names that say where a secret is to be found.
	sourceWords = []string{"STDIN", "FD", "ENV", "VAR", "COMMAND", "CMD", "REF", "MODE", "FIELD", "POLICY", "BYPASS", "COMPASS"}
	// setters stand before a name and its value, with only blanks between them.
	setters = []string{"set", "setenv", "setx", "env", "config", "--global", "-x", "-gx", "-ux", "define"}
	// types stand between a name and its value in code.
	types = []string{"string", "str", "&str", "bytes", "any", "number", "int", "bool", "boolean", "text", "varchar"}
)

// signOf is wider than [Named], since a record loses little by a wrong guess.
func signOf(name string) sign {
	words := nameWords(name)
	if len(words) == 0 {
		return noSign
	}
	switch last := words[len(words)-1]; {
	case slices.Contains(sourceWords, last), slices.Contains(switchWords, words[0]), name == "PWD", name == "OLDPWD", name == "PASS":
		return noSign
	case namedByWords(words):
		return sureSign
	case slices.Contains(vagueWords, last), strings.HasSuffix(last, "KEY"), last == "CODE" && slices.Contains([]string{"ACCESS", "AUTH", "RECOVERY"}, words[0]):
		return vagueSign
	case slices.Contains(secretEndings, last), last == "PSK", last == "MASTERAUTH",
		strings.HasSuffix(last, "PASS"), strings.HasSuffix(last, "PW"), strings.HasSuffix(last, "PWD"):
		return sureSign
	case slices.ContainsFunc(words, func(word string) bool { return slices.Contains(innerWords, word) }) && !slices.Contains(metadataWords, last):
		return vagueSign
	}
	return noSign
}

// findByName finds the value that goes with a name, if that is the name of a secret.
func (f *finder) findByName(at span) {
	name := f.of(at)
	sign := signOf(name)
	switch {
	case at.start < f.dataEnd, f.isLabelled(at), sign == vagueSign && f.isAt(at.start-1, "?&"), name == "PASS" && f.has(at.end, "="):
		sign = sureSign
	case name == "data" || name == "stringData":
		f.openData(at)
		return
	case strings.EqualFold(name, "by") && slices.ContainsFunc(strings.Fields(f.lineBefore(at.start)), func(w string) bool { return strings.EqualFold(w, "identified") }):
		f.hide(f.word(f.skip(at.end, blanks)))
		return
	case name == "code" && f.isAt(at.start-1, "?&"):
		sign = vagueSign
	case name == "value":
		f.unlabelled, _ = f.valueOf(at)
		return
	case sign == noSign:
		f.findUnnamed(at)
		return
	}
	value, ok := f.valueOf(at)
	switch text := f.of(value.span); {
	case !ok && sign == sureSign:
		f.label(at)
	case !ok, sign == vagueSign && !looksMadeUp(text[:strings.IndexAny(text+",", ",)]}")]):
	case strings.Contains(text, "://") && !strings.Contains(text, " ") && (!strings.HasPrefix(text, "http") || strings.Contains(text, "@")):
		// The host says what is at stake, and findInURLs has taken the password.
	case strings.HasSuffix(strings.ToLower(name), "authorization"):
		f.hide(f.afterScheme(value))
	default:
		f.hide(value)
	}
}

// findUnnamed finds a value that gives itself away: a long random one, or the password after a user's name.
func (f *finder) findUnnamed(name span) {
	const shortest = 24
	switch start := name.end + 1; {
	case f.has(name.end, "="):
		start = f.skip(start, `"'`)
		value := f.text[start:runEnd(f.text, start, "+")]
		f.budget -= len(value)
		if len(value) >= shortest && len(strings.FieldsFunc(value, unicode.IsLetter)) > 1 && value != strings.ToLower(value) && value != strings.ToUpper(value) {
			f.found = append(f.found, span{start, runEnd(f.text, start, "+/=_-")})
		}
	case f.has(name.end, ":"):
		end := f.until(start, wordEnds+"@:")
		atHost := f.has(end, "@") && unicode.IsLetter(rune(byteAt(f.text, end+1))) && !f.has(end, "@sha") && f.of(name) != "mailto"
		if f.has(end, "@tcp(") || f.has(end, "@unix(") || (atHost || f.previous == "--user" || f.previous == "-u") && looksMadeUp(strings.Trim(f.text[start:end], `"'`)) {
			f.hide(word{span: span{start, end}})
		}
	}
}

// label takes a secret's name for that of the value in its record, which may have come first.
func (f *finder) label(name span) {
	f.labelEnd = name.end
	if from := f.unlabelled.next; from > 0 && from <= name.start && name.start-from < farthestLabel {
		if key := strings.Trim(f.text[from:name.start], blanks+"\r\n,:=\"'\\"); key == "name" || key == "key" {
			f.hide(f.unlabelled)
		}
	}
}

// farthestLabel is how many bytes may part a value from the name in its record.
const farthestLabel = 100

// isLabelled reports whether a name such as "value" follows the name of a secret in one record, as in
// <add key="Password" value="…"/> and in a container's list of variables.
func (f *finder) isLabelled(name span) bool {
	if f.labelEnd == 0 || name.start-f.labelEnd > farthestLabel {
		return false
	}
	between, lower := f.text[f.labelEnd:name.start], strings.ToLower(f.of(name))
	holds := strings.HasSuffix(lower, "value") || lower == "default" || lower == "text" && f.has(name.end, `":`) || lower == "string" && strings.Contains(between, "</key>")
	if !holds || !f.isAt(name.end, `=:"\> `) || f.isAt(name.start-1, "/") || strings.ContainsAny(between, "};") || strings.Contains(between, "/>") || strings.Contains(between, "name:") {
		return false
	}
	f.labelEnd = 0
	return true
}

// openData starts the block of a Kubernetes secret's values.
func (f *finder) openData(name span) {
	colon := f.skip(name.end, `\"'`)
	if !f.has(colon, ":") {
		return
	}
	f.budget -= longest / 8
	around := f.text[max(name.start-longest, 0):min(name.end+longest, len(f.text))]
	isSecret := func(sign string) bool { return strings.Contains(around, sign) }
	if f.of(name) == "data" && !slices.ContainsFunc([]string{"kind: Secret", `"Secret"`, `\"Secret\"`, "patch secret"}, isSecret) {
		return
	}
	if start := f.skip(colon+1, blanks); f.has(start, "{") {
		f.dataEnd = f.until(start, "}")
	} else if lines := f.linesUnder(name.start); len(lines) > 0 {
		f.dataEnd = lines[len(lines)-1].end
	}
}

// margin is what may stand before the first name of a line in YAML, a comment or a diff.
const margin = " \t+-#"

// linesUnder returns the lines after the one at a place that are indented further, less their margins.
func (f *finder) linesUnder(at int) (lines []span) {
	depth := len(f.lineBefore(at))
	for start := f.until(at, "\n") + 1; start < len(f.text); start = f.until(start, "\n") + 1 {
		line := span{f.skip(start, margin), f.until(start, "\r\n")}
		if line.start >= line.end {
			continue
		}
		if line.start-start <= depth {
			break
		}
		lines = append(lines, line)
	}
	return lines
}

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

// afterScheme returns the credentials in an authorization, without a scheme such as Bearer before them.
func (f *finder) afterScheme(value word) word {
	end := runEnd(f.text, value.start, "-")
	switch next := f.skip(end, blanks); {
	case next == end:
	case next < value.end:
		value.start = next
	case value.quote == "" && !f.isAt(next, "-"):
		f.hide(f.word(next))
		if !looksMadeUp(f.of(value.span)) {
			value.end = value.start
		}
	}
	return value
}
