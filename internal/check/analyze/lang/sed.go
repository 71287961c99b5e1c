package lang

import (
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Sed reads a GNU or BSD sed script. Join the scripts of several -e flags with
// newlines.
func Sed(script string) Reading {
	var r Reading
	holes := hasHole(script)
	gnu := sedScanner{cursor: cursor{text: script}, Reading: &r, holes: holes, labelEnds: ";}# \t\r\n\v\f"}
	if !gnu.script() {
		r.find(effect.UnknownCode, "run a sed script that stile cannot read")
	}
	// A BSD label runs to the end of its line, which can turn what GNU takes
	// for text on the next line into a command.
	bsd := sedScanner{cursor: cursor{text: script}, Reading: &r, holes: holes, labelEnds: "\n"}
	bsd.script()
	return r
}

type sedScanner struct {
	cursor
	*Reading
	holes     bool
	labelEnds string
	depth     int // of braces
}

const sedBlanks = " \t\r"

func (s *sedScanner) script() bool {
	for {
		s.skip(sedBlanks + ";\n")
		if s.done() {
			return s.depth == 0
		}
		if !s.addresses() || !s.command() {
			return false
		}
	}
}

func (s *sedScanner) addresses() bool {
	ok := s.address()
	if ok && s.accept(",") {
		s.skip(sedBlanks)
		ok = s.address()
	}
	s.skip(sedBlanks + "!")
	return ok
}

func (s *sedScanner) address() bool {
	switch {
	case s.accept("/"):
		return s.addressRegex('/')
	case s.accept(`\`):
		return s.addressRegex(s.next())
	}
	s.skip("0123456789$~+" + effect.Hole + sedBlanks)
	return true
}

func (s *sedScanner) addressRegex(delimiter byte) bool {
	ok := s.isSafeDelimiter(delimiter) && s.regex(delimiter, bracketSyntax{posix: true})
	s.skip("IM" + sedBlanks)
	return ok
}

// isSafeDelimiter rules out a delimiter that a hole could hold, and those that implementations treat differently.
func (s *sedScanner) isSafeDelimiter(delimiter byte) bool {
	if isWord(delimiter) || oneOf(delimiter, ".-") {
		return !s.holes
	}
	return delimiter < 0x80 && !oneOf(delimiter, "\n\\[]"+effect.Hole)
}

func (s *sedScanner) command() bool {
	switch s.next() {
	case '{':
		s.depth++
	case '}':
		s.depth--
		return s.depth >= 0 && s.endOfCommand()
	case '#':
		s.until("\n")
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
		return s.endOfCommand()
	case 'l', 'q', 'Q':
		s.skip("0123456789" + effect.Hole + sedBlanks)
		return s.endOfCommand()
	case ':', 'b', 't', 'T', 'v':
		s.skip(sedBlanks)
		s.until(s.labelEnds)
	case 'a', 'i', 'c':
		s.escaped('\n')
	case 'r', 'R':
		return s.file(&s.Reads)
	case 'w', 'W':
		return s.file(&s.Writes)
	case 'e':
		s.execute()
	case 's':
		return s.substitution()
	case 'y':
		delimiter := s.next()
		return s.isSafeDelimiter(delimiter) && s.replacement(delimiter) && s.replacement(delimiter) && s.endOfCommand()
	default:
		return false
	}
	return true
}

func (s *sedScanner) endOfCommand() bool {
	s.skip(sedBlanks)
	return s.done() || oneOf(s.peek(), ";\n}#")
}

// file takes the rest of the line as a name, semicolons and all.
func (s *sedScanner) file(names *[]string) bool {
	s.skip(" \t")
	name := s.until("\n")
	if name == "" {
		return false
	}
	add(names, name)
	return true
}

func (s *sedScanner) execute() {
	s.skip(sedBlanks)
	command, _ := s.escaped('\n')
	if command == "" || strings.Contains(command, `\`) || hasHole(command) {
		s.find(effect.UnknownCode, "have sed run text as a command")
		return
	}
	add(&s.Shell, command)
}

func (s *sedScanner) substitution() bool {
	delimiter := s.next()
	if !s.isSafeDelimiter(delimiter) || !s.regex(delimiter, bracketSyntax{posix: true}) || !s.replacement(delimiter) {
		return false
	}
	if strings.Contains(s.skip("0123456789gpiImMe"+sedBlanks), "e") {
		s.find(effect.UnknownCode, "have sed run text as a command")
	}
	if s.accept("w") {
		return s.file(&s.Writes)
	}
	return s.endOfCommand()
}

func (s *sedScanner) replacement(delimiter byte) bool {
	text, ok := s.escaped(delimiter)
	return ok && strings.Count(text, "\n") == strings.Count(text, "\\\n") // no sed lets one run over a line
}
