package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Continuations returns the ways in which the catalog knows a command to go on:
// with each subcommand, flag and tested operand. A flag that takes a value gets value.
func (c *Catalog) Continuations(words []string, value string) []string {
	program, ok := c.find(words[0])
	m := &match{Command: Command{Name: words[0]}, system: c.system}
	for _, word := range words[1:] {
		m.Args = append(m.Args, effect.Literal(word))
	}
	if !ok || m.read(program) != nil {
		return nil
	}
	var all []string
	for _, b := range m.blocks {
		all = append(all, b.options(value)...)
	}
	if len(m.words) == 0 {
		all = append(all, m.blocks[len(m.blocks)-1].subcommands(value)...)
	}
	return all
}

func (b *block) options(value string) (all []string) {
	for _, set := range b.flags {
		for _, name := range set.names {
			switch {
			case set.optional:
				name += "=" + value
			case set.role != "":
				name += " " + value
			}
			all = append(all, name)
		}
	}
	for _, when := range b.whens {
		for test := range strings.FieldsSeq(when.args) {
			name, pattern, hasValue := strings.Cut(strings.ReplaceAll(test, "*", "x"), "=")
			if _, isOperand := operandTest(name); isOperand {
				all = append(all, pattern, "x "+pattern)
			} else if hasValue && !strings.HasSuffix(name, "!") {
				all = append(all, name+" "+pattern)
			}
		}
	}
	return all
}

func (b *block) subcommands(value string) (all []string) {
	for _, s := range b.commands {
		inner, err := parseBlock(s)
		if err != nil {
			continue // Check reports it
		}
		name := strings.ReplaceAll(strings.Fields(s.args + " x")[0], "*", "x")
		for _, rest := range slices.Concat([]string{""}, inner.options(value), inner.subcommands(value)) {
			all = append(all, strings.TrimSpace(name+" "+rest))
		}
	}
	return all
}
