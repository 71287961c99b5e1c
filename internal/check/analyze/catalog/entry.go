package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Entry is what the built-in catalog says of a program or a subcommand, for comparing with the real one.
type Entry struct {
	File string
	// Words are the program and its subcommands.
	Words []string
	// Subcommands are those that the entry names in full.
	Subcommands []string
	// AnyFlag reports that undeclared flags pass as harmless.
	AnyFlag bool
	// MayRun reports that some use of it runs with nobody asked, and Confined that it then runs in the sandbox.
	MayRun, Confined bool

	match *match
}

// Flag is what an [Entry] says of one flag.
type Flag struct {
	// TakesWord reports that the next word is read as its value.
	TakesWord bool
	// Harmless reports that neither its role nor a test gives it an effect.
	Harmless bool
}

// Programs returns the built-in programs that are named in full.
func Programs() (names []string) {
	for _, f := range builtInFiles() {
		for s := range f.top().children() {
			if s.keyword == "program" {
				names = append(names, s.fullNames()...)
			}
		}
	}
	return names
}

func (s section) fullNames() []string {
	return slices.DeleteFunc(strings.Fields(s.args), func(name string) bool { return strings.Contains(name, "*") })
}

// Describe returns the entry that the words lead to, if there is one.
func Describe(words ...string) (Entry, bool) {
	program := builtInProgram(words[0])
	m := &match{Command: Command{Name: words[0]}}
	for _, word := range words[1:] {
		m.Args = append(m.Args, effect.Literal(word))
	}
	if program.file == nil || m.read(program) != nil || m.unknowns != nil {
		return Entry{}, false
	}
	e := Entry{File: program.file.name, Words: words[:1+len(m.subcommands)], AnyFlag: m.allowsAnyFlag(), match: m}
	e.MayRun = m.does.Rule == "" || m.does.Rule.Info().Action.Runs() || slices.ContainsFunc(m.blocks, relaxes)
	e.Confined = m.does.RunsProjectCode() || m.is(traitLoadsCode)
	for _, s := range m.blocks[len(m.blocks)-1].commands {
		e.Subcommands = append(e.Subcommands, s.fullNames()...)
	}
	return e, true
}

// relaxes reports whether one of a block's tests gives it a rule that runs, as a dry run's does.
func relaxes(b *block) bool {
	return slices.ContainsFunc(b.whens, func(when section) bool {
		inner, _ := parseBlock(when) // a built-in file has no faults
		return inner.does.Rule.Info().Action.Runs() || relaxes(inner)
	})
}

// Flag returns what the entry says of a flag, if it declares it.
func (e Entry) Flag(name string) (Flag, bool) {
	set, ok := e.match.lookup(name)
	if !ok && e.match.is(traitSingleDash) {
		name = otherDashes(name)
		set, ok = e.match.lookup(name)
	}
	return Flag{TakesWord: set.role != "" && !set.optional, Harmless: set.role.inert() && !e.match.isTested(name)}, ok
}

// WritesOperand reports whether one of the entry's operands is a file that it replaces.
func (e Entry) WritesOperand() bool {
	return slices.Contains(e.match.operands.roles, roleReplace)
}
