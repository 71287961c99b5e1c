package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// match is a command being matched against its catalog entry.
type match struct {
	Command
	behaviour
	system paths.System
	traits trait

	blocks          []*block // the program's, then each subcommand's
	subcommands     []string
	given           []argument // flags and variables, in order
	early           int        // how many of given come before the first subcommand
	words           []effect.Value
	undeclaredFlags []effect.Value // the flags that only `flags any` covers
	mayBeFlags      []effect.Value // the words that may hide a flag that matters
	dashes          int            // the number of operands before "--", or -1
	searched        *effect.Search // of each file that it reads
	unknowns        []string
	help            bool
}

// argument is a flag, variable or operand with its role.
type argument struct {
	name  string // the flag or variable, or "" for an operand
	role  role
	value effect.Value
	rest  []effect.Value // what follows a value that takes the rest
}

func (m *match) is(t trait) bool { return m.traits&t != 0 }

// title is the program and its subcommands, for reasons.
func (m *match) title() string { return strings.Join(append([]string{m.Name}, m.subcommands...), " ") }

// addUnknown records a part of the command that the entry does not cover.
func (m *match) addUnknown(what string) { m.unknowns = append(m.unknowns, what) }

// has reports whether one of the flags was given.
func (m *match) has(flags ...string) bool {
	return slices.ContainsFunc(m.given, func(a argument) bool { return slices.Contains(flags, a.name) })
}

// values returns the values given to any of the flags.
func (m *match) values(flags ...string) []effect.Value {
	var values []effect.Value
	for _, a := range m.given {
		if slices.Contains(flags, a.name) {
			values = append(values, a.value)
		}
	}
	return values
}

func (m *match) enter(s section) error {
	b, err := parseBlock(s)
	m.blocks = append(m.blocks, b)
	m.apply(b)
	return err
}

func (m *match) apply(b *block) {
	if b.operands.roles != nil {
		m.operands = b.operands
	}
	if b.does.Rule != "" {
		m.does, m.grants = b.does, nil // a family is that of one finding
	}
	if b.grants != nil {
		m.grants = b.grants
	}
	m.also = append(m.also, b.also...)
	m.includes = append(m.includes, b.includes...)
	m.makes = append(m.makes, b.makes...)
	m.fallback = cmp.Or(b.fallback, m.fallback)
	m.stdin = cmp.Or(b.stdin, m.stdin)
	m.output = cmp.Or(b.output, m.output)
	m.prints = cmp.Or(b.prints, m.prints)
	m.runner = cmp.Or(b.runner, m.runner)
	m.task = cmp.Or(b.task, m.task)
	m.handler = cmp.Or(b.handler, m.handler)
	m.traits = m.traits&^b.cleared | b.set
}

// applyConditions applies the when and unless blocks whose tests hold, outermost first.
func (m *match) applyConditions() error {
	for _, b := range m.blocks {
		if err := m.applyWhens(b); err != nil {
			return err
		}
	}
	return nil
}

func (m *match) applyWhens(b *block) error {
	for _, s := range b.whens {
		if m.holds(s.args) != (s.keyword == "when") {
			continue
		}
		inner, err := parseBlock(s)
		if err != nil {
			return err
		}
		m.apply(inner)
		for _, set := range inner.flags {
			for i := range m.given {
				if slices.Contains(set.names, m.given[i].name) {
					m.given[i].role = set.role
				}
			}
		}
		if err := m.applyWhens(inner); err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether any of the tests holds.
func (m *match) holds(tests string) bool {
	for test := range strings.FieldsSeq(tests) {
		name, pattern, hasValue := strings.Cut(test, "=")
		name, negated := strings.CutSuffix(name, "!")
		var holds bool
		switch {
		case test == "stdin":
			holds = m.Stdin != nil
		case negated:
			holds = anyDiffers(pattern, m.tested(name))
		case hasValue:
			holds = m.anyMatches(pattern, m.tested(name))
		default:
			holds = m.has(name)
		}
		if holds {
			return true
		}
	}
	return false
}

// tested returns the values that a test is about: the operands, one of them,
// or those of a flag or variable.
func (m *match) tested(name string) []effect.Value {
	place, ok := operandTest(name)
	switch {
	case !ok:
		return m.values(name)
	case place == 0:
		return m.words
	case place > len(m.words):
		return nil
	}
	return m.words[place-1 : place]
}

// operandTest reads "operand", which has place 0, and "operand1" to "operand9".
func operandTest(name string) (place int, ok bool) {
	digit, ok := strings.CutPrefix(name, "operand")
	place = strings.Index("123456789", digit) + len(digit)
	return place, ok && (digit == "" || len(digit) == 1 && place > 0)
}

// anyDiffers reports whether a value may match none of the patterns, which are separated by "|".
func anyDiffers(patterns string, values []effect.Value) bool {
	return slices.ContainsFunc(values, func(v effect.Value) bool {
		return !effect.WildcardAny(v.Text, strings.Split(patterns, "|")...)
	})
}

// anyMatches reports whether a value matches the pattern. One that could match through its hole is
// recorded as unknown.
func (m *match) anyMatches(pattern string, values []effect.Value) bool {
	for _, v := range values {
		if effect.Wildcard(pattern, v.Text) || m.is(traitAnyCase) && effect.Wildcard(pattern, strings.ToLower(v.Text)) {
			return true
		}
		known, _, _ := strings.Cut(v.Text, effect.Hole)
		fixed, _, _ := strings.Cut(pattern, "*")
		if !v.OnlyNamesOrNumbers() && (strings.HasPrefix(fixed, known) || strings.HasPrefix(known, fixed)) {
			m.addUnknown("with an argument that cannot be worked out")
		}
	}
	return false
}
