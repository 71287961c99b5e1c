package task

import (
	"slices"
	"strings"
)

// conditional follows a line that opens, switches or closes a conditional.
func (p *makeParser) conditional(word, rest string) bool {
	last := len(p.branches) - 1
	switch {
	case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, word):
		outer := p.active()
		holds := outer && p.holds(word, rest)
		p.branches = append(p.branches, branch{active: holds, taken: holds || !outer})
	case word == "else" && last >= 0:
		b := &p.branches[last]
		b.active = !b.taken && (strings.TrimSpace(rest) == "" || p.holds(cutWord(rest)))
		b.taken = b.taken || b.active
	case word == "endif" && last >= 0:
		p.branches = p.branches[:last]
	default:
		return false
	}
	return true
}

func (p *makeParser) holds(test, arguments string) bool {
	p.guessed = false
	if test == "ifdef" || test == "ifndef" {
		name := strings.TrimSpace(p.expand(arguments))
		if v, ok := p.lookup(name); ok && v.recursive {
			return (v.text != "") == (test == "ifdef")
		}
		return p.equal(p.value(name), "") == (test == "ifndef")
	}
	arguments = strings.TrimSpace(arguments)
	var sides []string
	if inner, ok := strings.CutPrefix(arguments, "("); ok {
		sides = splitArguments(strings.TrimSuffix(inner, ")"), 2)
		if len(sides) == 2 {
			sides = []string{strings.TrimRight(sides[0], " \t"), strings.TrimLeft(sides[1], " \t")}
		}
	} else {
		for len(arguments) > 1 && (arguments[0] == '"' || arguments[0] == '\'') {
			side, rest, _ := strings.Cut(arguments[1:], arguments[:1])
			sides, arguments = append(sides, side), strings.TrimSpace(rest)
		}
	}
	if len(sides) != 2 {
		p.markPartial()
		return p.assume(test + arguments)
	}
	return p.equal(p.expand(sides[0]), p.expand(sides[1])) == (test == "ifeq")
}

// equal compares two expansions. If it cannot, a value is first taken to be empty.
func (m *makefile) equal(a, b string) bool {
	switch {
	case known(a+b) && !m.guessed:
		return a == b
	case a == "" || b == "":
		return !m.assume(a + b + " is set")
	}
	return m.assume(a + " is " + b)
}
