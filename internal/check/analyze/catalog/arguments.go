package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// read sorts the command's arguments into subcommands, flags and operands.
func (m *match) read(program section) error {
	m.dashes = -1
	if err := m.enter(program); err != nil {
		return err
	}
	args := m.Args
	if m.is(traitDashless) && len(args) > 0 && args[0].Known() && !isFlag(args[0]) {
		args = m.readDashless(args[0].Text, args[1:])
	}
	for len(args) > 0 {
		arg := m.normalizeSlashFlag(args[0])
		args = args[1:]
		switch {
		case len(args) == 0 && len(m.subcommands) == len(m.Args)-1 && (arg.Text == "--help" || arg.Text == "--version"):
			m.help = true
		case m.takesFlags() && arg.Text == "--":
			m.dashes = len(m.words)
		case m.takesFlags() && isFlag(arg):
			args = m.readFlag(arg, args)
		default:
			if done, err := m.readWord(arg); done || err != nil {
				return err
			}
		}
	}
	return nil
}

// normalizeSlashFlag turns /name:value into -name:value for a program that takes both.
func (m *match) normalizeSlashFlag(arg effect.Value) effect.Value {
	name, _, hasValue := strings.Cut(arg.Text, ":")
	if m.is(traitSlashFlags) && hasValue && strings.LastIndexByte(name, '/') == 0 {
		return arg.With("-" + arg.Text[1:])
	}
	return arg
}

func isFlag(v effect.Value) bool { return len(v.Text) > 1 && v.Text[0] == '-' }

func (m *match) takesFlags() bool {
	n := len(m.words)
	filled := m.operands.roles[:min(n, len(m.operands.roles))]
	return m.dashes < 0 && !m.is(traitRaw) && (n == 0 || !m.is(traitStop) && !slices.ContainsFunc(filled, role.takesRest))
}

// readWord takes a subcommand or an operand. After a subcommand that the entry
// does not know, nothing more can be read.
func (m *match) readWord(arg effect.Value) (done bool, err error) {
	if current := m.blocks[len(m.blocks)-1]; len(m.words) == 0 && len(current.commands) > 0 {
		i := slices.IndexFunc(current.commands, func(s section) bool { return s.names(arg.Text) })
		switch {
		case i >= 0 && arg.Known():
			if len(m.subcommands) == 0 {
				m.early = len(m.given)
			}
			m.subcommands = append(m.subcommands, arg.Text)
			return false, m.enter(current.commands[i])
		case current.operands.roles == nil || !arg.Known():
			m.addUnknown("with the unknown subcommand " + arg.String())
			return true, nil
		}
	}
	if m.takesFlags() && (arg.Splits || strings.HasPrefix(arg.Text, effect.Hole)) {
		m.mayHideFlag(arg)
	}
	m.words = append(m.words, arg)
	return false, nil
}

// mayHideFlag records a word with holes that could expand to a flag, unless no flag would change the plan.
func (m *match) mayHideFlag(arg effect.Value) {
	if arg.OnlyNamesOrNumbers() {
		return
	}
	harmless := m.allowsAnyFlag() && !slices.ContainsFunc(m.blocks, func(b *block) bool {
		return slices.ContainsFunc(b.flags, func(set flagSet) bool { return !set.leading && !set.role.inert() }) ||
			slices.ContainsFunc(b.whens, m.addsEffects)
	})
	if !harmless {
		m.mayBeFlags = append(m.mayBeFlags, arg)
	}
}

// checkHiddenFlags reports the words that may hide a flag. The trait any-word exempts a single one
// that comes from a service's reply.
func (m *match) checkHiddenFlags() {
	passes := m.is(traitAnyWord) && len(m.mayBeFlags) == 1 && !m.mayBeFlags[0].Splits && m.mayBeFlags[0].From&effect.FromNetwork != 0
	if len(m.mayBeFlags) > 0 && !passes {
		m.addUnknown("with an argument that cannot be worked out")
	}
}

// addsEffects reports whether a when block does more than describe output, or
// the reach of a program that only lists.
func (m *match) addsEffects(when section) bool {
	onlyLists := slices.Equal(m.operands.roles, []role{roleList})
	for line := range when.children() {
		idle := onlyLists || line.args == "interactive" && !m.OpenInput
		if line.keyword != "output" && (line.keyword != "trait" || !idle) {
			return true
		}
	}
	return false
}

func (m *match) allowsAnyFlag() bool {
	return slices.ContainsFunc(m.blocks, func(b *block) bool { return b.anyFlag })
}

// readFlag takes one word of flags, and any value, and returns what is left.
func (m *match) readFlag(arg effect.Value, rest []effect.Value) []effect.Value {
	if arg.Splits {
		m.mayHideFlag(arg)
	}
	name, attached, hasValue := strings.Cut(arg.Text, "=")
	if strings.Trim(arg.Text[1:], "0123456789") == "" || arg.Text[1:] == effect.Hole && arg.OnlyNamesOrNumbers() {
		if _, ok := m.lookup("-NUM"); ok {
			m.given = append(m.given, argument{name: "-NUM", value: arg.With(arg.Text[1:])})
			return rest
		}
	}
	set, ok := m.lookup(name)
	if !ok && m.is(traitSingleDash) {
		name = otherDashes(name)
		set, ok = m.lookup(name)
	}
	long := strings.HasPrefix(arg.Text, "--") || m.is(traitSingleDash)
	switch {
	case !long && (!ok || len(name) == 2):
		return m.readCluster(arg, rest)
	case !ok:
		m.undeclared(name)
		m.undeclaredFlags = append(m.undeclaredFlags, arg)
		return rest
	case hasValue:
		return m.recordFlag(name, set, arg.With(attached), rest)
	}
	return m.recordBareFlag(name, set, rest)
}

