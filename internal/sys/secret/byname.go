package secret

import (
	"slices"
	"strings"
	"unicode"
)

// findByName finds the value that goes with a name, if that is the name of a secret.
func (f *finder) findByName(at span) {
	name := f.of(at)
	sign := f.meaningOf(name).sign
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
		if end := strings.LastIndexAny(name, "-_"); end > 0 && signOf(name[:end]) == sureSign { // as in --password-command 'echo …'
			f.hidePrinted(f.skip(at.end, blanks+`="'`))
		}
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
