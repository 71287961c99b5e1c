package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// JQ reads a filter for jq, yq or gh --jq.
func JQ(filter string) Reading {
	j := jqReader{cursor: cursor{text: filter}}
	for !j.done() {
		j.step()
	}
	if len(j.open) > 0 {
		j.unknown()
	}
	return j.Reading
}

type jqReader struct {
	cursor
	Reading
	open     []byte // the open brackets, with two marks of its own
	previous string // the last token
	branched bool   // an if or a def was seen, so a comma in braces may not part keys
}

const (
	jqInterpolation = '"'
	jqIndex         = 'i'
	jqBlanks        = " \t\r\n"
)

func (j *jqReader) unknown() { j.find(effect.UnknownCode, "run a filter that stile cannot read") }

func (j *jqReader) inside(bracket byte) bool {
	return len(j.open) > 0 && j.open[len(j.open)-1] == bracket
}

func (j *jqReader) step() {
	if j.skip(jqBlanks) != "" {
		return
	}
	start := j.pos
	switch b := j.next(); {
	case b == '#':
		// Versions disagree on whether these end a comment.
		if comment := strings.TrimSuffix(j.until("\n"), "\r"); strings.HasSuffix(comment, `\`) || strings.Contains(comment, "\r") {
			j.unknown()
		}
		return
	case b == '"':
		j.stringPart()
	case b == '.':
		if j.skip(".") == "" {
			j.take(isWordOrHole)
		}
	case isDigit(b):
		j.skip("0123456789")
	case isWordOrHole(b):
		j.take(isWordOrHole)
		j.name(j.text[start:j.pos])
	case oneOf(b, "=!<>"):
		j.accept("=")
	default:
		j.nest(b)
	}
	j.previous = j.text[start:j.pos]
}

// stringPart consumes a string up to its end or its next interpolation.
func (j *jqReader) stringPart() {
	for !j.done() {
		switch b := j.next(); {
		case b == '"':
			return
		case b == '\\' && j.next() == '(':
			j.open = append(j.open, jqInterpolation)
			return
		}
	}
	j.unknown()
}

func (j *jqReader) nest(b byte) {
	switch {
	case b == '[' && (strings.HasPrefix(j.previous, ".") && j.previous != ".." || j.previous == "]" || j.previous == ")"):
		j.open = append(j.open, jqIndex)
	case oneOf(b, "([{"):
		j.open = append(j.open, b)
	case !oneOf(b, ")]}"):
	case len(j.open) == 0:
		j.unknown()
	default:
		resumes := j.inside(jqInterpolation)
		j.open = j.open[:len(j.open)-1]
		if resumes {
			j.stringPart()
		}
	}
}

func (j *jqReader) name(name string) {
	switch {
	case hasHole(name):
		if !j.inside(jqIndex) && !slices.Contains([]string{"==", "!=", "<", "<=", ">", ">="}, j.previous) {
			j.unknown()
		}
	case j.previous == "$":
		if name == "ENV" {
			j.variable(j.selected())
		}
	case j.isKey():
	case slices.Contains([]string{"env", "strenv"}, name):
		j.variable(j.selected())
	case name == "envsubst":
		j.variable("")
	case slices.Contains([]string{"if", "def"}, name):
		j.branched = true
	case slices.Contains([]string{"import", "include", "modulemeta", "eval", "system"}, name):
		j.unknown()
	case strings.HasPrefix(name, "load") || slices.Contains([]string{"strload", "str_load", "xmlload", "xml_load"}, name):
		j.load()
	}
}

// isKey reports whether the name just read is a key, as in {env: 1} or {env}.
func (j *jqReader) isKey() bool {
	if !j.inside('{') || j.previous != "{" && j.previous != "," {
		return false
	}
	ahead := j.cursor
	ahead.skip(jqBlanks)
	return ahead.at(":") || !j.branched && oneOf(ahead.peek(), ",}")
}

// selected returns the one variable picked out of the environment by the text
// ahead, or "".
func (j *jqReader) selected() string {
	for _, form := range [...][2]string{{`["`, `"]`}, {`."`, `"`}, {"(", ")"}, {".", ""}} {
		if ahead := j.cursor; ahead.accept(form[0]) {
			if name := ahead.take(isWordOrHole); ahead.at(form[1]) {
				return name
			}
		}
	}
	return ""
}

// load handles yq's operators that read another file.
func (j *jqReader) load() {
	if ahead := j.cursor; ahead.accept(`("`) {
		if name := ahead.until(`"\`); ahead.at(`")`) {
			add(&j.Reads, name)
			return
		}
	}
	j.find(effect.UnknownPath, "load a file whose name a filter puts together")
}