func otherDashes(name string) string {
	if strings.HasPrefix(name, "--") {
		return name[1:]
	}
	return "-" + name
}

func (m *match) readCluster(arg effect.Value, rest []effect.Value) []effect.Value {
	for i := 1; i < len(arg.Text); i++ {
		name := "-" + arg.Text[i:i+1]
		set, ok := m.lookup(name)
		switch {
		case !ok:
			m.undeclared(name)
			if name == "-/" {
				m.undeclaredFlags = append(m.undeclaredFlags, arg)
			}
		case set.role != "" && i+1 < len(arg.Text):
			// In -o=FILE, some parsers drop the sign and others keep it.
			if value, _ := strings.CutPrefix(arg.Text[i+1:], "="); value != "" && value != arg.Text[i+1:] {
				m.recordFlag(name, set, arg.With(value), rest)
			}
			return m.recordFlag(name, set, arg.With(arg.Text[i+1:]), rest)
		default:
			rest = m.recordBareFlag(name, set, rest)
		}
	}
	return rest
}

// readDashless takes a cluster whose values follow it in order.
func (m *match) readDashless(letters string, rest []effect.Value) []effect.Value {
	for _, letter := range letters {
		rest = m.readCluster(effect.Literal("-"+string(letter)), rest)
	}
	return rest
}

// recordBareFlag records a flag that has no value attached.
func (m *match) recordBareFlag(name string, set flagSet, rest []effect.Value) []effect.Value {
	if set.role == "" || set.optional || len(rest) == 0 {
		bare := argument{name: name}
		if set.role == roleProgram { // such a flag makes the command unknown even without a value
			bare.role = roleProgram
		}
		m.given = append(m.given, bare)
		return rest
	}
	if rest[0].Splits {
		m.mayHideFlag(rest[0])
	}
	if set.named {
		set.named = false
		return m.recordBareFlag(name, set, rest[1:])
	}
	return m.recordFlag(name, set, rest[0], rest[1:])
}

func (m *match) recordFlag(name string, set flagSet, value effect.Value, rest []effect.Value) []effect.Value {
	a := argument{name: name, role: set.role, value: value}
	switch {
	case set.role == "" && value.Text != "true" && m.isTested(name):
		// --dry-run=false must not pass for --dry-run.
		m.addUnknown("with the unknown flag " + name + "=" + value.String())
	case set.role == roleCommand || set.role == roleTool:
		a.rest, rest = rest, nil
	}
	m.given = append(m.given, a)
	return rest
}

// isTested reports whether a when block could depend on the flag.
func (m *match) isTested(name string) bool {
	return slices.ContainsFunc(m.blocks, func(b *block) bool {
		return slices.ContainsFunc(b.whens, func(s section) bool {
			return slices.Contains(strings.Fields(s.args), name) || strings.Contains(s.args, name+"=") ||
				strings.Contains(s.args, name+"!=") || strings.Contains(s.body, name)
		})
	})
}

func (m *match) lookup(name string) (flagSet, bool) {
	for i, b := range slices.Backward(m.blocks) {
		for _, set := range b.flags {
			if (!set.leading || i == len(m.blocks)-1) && slices.Contains(set.names, name) {
				return set, true
			}
		}
	}
	return flagSet{}, false
}

func (m *match) undeclared(name string) {
	if !m.allowsAnyFlag() || strings.Contains(name, effect.Hole) || m.abbreviates(name) || m.negates(name) {
		m.addUnknown("with the unknown flag " + effect.Literal(name).String())
	}
}

// negates reports whether name takes back an earlier flag that a when block could depend on.
func (m *match) negates(name string) bool {
	rest, negative := strings.CutPrefix(name, "--no-")
	if !negative {
		rest = "no-" + strings.TrimPrefix(name, "--")
	}
	return m.has("--"+rest) && m.isTested("--"+rest)
}

// abbreviates reports whether a program could take name for a longer flag that matters.
func (m *match) abbreviates(name string) bool {
	if !strings.HasPrefix(name, "--") {
		return false
	}
	for i, b := range m.blocks {
		for _, set := range b.flags {
			for _, full := range set.names {
				if strings.HasPrefix(full, name) && (!set.leading || i == len(m.blocks)-1) && (!set.role.inert() || m.isTested(full)) {
					return true
				}
			}
		}
	}
	return false
}

// arguments returns the flags, variables and operands, each with its role.
func (m *match) arguments() []argument {
	all := slices.Clone(m.given)
	words := m.words
	if m.fallback != "" && len(words) == m.operands.repeats {
		words = append(slices.Clip(words), effect.Literal(m.fallback))
	}
	for i, word := range words {
		a := argument{role: m.operands.at(i, len(words)), value: word}
		if a.role == "" {
			m.addUnknown("with the unexpected operand " + word.String())
		}
		if a.role == roleShell && m.is(traitEach) {
			all = append(all, a)
			continue
		}
		if i == m.operands.repeats && (a.role == roleShell || a.role == role(Redis)) {
			a.value = effect.Join(words[i:], " ")
			return append(all, a)
		}
		if a.role.takesRest() || a.role == roleShell {
			a.rest = words[i+1:]
			return append(all, a)
		}
		all = append(all, a)
	}
	return all
}
